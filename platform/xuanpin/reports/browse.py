"""Looking through the shop a page at a time."""

import math
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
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
    """What a search needs of a row."""

    product_id: str
    version: int | None
    text: str
    brand: str
    family: str
    verdict: str
    card: str | None
    sort_keys: tuple[float, ...]


class _Listed:
    """The active products, best first, as columns. Filtering, sorting and folding 50,000 rows is slow in Python."""

    def __init__(self, entries: list[_Entry]) -> None:
        ranks: dict[str, int] = {}
        self.ids, self._texts = [entry.product_id for entry in entries], [entry.text for entry in entries]
        self.ranks = np.array([ranks.setdefault(entry.family, len(ranks) + 1) for entry in entries], int)
        self.verdicts = np.array([entry.verdict for entry in entries], object)
        self.cards = np.array([entry.card for entry in entries], object)
        self.sort_keys = np.array([entry.sort_keys for entry in entries]).reshape(-1, len(SORTS))
        self.card_names = sorted(set(filter(None, self.cards)))
        self.has_variants = len(ranks) < len(entries)

    def holding(self, words: list[str]) -> NDArray[np.intp]:
        """The places of those that hold every word."""
        places, texts = list(range(len(self.ids))), self._texts
        for word in words:
            places = [place for place in places if word in texts[place]]
        return np.array(places, np.intp)


class _Index:
    """One shop's ranking in memory. Each use asks the database what has changed, and reads only those rows."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._state: object = None
        self._known: dict[str, _Entry] = {}
        self._listed = _Listed([])

    def current(self, ctx: AppContext) -> _Listed:
        brands = set(map(fold, ctx.settings.excluded_brands))
        with self._lock, ctx.database.read() as connection:
            archived, known = reports.archived(connection), self._known
            if self._state != (state := (reports.versions_stored(connection), archived, brands)):
                latest = [(id_, version) for id_, version in reports.ranked_versions(connection) if id_ not in archived]
                changed = [id_ for id_, version in latest if id_ not in known or known[id_].version != version]
                known |= {row.product_id: _entry(row) for row in reports.rows_of(connection, changed)}
                self._listed = _Listed(
                    [one for id_, _ in latest if (one := known.get(id_)) and one.brand not in brands]
                )
                self._state = state
            return self._listed


_INDEXES: WeakKeyDictionary[AppContext, _Index] = WeakKeyDictionary()


def _listed(ctx: AppContext) -> _Listed:
    return _INDEXES.setdefault(ctx, _Index()).current(ctx)


def _entry(row: RankingRow) -> _Entry:
    sort_keys = tuple(math.inf if (value := figure(row)) is None else -value for figure in SORTS.values())
    text = fold("|".join(filter(None, (row.name, row.product_id, row.brand, row.parent_asin))))
    kin = " ".join(family(row))
    return _Entry(row.product_id, row.version, text, fold(row.brand or ""), kin, row.verdict, row.card, sort_keys)


def search_ranking(ctx: AppContext, search: RankingSearch, number: int | None = None, size: int = PAGE_SIZE) -> Found:
    listed = _listed(ctx)
    places = listed.holding([fold(word) for word in search.text.split()])
    if search.card:
        places = places[listed.cards[places] == search.card]
    verdicts = Counter(listed.verdicts[places].tolist())
    if search.verdict:
        places = places[listed.verdicts[places] == search.verdict]
    if search.sort in SORTS:
        places = places[listed.sort_keys[places, list(SORTS).index(search.sort)].argsort(kind="stable")]
    kin = places if search.unfolded else listed.ranks[places]
    _, firsts, sizes = np.unique(kin, return_index=True, return_counts=True)

    def rows(start: int, stop: int) -> list[Ranked]:
        shown = {places[firsts[each]]: int(sizes[each]) - 1 for each in firsts.argsort()[start:stop]}
        with ctx.database.read() as connection:
            found = {row.product_id: row for row in reports.rows_of(connection, [listed.ids[one] for one in shown])}
        return [
            Ranked(int(listed.ranks[place]), row.model_copy(update={"variants": variants}))
            for place, variants in shown.items()
            if (row := found.get(listed.ids[place]))
        ]

    return Found(paged(len(sizes), number, rows, size), verdicts, listed.card_names, listed.has_variants)


def find_products(ctx: AppContext, text: str) -> list[Named]:
    """A few active products that hold every word, by the seller's own names or else by their titles."""
    words = [fold(word) for word in text.split()[:SUGGESTED]]
    with ctx.database.read() as connection:
        own = products.named_like(connection, words, SUGGESTED)
    listed = _listed(ctx)
    titled = [listed.ids[place] for place in listed.holding(words)[:SUGGESTED]]
    return [named(ctx, product_id) for product_id in list(dict.fromkeys([*own, *titled]))[:SUGGESTED]]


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
