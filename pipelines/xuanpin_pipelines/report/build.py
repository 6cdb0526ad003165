"""The report stage: what the four other stages found, put together and judged."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import TypeVar

from xuanpin_contracts.base import Contract, remark
from xuanpin_contracts.crisis import Adjustment, Reassessment
from xuanpin_contracts.decision import ProfitFindings
from xuanpin_contracts.demand import ListingFindings, TrendFindings
from xuanpin_contracts.money import Money
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.profit import Profit
from xuanpin_contracts.report import Report, Stars, VerdictPolicy
from xuanpin_contracts.results import Result
from xuanpin_contracts.sentiment import SentimentFindings
from xuanpin_pipelines.profit.inputs import exact, reserve_share
from xuanpin_pipelines.report import ratings
from xuanpin_pipelines.report.verdicts import Case, decide
from xuanpin_pipelines.results.assess import stock_of

T = TypeVar("T", bound=Contract)
# The dates of rate cards, exchange rates and the seller's own sheet say nothing of how fresh the market evidence is.
MARKET_EVIDENCE = {"listings", "trends", "regions", "notes", "offers"}


def build_report(
    product: Candidate,
    listing: ListingFindings,
    trends: TrendFindings,
    sentiment: SentimentFindings,
    profit: ProfitFindings,
    *,
    policy: VerdictPolicy,
    now: datetime,
    adjustment: Adjustment | None = None,
    results: tuple[Result, ...] = (),
) -> Report:
    """A report with no version yet. With an adjustment it is a reassessment."""
    stages = (profit, sentiment, trends, listing)
    verdict, reasons = decide(Case(product.cost, sentiment.sentiment, profit, adjustment, policy, results))
    if ratings.amazon_signals(listing.listing):
        reasons += (remark("reason.amazon_demand"),)
    demand = ratings.rate_demand(listing.listing, trends.trends, profit.competition)
    word_of_mouth = ratings.rate_word_of_mouth(sentiment.sentiment, adjustment, policy)
    earnings = ratings.rate_profit(profit.best)
    sources = _distinct(source for stage in reversed(stages) for source in stage.sources)
    observed = [source.observed_at for source in sources if source.observed_at and source.kind in MARKET_EVIDENCE]
    return Report(
        product_id=product.product_id,
        name=product.name or (listing.listing and listing.listing.title) or product.product_id,
        created_at=now,
        as_of=max(observed, default=None),
        kind="reassessment" if adjustment else "selection",
        verdict=verdict,
        score=ratings.index(profit=earnings, demand=demand, word_of_mouth=word_of_mouth),
        stars=Stars(trend=demand.stars, sentiment=word_of_mouth.stars, profit=earnings.stars),
        cost=product.cost,
        target_margin=policy.target_margin,
        listing=listing.listing,
        trends=trends.trends,
        sentiment=sentiment.sentiment,
        profit=profit.best,
        markets=profit.markets,
        gates=profit.gates,
        competition=profit.competition,
        expected_units=next(
            (c.newcomer for c in profit.competition if profit.best and c.market == profit.best.market), None
        ),
        bad_case=profit.bad_case,
        test_order=profit.test_order if verdict == "test" else None,
        results=results,
        reasons=reasons,
        warnings=_distinct(warning for stage in stages for warning in stage.warnings),
        missing=_distinct(gap for stage in stages for gap in stage.missing),
        sources=sources,
        reassessment=adjustment
        and Reassessment(
            **dict(adjustment), money_at_risk=_money_at_risk(product, results, profit.best, adjustment, policy)
        ),
    )


def _distinct(items: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(items))


def monthly_sales(product: Candidate, results: Iterable[Result]) -> int | None:
    """As the seller gives them, or else as their orders show."""
    if product.monthly_units is not None:
        return product.monthly_units
    return sum(result.monthly_units for result in results) or None


def _money_at_risk(
    product: Candidate, results: Sequence[Result], best: Profit | None, adjustment: Adjustment, policy: VerdictPolicy
) -> Money | None:
    """Stock at cost, plus a month's profit as it would be without the crisis: whichever of the two are known."""
    cost = product.cost
    if cost is None:
        return None
    parts, monthly = [], monthly_sales(product, results)
    if (stock := stock_of(product, results)) is not None:
        parts.append(stock * cost.amount)
    if monthly is not None and best and (price := _price_beside_cost(best, cost)):
        margin = exact(best.margin_before_reserve or 0)
        usual_reserve = reserve_share(policy, adjustment.baseline_ratio)
        parts.append(monthly * price * max(Decimal(0), margin - usual_reserve))
    return Money(amount=round(sum(parts, Decimal(0)), 2), currency=cost.currency) if parts else None


def _price_beside_cost(best: Profit, cost: Money) -> Decimal | None:
    """The price in the cost's currency. For one other than yuan, the cost line shows the rate that was used."""
    if cost.currency == "CNY":
        return best.price.amount / best.exchange_rate
    converted = next((line.amount.amount for line in best.lines if line.name == "goods"), None)
    return best.price.amount * cost.amount / converted if converted else None
