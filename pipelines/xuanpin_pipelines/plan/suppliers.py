"""Suppliers' quotes as deals, and the best deal for a quantity."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from xuanpin_contracts.evidence import fold
from xuanpin_contracts.money import ExchangeRates
from xuanpin_contracts.plan import Deal
from xuanpin_contracts.product import Candidate, Quote
from xuanpin_contracts.profit import ProfitPolicy
from xuanpin_pipelines.profit.inputs import exact, has_rate

SALVAGE = 0.5
"""The share of its cost that a unit left over is still worth."""
LONGEST_WAIT_DAYS = 30

_TERMS = Quote.model_fields.keys() - {"product"}


def standing_quotes(product: Candidate, received: Iterable[Quote]) -> list[Quote]:
    """The newest of each supplier's, which are given oldest first. The sheet's own cost is the newest of all."""
    own = [Quote(product=product.product_id, **product.model_dump(include=_TERMS))] if product.cost else []
    by_supplier = {fold(quote.supplier or ""): quote for quote in (*received, *own)}
    return [by_supplier[name] for name in sorted(by_supplier)]


def deals_of(quotes: Iterable[Quote], rates: ExchangeRates) -> tuple[Deal, ...]:
    """One for each tier, cheapest first, and the quicker of two at one price."""
    deals = (deal for quote in quotes for deal in _tiers(quote, rates))
    return tuple(sorted(deals, key=lambda deal: (deal.yuan, deal.lead_days is None, deal.lead_days, deal.least)))


def in_time(deals: Sequence[Deal]) -> Sequence[Deal]:
    """A supplier who takes longer than the test itself is used only when there is no other."""
    return [deal for deal in deals if (deal.lead_days or 0) <= LONGEST_WAIT_DAYS] or deals


def order_size(deal: Deal, wanted: int) -> int:
    """The smallest order on this deal that brings the units wanted."""
    return -(-max(wanted, deal.least) // deal.pack) * deal.pack


def best_deal(deals: Sequence[Deal], wanted: int) -> Deal:
    """The cheapest way to have so many. Units that a least order adds cost what would be lost on them."""
    return min(
        in_time(deals), key=lambda deal: float(deal.yuan) * (order_size(deal, wanted) * (1 - SALVAGE) + wanted * SALVAGE)
    )


def trial_units(deals: Sequence[Deal], policy: ProfitPolicy) -> int:
    """What a test order would be if no supplier set a least order."""
    return max(1, min(policy.test_order_units, int(exact(policy.test_budget_cny) / deals[0].yuan)))


def supplied(product: Candidate, deal: Deal) -> Candidate:
    """The product as if this deal were its only quote."""
    least = order_size(deal, 1)
    terms = {"cost": deal.cost, "tiers": (), "supplier": deal.supplier, "lead_days": deal.lead_days}
    return product.model_copy(
        update=terms | {"moq": least if least > 1 else None, "pack": deal.pack if deal.pack > 1 else None}
    )


def _tiers(quote: Quote, rates: ExchangeRates) -> Iterator[Deal]:
    for units, cost in [(1, quote.cost), *((tier.units, tier.cost) for tier in quote.tiers)]:
        if cost.amount > 0 and has_rate(rates, cost):
            yield Deal(
                supplier=quote.supplier,
                cost=cost,
                yuan=max(round(rates.convert(cost, "CNY").amount, 4), Decimal("0.0001")),
                least=max(units, quote.moq or 1),
                pack=quote.pack or 1,
                lead_days=quote.lead_days,
            )
