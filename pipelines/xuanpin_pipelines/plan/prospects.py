"""What a report says of buying its product: from whom, and the figures that a plan works with."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from xuanpin_contracts.base import remark
from xuanpin_contracts.money import ExchangeRates, Money
from xuanpin_contracts.plan import Deal, Prospect
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.report import Report
from xuanpin_contracts.results import Result
from xuanpin_pipelines.plan.orders import FEWEST_UNITS
from xuanpin_pipelines.plan.suppliers import Supply
from xuanpin_pipelines.profit.terms import Terms
from xuanpin_pipelines.results.assess import stock_of


def with_supply(report: Report, product: Candidate, supply: Supply, terms: Terms) -> Report:
    # A cost with no supplier is easily meant as a correction, yet it is only one more quote.
    unnamed = [deal.cost for deal in supply.deals if deal.supplier is None and product.supplier]
    passed_over = [remark("supply.passed_over", cost=cost, supplier=product.supplier) for cost in unnamed[-1:]]
    return report.model_copy(
        update={
            "supplier": product.supplier if product.cost else None,
            "deals": supply.deals,
            "prospect": _prospect(report, product, supply.deals, terms),
            "sources": (*report.sources, *supply.sources),
            "warnings": (*passed_over, *report.warnings, *supply.warnings),
        }
    )


def _prospect(report: Report, product: Candidate, deals: Sequence[Deal], terms: Terms) -> Prospect | None:
    """None without a quote or a price."""
    if not (deals and product.cost):
        return None
    if reorders := [result for result in report.results if result.reorder_units]:
        return _reorder(reorders, deals, terms.rates)
    best, expected = report.profit, report.expected_units
    if not (best and best.net_profit):
        return None

    def lines(*names: str) -> Decimal:
        return _yuan(terms.rates, *(line.amount for line in best.lines if line.name in names))

    selling = next((result for result in report.results if result.settled_units), None)
    return Prospect(
        card=best.card,
        deals=tuple(deals),
        units=report.test_order.quantity if report.test_order else max(product.moq or 1, FEWEST_UNITS),
        demand=(expected.low, expected.likely, expected.high) if expected else None,
        stock=stock_of(product, report.results) or 0,
        earns=_yuan(terms.rates, best.net_profit) + lines("goods"),
        outlay=lines("handling", "ads"),
        shipping=lines("freight", *(tax.name for tax in terms.cards[best.card].taxes)),
        launch=_yuan(terms.rates, None if product.stock or selling else product.fixed_cost),
        max_cost=_yuan(terms.rates, best.max_cost),
        on_sale=remark("result.on_sale", cause=selling.reasons[0]) if selling else None,
    )


def _reorder(shops: Sequence[Result], deals: Sequence[Deal], rates: ExchangeRates) -> Prospect:
    """One purchase for all the shops, at what a unit really earned in them. So it needs no rate card."""
    units = sum(shop.reorder_units or 0 for shop in shops)

    def mean(amounts: Callable[[Result], Iterable[Money | None]]) -> Decimal:
        return round(
            sum(_yuan(rates, *amounts(shop)) * (shop.reorder_units or 0) for shop in shops) / Decimal(units), 4
        )

    def actual(*names: str) -> Decimal:
        return mean(lambda shop: (line.actual for line in shop.comparison if line.line in names))

    goods = mean(lambda shop: [shop.unit_cost])
    earns = mean(lambda shop: [shop.unit_profit]) + goods
    return Prospect(
        card=shops[0].shop,
        deals=tuple(deals),
        units=units,
        reorder=True,
        demand=None,
        earns=earns,
        # What the profit leaves over, since it counts ads that no export shows.
        outlay=max(actual("price") - actual("fees", "freight", "returns") - earns, Decimal(0)),
        shipping=max(actual("freight"), Decimal(0)),
        max_cost=goods,
    )


def _yuan(rates: ExchangeRates, *amounts: Money | None) -> Decimal:
    return round(sum((rates.convert(amount, "CNY").amount for amount in amounts if amount), Decimal(0)), 4)
