"""Reports as rows of a ranking."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import get_args

from xuanpin_contracts.demand import Trend
from xuanpin_contracts.report import RankingRow, Report, Verdict

VERDICT_ORDER = get_args(Verdict)
SPARKLINE_POINTS = 24


def ranking_row(report: Report) -> RankingRow:
    best, listing = report.profit, report.listing
    local = [trend for trend in report.trends if best and trend.country == best.market] or report.trends
    return RankingRow(
        product_id=report.product_id,
        name=report.name,
        version=report.version,
        verdict=report.verdict,
        score=report.score,
        stars=report.stars,
        parent_asin=listing.parent_asin if listing else None,
        brand=listing.brand if listing else None,
        monthly_sales=listing.monthly_sales if listing else None,
        best_seller_rank=listing.best_seller_rank if listing else None,
        review_count=listing.review_count if listing else None,
        card=best.card if best else None,
        shelf_price=best.shelf_price if best else None,
        margin=report.margin,
        max_cost=best.max_cost if best else None,
        estimated=best is not None and not best.firm_ceiling,
        in_crisis=report.reassessment is not None,
        sparkline=sparkline(local[0]) if local else (),
        prospect=report.prospect,
        reason=report.reasons[0] if report.reasons else None,
    )


def sparkline(trend: Trend) -> tuple[float, ...]:
    """The whole series, averaged down to a few points. An unfinished last period would look like a fall."""
    values = [point.value for point in trend.points if point.value is not None and not point.partial]
    count = min(len(values), SPARKLINE_POINTS)
    spans = (values[len(values) * i // count : len(values) * (i + 1) // count] for i in range(count))
    return tuple(round(fmean(span), 1) for span in spans)


def rank_key(row: RankingRow) -> str:
    """21 hex digits that sort best first, byte by byte, and are unique to the product.

    Amazon's rank and review count are too weak to earn an index, but they order the products that it leaves level.
    """
    short_of_ten = 1000 - round((row.score or 0) * 100)
    place = min(0xFFF, round(200 * math.log(row.best_seller_rank))) if row.best_seller_rank else 0xFFF
    few_reviews = max(0, 0xFF - round(20 * math.log1p(row.review_count or 0)))
    digest = hashlib.sha256(row.product_id.encode()).hexdigest()[:12]
    return f"{VERDICT_ORDER.index(row.verdict)}{short_of_ten:03x}{place:03x}{few_reviews:02x}{digest}"


def fold_variants(rows: Iterable[RankingRow]) -> list[RankingRow]:
    """One row for each parent: the first given, with its own sales. A variant in a crisis is never hidden."""
    families: dict[tuple[str, str], list[RankingRow]] = {}
    for row in rows:
        families.setdefault(family(row), []).append(row)
    return [_folded(members) for members in families.values()]


def family(row: RankingRow) -> tuple[str, str]:
    """Equal for rows that fold into one."""
    return ("parent", row.parent_asin) if row.parent_asin and not row.in_crisis else ("product", row.product_id)


def _folded(members: Sequence[RankingRow]) -> RankingRow:
    if len(members) == 1:
        return members[0]
    return members[0].model_copy(update={"variants": len(members) - 1})
