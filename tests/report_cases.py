"""Reports built by the real profit and report stages from a few typed figures."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path

from profit_cases import sellers
from xuanpin_contracts.base import remark
from xuanpin_contracts.crisis import Adjustment, Turn
from xuanpin_contracts.demand import ListingFindings, Trend, TrendFindings
from xuanpin_contracts.evidence import Listing, Source, TrendPoint
from xuanpin_contracts.money import Money
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.report import VerdictPolicy
from xuanpin_contracts.sentiment import Complaint, Hazard, Sentiment, SentimentFindings
from xuanpin_pipelines.profit.markets import assess_profit
from xuanpin_pipelines.profit.terms import load_terms
from xuanpin_pipelines.report.build import build_report

NOW = datetime(2026, 12, 20, 18, 30, tzinfo=UTC)


@cache
def bundled_terms():
    return load_terms(Path(__file__).parent / "no-such-home")


def money(amount, currency="CNY"):
    return Money(amount=Decimal(str(amount)), currency=currency)


def cup(cost=10, **fields):
    """Real in Thailand, and well above the target margin."""
    usual = {"product_id": "CUP-1", "name": "随行杯", "weight_g": 100, "price_th": money(399, "THB")}
    return Candidate(**usual | {"cost": money(cost) if isinstance(cost, int | float) else cost} | fields)


def listing(**fields):
    return Listing(**{"asin": "B0EXAMPLE1", "title": "Travel cup", "price": money(25, "USD")} | fields)


def trend(direction="flat", country="TH", term="แก้วน้ำ", **fields):
    points = tuple(TrendPoint(at=date(2025, 1, 5) + timedelta(weeks=i), value=30 + i % 40) for i in range(100))
    usual = {"points": points, "local": country in ("TH", "VN", "MY")}
    return Trend(term=term, country=country, direction=direction, **usual | fields)


def notes(ratio=0.1, count=100, scope="product", quote="盖子漏水"):
    return Sentiment(
        scope=scope,
        window_days=30,
        newest_at=NOW,
        note_count=count,
        comment_count=0,
        negative_count=round(ratio * count),
        negative_ratio=ratio,
        top_keywords=(quote,),
        top_complaints=(Complaint(topic="leaks", count=3, quotes=(quote,), question=remark("sentiment.ask.leaks")),),
        hazards=(Hazard(kind="leak", authors=1, quotes=(quote,)),),
    )


def crisis(severity="critical", actions=("stop_sale",), said="漏液", **fields):
    usual = {
        "crisis_id": "c1",
        "negative_notes": 127,
        "influencers": 3,
        "hazards": ("leak",) if "stop_sale" in actions else (),
        "negative_ratio": 0.3,
        "ratio_basis": "seller",
        "baseline_ratio": 0.1,
        "agreed": True,
        "previous_margin": 0.4,
        "previous_verdict": "test",
        "evidence": (remark("crisis.heard_nothing", text=said),),
        "transcript": (Turn(speaker="RiskReevaluator", round=1, says=(remark("crisis.heard_nothing", text=said),)),),
    }
    return Adjustment(severity=severity, actions=actions, **usual | fields)


def rivals_above(product):
    """In each market that it has a price for, rivals who sell at a shelf price no lower."""
    shelves = (f"{price.amount * Decimal('1.4')} {price.currency}" for price in product.prices.values())
    return [offer for shelf in shelves for offer in sellers(shelf)]


def report(
    product=None,
    *,
    offers=None,
    amazon=None,
    trends=(),
    sentiment=None,
    adjustment=None,
    terms=None,
    origin="a.csv",
    **policy,
):
    product, policy = product or cup(), VerdictPolicy(**policy)
    profit = assess_profit(
        product,
        amazon,
        sentiment,
        rivals_above(product) if offers is None else offers,
        terms=terms or bundled_terms(),
        policy=policy,
        today=NOW.date(),
        trends=trends,
        adjustment=adjustment,
    )
    seen = (Source(kind="notes", origin=origin, observed_at=NOW - timedelta(days=10)),) if sentiment else ()
    found = (
        ListingFindings(listing=amazon),
        TrendFindings(trends=tuple(trends)),
        SentimentFindings(sentiment=sentiment, sources=seen),
    )
    return build_report(product, *found, profit, policy=policy, now=NOW, adjustment=adjustment)
