"""The ranking in a reader's words, for every format that draws it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from xuanpin.locales.words import UNKNOWN, Words
from xuanpin.render.answers import verdict_tag
from xuanpin.render.page import Tag, score
from xuanpin_contracts.report import RankingRow
from xuanpin_pipelines.report.ranking import VERDICT_ORDER, fold_variants

MAX_ROWS = 2000
MAX_FULL_REPORTS = 200


@dataclass(frozen=True)
class Line:
    """`caption` goes under the name: the id, sales and the variants folded in."""

    row: RankingRow
    rank: int
    caption: str
    verdict: Tag
    score: str
    market: str
    price: str
    margin: str
    max_cost: str
    reason: str


@dataclass(frozen=True)
class Shortlist:
    """As much of a ranking as a person will read. `counts` are of every product, listed or not."""

    lines: list[Line]
    counts: list[tuple[Tag, int]]
    notes: list[str]


def shortlist(rows: Sequence[RankingRow], words: Words, limit: int | None = None) -> Shortlist:
    head = _head(rows, limit or MAX_ROWS)
    listed = [row for _, row in head]
    counts = Counter(row.verdict for row in rows)
    return Shortlist(
        lines=ranking_lines(head, words),
        counts=[(verdict_tag(verdict, words), counts[verdict]) for verdict in VERDICT_ORDER if counts[verdict]],
        notes=ranking_notes(listed, words, left_out=len(rows) - sum(1 + row.variants for row in listed)),
    )


def shown_in_full(rows: Iterable[RankingRow]) -> list[RankingRow]:
    """The products whose reports the HTML ranking holds."""
    return [row for _, row in _head(rows, MAX_FULL_REPORTS)][: 2 * MAX_FULL_REPORTS]


def _head(rows: Iterable[RankingRow], limit: int) -> list[tuple[int, RankingRow]]:
    """With variants folded. A stopped product ranks last and matters most, so a crisis is kept wherever it ranks."""
    return [(rank, row) for rank, row in enumerate(fold_variants(rows), 1) if rank <= limit or row.in_crisis]


def ranking_lines(ranked: Iterable[tuple[int, RankingRow]], words: Words) -> list[Line]:
    return [_line(row, rank, words) for rank, row in ranked]


def _line(row: RankingRow, rank: int, words: Words) -> Line:
    caption = [
        row.product_id,
        words("ranking.in_crisis") if row.in_crisis else None,
        words("ranking.outdated") if row.outdated else None,
        words("ranking.variants", n=row.variants) if row.variants else None,
        None if row.monthly_sales is None else words("ranking.sales", n=row.monthly_sales),
    ]
    barred = row.verdict == "reject" and row.card is None
    return Line(
        row=row,
        rank=rank,
        caption=" · ".join(filter(None, caption)),
        verdict=verdict_tag(row.verdict, words),
        score=score(row.score),
        market=words("ranking.barred") if barred else words.show(row.card, "card"),
        price=words.show(row.shelf_price, "money"),
        margin=_figure(row, words.show(row.margin, "pct")),
        max_cost=_figure(row, words.show(row.max_cost, "money")),
        reason=words(row.reason) if row.reason else "",
    )


def _figure(row: RankingRow, shown: str) -> str:
    return f"{shown}*" if row.estimated and shown != UNKNOWN else shown


def ranking_notes(rows: Sequence[RankingRow], words: Words, left_out: int = 0) -> list[str]:
    """What a reader must know about these rows."""
    applies = {
        "no_quote": any(row.card and row.margin is None for row in rows),
        "estimate": any(row.estimated for row in rows),
        "amazon": any(row.monthly_sales is not None for row in rows),
        "folded": any(row.variants for row in rows),
        "left_out": left_out > 0,
    }
    return [words(f"ranking.note.{name}", n=left_out) for name, needed in applies.items() if needed]
