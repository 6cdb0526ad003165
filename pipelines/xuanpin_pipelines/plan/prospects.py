"""What a report says of buying its product: from whom, and the figures that a plan works with."""

from collections.abc import Sequence
from decimal import Decimal

from xuanpin_contracts.base import remark
from xuanpin_contracts.plan import Deal, Prospect
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.report import Report
from xuanpin_pipelines.plan.suppliers import Supply
from xuanpin_pipelines.profit.terms import Terms


def with_supply(report: Report, product: Candidate, supply: Supply, terms: Terms) -> Report:
    return report.model_copy(
        update={
            "supplier": product.supplier if product.cost else None,
            "deals": supply.deals,
            "prospect": _prospect(report, product, supply.deals, terms),
            "warnings": (*report.warnings, *supply.warnings),
        }
    )


def _prospect(report: Report, product: Candidate, deals: Sequence[Deal], terms: Terms) -> Prospect | None:
    """None without a quote or a price."""
    reorders = [result for result in report.results if result.reorder_units]
    selling = next((result for result in report.results if result.settled_units), None)
    sold_on = (market for result in reorders for market in report.markets if market.card == result.shop)
    best, expected = next(sold_on, report.profit), report.expected_units
    if not (deals and best and best.net_profit):
        return None

    def yuan(*names: str, plus: Decimal = Decimal(0)) -> Decimal:
        local = sum((line.amount.amount for line in best.lines if line.name in names), plus)
        return round(local / best.exchange_rate, 4)

    launch = product.fixed_cost if not product.stock else None
    prospect = Prospect(
        card=best.card,
        deals=tuple(deals),
        units=report.test_order.quantity if report.test_order else product.moq or 1,
        demand=(expected.low, expected.likely, expected.high) if expected else None,
        stock=product.stock or 0,
        earns=yuan("goods", plus=best.net_profit.amount),
        outlay=yuan("handling", "ads"),
        shipping=yuan("freight", *(tax.name for tax in terms.cards[best.card].taxes)),
        launch=round(terms.rates.convert(launch, "CNY").amount, 2) if launch else Decimal(0),
        max_cost=round(terms.rates.convert(best.max_cost, "CNY").amount, 4) if best.max_cost else Decimal(0),
    )
    if reorders:
        units = sum(result.reorder_units or 0 for result in reorders)
        return prospect.model_copy(update={"reorder": True, "units": units, "launch": Decimal(0)})
    if selling:
        return prospect.model_copy(update={"on_sale": remark("result.on_sale", cause=selling.reasons[0])})
    return prospect
