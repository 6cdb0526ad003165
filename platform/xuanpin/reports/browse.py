"""Looking through the shop a page at a time."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from pydantic import Field

from xuanpin.infra.context import AppContext
from xuanpin.infra.paging import PAGE_SIZE, Paged, paged
from xuanpin.products import store as products
from xuanpin.reports import store as reports
from xuanpin.reports.service import get_report
from xuanpin.reports.store import Shelf as Shelf
from xuanpin_contracts.crisis import Crisis
from xuanpin_contracts.evidence import fold
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.report import RankingRow, Report
from xuanpin_pipelines.files.options import MAX_PRODUCTS
from xuanpin_pipelines.report.ranking import family

SUGGESTED = 20
SORTS: dict[str, Callable[[RankingRow], float | None]] = {
    "score": lambda row: row.score,
    "margin": lambda row: row.margin,
    "monthly_sales": lambda row: row.monthly_sales,
    "stars_trend": lambda row: row.stars.trend,
    "stars_sentiment": lambda row: row.stars.sentiment,
}


class Named(NamedTuple):
    """A product, and its row once it has a report."""

    id: str
    name: str
    row: RankingRow | None


class RankingSearch(NamedTuple):
    """Rows must hold every word of `text`. One of `SORTS` puts the highest first, and the unknown last."""

    text: str = ""
    card: str = ""
    verdict: str = ""
    sort: str = ""
    unfolded: bool = False


class Ranked(NamedTuple):
    """A product's rank is its place in the whole ranking, whatever is filtered or sorted. Variants share one."""

    rank: int
    row: RankingRow


class RankedRow(RankingRow):
    rank: int = Field(description="Its place in the whole ranking, whatever the filter. Variants share one")


class Found(NamedTuple):
    """`verdicts` counts products before the filter by verdict. The rest speaks of the whole ranking."""

    page: Paged[Ranked]
    verdicts: Counter[str]
    cards: list[str]
    has_variants: bool


class _Entry(NamedTuple):
    body: str
    outdated: bool
    product_id: str
    text: str
    family: tuple[str, str]
    verdict: str
    card: str | None
    sort_keys: dict[str, float]


def _entries(ctx: AppContext) -> list[_Entry]:
    with ctx.database.read() as connection:
        return [_entry(*row) for row in reports.ranked_bodies(connection, ctx.settings.excluded_brands)]


def search_ranking(ctx: AppContext, search: RankingSearch, number: int | None = None, size: int = PAGE_SIZE) -> Found:
    entries = _entries(ctx)
    ranks = {kin: rank for rank, kin in enumerate(dict.fromkeys(entry.family for entry in entries), 1)}
    cards = sorted({entry.card for entry in entries if entry.card})
    has_variants = len(ranks) < len(entries)
    wanted = [fold(word) for word in search.text.split()]
    entries = [e for e in entries if search.card in ("", e.card) and all(word in e.text for word in wanted)]
    verdicts = Counter(entry.verdict for entry in entries)
    entries = [entry for entry in entries if search.verdict in ("", entry.verdict)]
    if search.sort in SORTS:
        entries.sort(key=lambda entry: entry.sort_keys[search.sort])
    families: dict[object, list[_Entry]] = {}
    for entry in entries:
        families.setdefault(entry.body if search.unfolded else entry.family, []).append(entry)

    def rows(start: int, stop: int) -> list[Ranked]:
        return [
            Ranked(
                ranks[best.family],
                reports.row_of(best.body, best.outdated).model_copy(update={"variants": len(others)}),
            )
            for best, *others in islice(families.values(), start, stop)
        ]

    return Found(paged(len(families), number, rows, size), verdicts, cards, has_variants)


@lru_cache(maxsize=MAX_PRODUCTS)
def _entry(body: str, outdated: bool) -> _Entry:
    """Reading every row anew would take most of a page's time, and rows seldom change."""
    row = RankingRow.model_validate_json(body)
    sort_keys = {name: math.inf if (value := figure(row)) is None else -value for name, figure in SORTS.items()}
    text = fold("|".join(filter(None, (row.name, row.product_id, row.brand, row.parent_asin))))
    return _Entry(body, outdated, row.product_id, text, family(row), row.verdict, row.card, sort_keys)


def find_products(ctx: AppContext, text: str) -> list[Named]:
    """A few active products that hold every word, by the seller's own names or else by their titles."""
    words = [fold(word) for word in text.split()[:SUGGESTED]]
    with ctx.database.read() as connection:
        own = products.named_like(connection, words, SUGGESTED)
    titled = (entry.product_id for entry in _entries(ctx) if all(word in entry.text for word in words))
    return [
        named(ctx, product_id) for product_id in list(dict.fromkeys([*own, *islice(titled, SUGGESTED)]))[:SUGGESTED]
    ]


def shelf_sizes(ctx: AppContext) -> dict[Shelf, int]:
    with ctx.database.read() as connection:
        return reports.shelf_sizes(connection)


def shelf(ctx: AppContext, which: Shelf, number: int | None = None) -> Paged[Named]:
    def fetch(start: int, stop: int) -> list[Named]:
        with ctx.database.read() as connection:
            return [_named(*found) for found in reports.on_shelf(connection, which, start, stop - start)]

    return paged(shelf_sizes(ctx)[which], number, fetch)


def named(ctx: AppContext, product_id: str) -> Named:
    with ctx.database.read() as connection:
        return _named(products.get(connection, product_id).sheet, reports.find_row(connection, product_id))


def _named(sheet: Candidate, row: RankingRow | None) -> Named:
    return Named(sheet.product_id, sheet.name or (row.name if row else sheet.product_id), row)


def versions(ctx: AppContext, product: Named, number: int | None) -> Paged[Report]:
    """Newest first."""
    latest = _latest_version(product)
    return paged(
        latest, number, lambda start, stop: [get_report(ctx, product.id, latest - i) for i in range(start, stop)]
    )


def _latest_version(product: Named) -> int:
    return (product.row and product.row.version) or 0


def crisis_report(ctx: AppContext, crisis: Crisis) -> Report | None:
    """The last version that took this crisis in."""

    def since_it_opened() -> Iterator[Report]:
        for version in range(_latest_version(named(ctx, crisis.product_id)), 0, -1):
            yield (report := get_report(ctx, crisis.product_id, version))
            if report.created_at < crisis.opened_at:
                return

    return next((r for r in since_it_opened() if r.reassessment and r.reassessment.crisis_id == crisis.id), None)
