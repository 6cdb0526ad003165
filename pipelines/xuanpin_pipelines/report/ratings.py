"""The three star ratings and the 1-10 index.

Every input becomes a level from 0 to 1 that never falls as the input improves. Stars rate what is known; the index
counts what is unknown at its minimum, so that a gap in the evidence cannot lift a product.
"""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from xuanpin_contracts.crisis import Adjustment
from xuanpin_contracts.decision import Competition
from xuanpin_contracts.demand import Trend
from xuanpin_contracts.evidence import Listing
from xuanpin_contracts.profit import Profit
from xuanpin_contracts.report import VerdictPolicy, counted_negative_ratio
from xuanpin_contracts.sentiment import Sentiment

PROFIT_WEIGHT, DEMAND_WEIGHT, WORD_OF_MOUTH_WEIGHT = 0.45, 0.35, 0.2
TOP_OF_THREE_STARS = 0.6
TREND_BANDS = {"falling": (0.0, 0.3), "flat": (0.35, 0.65), "unknown": (0.35, 0.65), "rising": (0.7, 1.0)}


class Rating(NamedTuple):
    stars: int | None = None
    level: float = 0


def _between(value: float, worst: float, best: float) -> float:
    return min(1, max(0, (value - worst) / (best - worst)))


def _stars(level: float, at_most: int = 5) -> int:
    # Rounded first, or a value on a boundary would fall to either side by floating-point chance.
    return min(at_most, 1 + int(round(level * 5, 6)))


def _capped(level: float) -> Rating:
    return Rating(_stars(level, at_most=3), min(level, TOP_OF_THREE_STARS))


def rate_profit(best: Profit | None) -> Rating:
    if best is None or "freight" in best.assumed:
        return Rating()
    if best.net_profit_margin is None:
        return _capped(_between(best.max_cost_share, 0, 1))
    level = _between(best.net_profit_margin, -0.05, 0.45)
    return Rating(_stars(level), level) if best.real and best.price_sells else _capped(level)


def rate_word_of_mouth(sentiment: Sentiment | None, adjustment: Adjustment | None, policy: VerdictPolicy) -> Rating:
    ratio = counted_negative_ratio(sentiment, adjustment)
    if ratio is None:
        return Rating()
    level = _between(ratio, 0.5, 0)
    well_founded = sentiment is not None and sentiment.counted >= policy.min_texts_to_judge
    return Rating(_stars(level), level) if well_founded else _capped(level)


def rate_demand(listing: Listing | None, trends: Sequence[Trend], rivals: Sequence[Competition]) -> Rating:
    """It does not follow the best market: if it did, a cheaper quote could lower the index."""
    judged = [(trend, level) for trend in trends if (level := _trend_level(trend)) is not None]
    local = [level for trend, level in judged if trend.local]
    searches = local or [level for _, level in judged]
    sales = [level for market in rivals if (level := _sales_level(market)) is not None]
    signals = amazon_signals(listing)
    signals += [(0.45, max(sales))] if sales else []
    signals += [(0.3, fmean(searches))] if searches else []
    if not signals:
        return Rating()
    level = sum(weight * value for weight, value in signals)
    known = sum(weight for weight, _ in signals)
    return Rating(_stars(level / known, at_most=5 if local or sales else 4), level)


def _sales_level(rivals: Competition) -> float | None:
    """What a newcomer might sell weighs as much as the market's size, so a market that a few shops hold rates lower."""
    if rivals.sales is None or rivals.newcomer is None:
        return None
    size = _between(math.log1p(rivals.sales.monthly_units), math.log(10), math.log(30_000))
    level = (size + _on_log_scale(rivals.newcomer.likely, best=500)) / 2
    return min(1, level * (1 + 0.4 * max(-0.5, min(0.5, rivals.sales.growth or 0))))


def amazon_signals(listing: Listing | None) -> list[tuple[float, float]]:
    """The weight and level of each sign of demand that the listing gives."""
    if listing is None:
        return []
    signals = []
    if listing.monthly_sales is not None:
        signals.append((0.15, _on_log_scale(listing.monthly_sales, best=10_000)))
        if listing.monthly_sales_growth is not None:
            # Going from three sales to six is chance, not growth.
            substance = _on_log_scale(listing.monthly_sales, best=300)
            signals.append((0.05, substance * _between(listing.monthly_sales_growth, -0.5, 0.5)))
    if listing.recent_review_growth is not None:
        signals.append((0.05, _on_log_scale(listing.recent_review_growth, best=300)))
    return signals


def _on_log_scale(count: int, best: int) -> float:
    return _between(math.log1p(max(0, count)), 0, math.log1p(best))


def _trend_level(trend: Trend) -> float | None:
    change = trend.change_90d if trend.change_yoy is None else trend.change_yoy
    if change is None and trend.direction == "unknown":
        return None
    low, high = TREND_BANDS[trend.direction]
    level = low + (high - low) * (0.5 if change is None else _between(change, -0.5, 0.5))
    return level / 2 if trend.fad else level


def index(*, profit: Rating, demand: Rating, word_of_mouth: Rating) -> float | None:
    if not (profit.stars or demand.stars or word_of_mouth.stars):
        return None
    level = PROFIT_WEIGHT * profit.level + DEMAND_WEIGHT * demand.level + WORD_OF_MOUTH_WEIGHT * word_of_mouth.level
    return round(1 + 9 * level, 2)
