"""What a report says of buying its product: from whom, and the figures that a plan works with."""

from collections.abc import Sequence
from decimal import Decimal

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
    best, expected = report.profit, report.expected_units
    if not (deals and best and best.net_profit):
        return None

    def yuan(*names: str, plus: Decimal = Decimal(0)) -> Decimal:
        local = sum((line.amount.amount for line in best.lines if line.name in names), plus)
        return round(local / best.exchange_rate, 4)

    launch = product.fixed_cost if not product.stock else None
    return Prospect(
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
