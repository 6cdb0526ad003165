"""Suppliers' quotes as deals, and the best deal for a quantity."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.evidence import Source, Sourced, fold
from xuanpin_contracts.money import ExchangeRates
from xuanpin_contracts.plan import Deal
from xuanpin_contracts.product import Candidate, Quote
from xuanpin_contracts.profit import ProfitPolicy
from xuanpin_pipelines.profit.inputs import exact, has_rate

SALVAGE = 0.5
"""The share of its cost that a unit left over is still worth."""
LONGEST_WAIT_DAYS = 30

TERMS = Quote.model_fields.keys() - {"product"}
"""The fields that a quote shares with the sheet."""


class Supply(NamedTuple):
    """Every tier of every supplier: cheapest first, and the quicker of two at one price."""

    deals: tuple[Deal, ...] = ()
    warnings: tuple[Remark, ...] = ()
    sources: tuple[Source, ...] = ()


def latest_quotes(product: Candidate, received: Sequence[Sourced[Quote]]) -> dict[str, Sourced[Quote]]:
    """Each supplier's newest, by folded name. A list of several products speaks only for those that it names."""
    listed = defaultdict(set)
    for quote in received:
        listed[quote.origin].add(fold(quote.record.product))
    names = set(map(fold, product.names))
    return {
        fold(quote.record.supplier or ""): quote
        for quote in received
        if fold(quote.record.product) in names or (quote.scope == "product" and len(listed[quote.origin]) == 1)
    }


def supply_of(product: Candidate, received: Sequence[Sourced[Quote]], rates: ExchangeRates) -> Supply:
    latest = latest_quotes(product, received)
    quotes = {name: quote.record for name, quote in latest.items()}
    seen = sorted({(quote.origin, quote.observed_at) for quote in latest.values()})
    sources = tuple(Source(kind="quotes", origin=origin, observed_at=at) for origin, at in seen)
    warnings = []
    if product.cost:
        name = fold(product.supplier or "")
        if name in quotes and (other := quotes[name].cost) != product.cost:
            warnings.append(remark("supply.sheet_wins", supplier=product.supplier, cost=product.cost, other=other))
        quotes[name] = Quote(product=product.product_id, **product.model_dump(include=TERMS))
    elif product.moq:
        quotes = {name: quote.model_copy(update={"moq": quote.moq or product.moq}) for name, quote in quotes.items()}
    warnings += [
        remark("supply.no_rate", supplier=quote.supplier, cost=quote.cost)
        for quote in quotes.values()
        if not has_rate(rates, quote.cost)
    ]
    deals = [deal for name in sorted(quotes) for deal in _tiers(quotes[name], rates)]
    deals.sort(key=lambda deal: (deal.yuan, deal.lead_days is None, deal.lead_days, deal.least))
    return Supply(tuple(deals), tuple(warnings), sources)


def _tiers(quote: Quote, rates: ExchangeRates) -> Iterator[Deal]:
    for units, cost in [(1, quote.cost), *((tier.units, tier.cost) for tier in quote.tiers)]:
        if has_rate(rates, cost) and (yuan := round(rates.convert(cost, "CNY").amount, 4)) > 0:
            yield Deal(
                supplier=quote.supplier,
                cost=cost,
                yuan=yuan,
                least=max(units, quote.moq or 1),
                pack=quote.pack or 1,
                lead_days=quote.lead_days,
            )


def in_time(deals: Sequence[Deal]) -> Sequence[Deal]:
    """A supplier who takes longer than the test itself is used only when there is no other."""
    return [deal for deal in deals if (deal.lead_days or 0) <= LONGEST_WAIT_DAYS] or deals


def best_deal(deals: Sequence[Deal], wanted: int) -> Deal:
    """The cheapest way to have so many. Units that a least order adds cost what would be lost on them."""

    def burden(deal: Deal) -> Decimal:
        return deal.yuan * (wanted + (deal.size_for(wanted) - wanted) * exact(1 - SALVAGE))

    return min(in_time(deals), key=burden)


def supplied(product: Candidate, deals: Sequence[Deal], policy: ProfitPolicy) -> Candidate:
    """The product as if the best deal for a test order were its only quote."""
    if not deals:
        return product
    wanted = max(1, min(policy.test_order_units, int(exact(policy.test_budget_cny) / deals[0].yuan)))
    deal = best_deal(deals, wanted)
    terms = {"cost": deal.cost, "tiers": (), "supplier": deal.supplier, "lead_days": deal.lead_days}
    return product.model_copy(update=terms | {"moq": deal.size_for(1), "pack": deal.pack})
