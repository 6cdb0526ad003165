"""Builders for the profit tests."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path

from xuanpin_contracts.evidence import Listing, Offer, Sourced
from xuanpin_contracts.money import Money
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.profit import ProfitPolicy
from xuanpin_pipelines.profit.markets import assess_profit
from xuanpin_pipelines.profit.terms import load_terms

TODAY = date(2026, 12, 1)
NO_OVERHEADS = {"ad_rate": 0, "lost_order_rate": 0, "withdrawal_rate": 0, "handling_cny": 0}


@cache
def bundled():
    return load_terms(Path(__file__).parent / "no-such-home")


def money(text):
    amount, currency = text.split()
    return Money(amount=Decimal(amount), currency=currency)


def candidate(**cells):
    amounts = {
        name: money(text) for name, text in cells.items() if text and name.startswith(("price", "cost", "fixed"))
    }
    return Candidate(product_id="CUP-1", **cells | amounts)


def cup(**cells):
    """A product that does well in Thailand, with nothing assumed."""
    return candidate(**{"cost": "22 CNY", "weight_g": 350, "price_th": "499 THB"} | cells)


def listing(price="24.99 USD", **fields):
    return Listing(asin="B0TEST0001", price=price and money(price), **fields)


def offer(price, title="Travel cup", sold=100, shop=None, days_old=1, scope="product"):
    seen = datetime(TODAY.year, TODAY.month, TODAY.day, tzinfo=UTC) - timedelta(days=days_old)
    record = Offer(title=title, price=money(price), sold=sold, shop=shop)
    return Sourced[Offer](record=record, origin="offers.csv", observed_at=seen, scope=scope)


def sellers(price="590 THB", sold=400, **more):
    """Enough rivals at one shelf price, which by default bears out the cup's."""
    return [offer(price, f"Travel cup {n}", sold, f"shop {n}", **more) for n in range(10)]


def assess(
    product,
    amazon=None,
    *,
    sentiment=None,
    offers=(),
    terms=None,
    today=TODAY,
    adjustment=None,
    own_rates=(),
    **settings,
):
    terms, policy = terms or bundled(), ProfitPolicy(**settings)
    return assess_profit(
        product,
        amazon,
        sentiment,
        offers,
        terms=terms,
        policy=policy,
        today=today,
        adjustment=adjustment,
        own_rates=own_rates,
    )


def on_card(card, product, amazon=None, **more):
    (profit,) = assess(product, amazon, terms=bundled().with_cards([str(card)]), **more).markets
    return profit


def lines(profit):
    return {line.name: line.amount.amount for line in profit.lines}


def codes(remarks):
    return [remark.code.removeprefix("profit.") for remark in remarks]
