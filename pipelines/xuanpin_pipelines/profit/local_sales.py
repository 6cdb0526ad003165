"""Local demand: what rivals sell and at which prices, and what a newcomer might sell beside them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import accumulate, pairwise
from statistics import quantiles
from typing import Literal, NamedTuple

from xuanpin_contracts.base import Market, Remark, remark
from xuanpin_contracts.decision import Competition, ExpectedUnits, LocalSales
from xuanpin_contracts.demand import Trend
from xuanpin_contracts.evidence import Offer, Sourced
from xuanpin_contracts.money import Money

Captures = Sequence[Sourced[Offer]]
"""One offer each time that it was seen, oldest first."""

MONTH = timedelta(days=30)
LEAST_GAP = timedelta(days=7)
YOUNG, USUAL, OLD = 6, 12, 24
"""Months over which a lifetime count may have been sold: a search page does not say."""
SELLING_RANGE = (0.2, 0.8)
FEWEST_IN_A_MARKET = 30
FEWEST_FOR_A_NEWCOMER = 3
STEEP_FALL = -0.3
MOST_POINTS = 60


class Pace(NamedTuple):
    """An offer's units a month: now, and at the capture before."""

    now: float
    before: float | None = None


def local_sales(offers: Sequence[Captures]) -> tuple[LocalSales, ExpectedUnits]:
    """Each offer's last capture must tell its sales."""
    period, paces = _paces(offers)
    latest = [captures[-1].record for captures in offers]
    units = [(o.price, (o.monthly_sold if period == "month" else o.sold) or 0) for o in latest]
    low, middle, high = (_price_at(share, units) for share in (SELLING_RANGE[0], 0.5, SELLING_RANGE[1]))
    compared = [pace for pace in paces if pace.before is not None]
    before = sum(pace.before or 0 for pace in compared)
    comparable = 2 * len(compared) >= len(offers) and before >= FEWEST_IN_A_MARKET
    sales = LocalSales(
        price=middle,
        price_range=(low, high) if low and high else None,
        monthly_units=round(sum(pace.now for pace in paces)),
        period=period,
        growth=round(sum(pace.now for pace in compared) / before - 1, 3) if comparable else None,
        points=tuple(sorted(((float(p.amount), n) for p, n in units), key=lambda point: -point[1])[:MOST_POINTS]),
    )
    return sales, _newcomer([pace.now for pace in paces], period)


def _paces(offers: Sequence[Captures]) -> tuple[Literal["month", "captures", "lifetime"], list[Pace]]:
    """From the best measure that half of the offers have."""
    spaced = [_spaced(captures) for captures in offers]
    monthly = [Pace(*n[:2]) for seen in spaced if (n := _monthly_counts(seen))]
    if 2 * len(monthly) >= len(offers):
        return "month", monthly
    # Sites round large counts to "10k+", so counts that mostly stand still show no pace.
    gains = [Pace(*n[:2]) for seen in spaced if (n := list(_monthly_gains(seen)))]
    if 2 * sum(pace.now > 0 for pace in gains) >= len(offers):
        return "captures", gains
    return "lifetime", [Pace((seen[0].record.sold or 0) / USUAL) for seen in spaced]


def _spaced(captures: Captures) -> Captures:
    """Newest first, and far enough apart to compare."""
    kept = [captures[-1]]
    for earlier in reversed(captures):
        if kept[-1].observed_at - earlier.observed_at >= LEAST_GAP:
            kept.append(earlier)
    return kept


def _monthly_counts(seen: Captures) -> list[float]:
    counts = [capture.record.monthly_sold for capture in seen]
    return [] if counts[0] is None else [count for count in counts if count is not None]


def _monthly_gains(seen: Captures) -> Iterator[float]:
    for later, earlier in pairwise(seen):
        if later.record.sold is None or earlier.record.sold is None or earlier.record.monthly_sold is not None:
            return
        yield max(0, later.record.sold - earlier.record.sold) * (MONTH / (later.observed_at - earlier.observed_at))


def _price_at(share: float, units: list[tuple[Money, int]]) -> Money | None:
    """The price up to which this share of the units is sold."""
    by_price = sorted(units, key=lambda pair: pair[0].amount)
    running = list(accumulate(sold for _, sold in by_price))
    return by_price[bisect_left(running, share * running[-1])][0] if running[-1] else None


def _newcomer(monthly: list[float], period: str) -> ExpectedUnits:
    """A search shows the listings that have done well, so a new one is expected to do worse than their middle."""
    selling = [units for units in monthly if units] or [0]
    weak, middle, _ = quantiles(selling, method="inclusive") if len(selling) > 1 else selling * 3
    chance = sum(map(bool, monthly)) / len(monthly)
    slowest, fastest = (USUAL / OLD, USUAL / YOUNG) if period == "lifetime" else (1, 1)
    return ExpectedUnits(
        low=round(chance * weak * slowest / 4),
        likely=round(chance * middle / 2),
        high=round(chance * middle * fastest),
        reasoning=remark(
            "profit.newcomer",
            offers=len(monthly),
            share=chance,
            middle=round(middle, 1),
            period=remark(f"profit.period_{period}", young=YOUNG, usual=USUAL, old=OLD),
        ),
    )


def weak_demand(market: Market, rivals: Competition | None, trends: Sequence[Trend]) -> Iterator[Remark]:
    """A search trend that names no country speaks for a market that has none of its own."""
    if rivals and rivals.sales and rivals.newcomer:
        sales = rivals.sales
        if sales.monthly_units < FEWEST_IN_A_MARKET:
            yield remark("reason.nothing_sells", market=market, offers=rivals.offers, units=sales.monthly_units)
        elif rivals.newcomer.high < FEWEST_FOR_A_NEWCOMER:
            yield remark("reason.few_sell", market=market, units=FEWEST_FOR_A_NEWCOMER)
        if sales.growth is not None and sales.growth <= STEEP_FALL:
            yield remark("reason.falling_sales", market=market, growth=sales.growth)
    judged = [trend for trend in trends if trend.direction != "unknown"]
    here = [trend for trend in judged if trend.country == market]
    here = here or [trend for trend in judged if trend.country is None]
    if here and all(trend.direction == "falling" for trend in here):
        yield remark("reason.falling_demand", terms=[trend.term for trend in here])
