"""Report versions, and the ranking of the latest ones."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, func, insert, select, true, update

from xuanpin.infra.batches import batches
from xuanpin.products.tables import products
from xuanpin.reports import versions
from xuanpin.reports.packing import Document
from xuanpin.reports.tables import ranking
from xuanpin_contracts.evidence import fold
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.report import RankingRow, Report
from xuanpin_pipelines.report.ranking import rank_key, ranking_row


@dataclass(frozen=True)
class Latest:
    """What the latest version says, and what it was last found to follow from."""

    version: int
    content_digest: str
    inputs_digest: str
    revision: int


class Outdated(NamedTuple):
    product_id: str
    revision: int
    reported: bool
    in_crisis: bool
    archived: bool


_OUTDATED = (
    select(
        products.c.id, products.c.revision, ranking.c.version.is_not(None), products.c.in_crisis, products.c.archived
    )
    .outerjoin_from(products, ranking)
    .where(products.c.outdated)
)
_ROWS = select(ranking.c.body, products.c.outdated).join_from(ranking, products)
NEWEST = _ROWS.with_only_columns(ranking.c.version, products.c.outdated).where(products.c.id == bindparam("id"))
_LATEST = select(ranking.c.version, ranking.c.content_digest, ranking.c.inputs_digest, ranking.c.revision).where(
    ranking.c.product_id == bindparam("id")
)
_INSERT = insert(ranking)
_UPDATE = update(ranking).where(ranking.c.product_id == bindparam("id"))


def latest(connection: Connection, product_id: str) -> Latest | None:
    row = connection.execute(_LATEST, {"id": product_id}).first()
    return Latest(*row) if row else None


def find(connection: Connection, product_id: str, version: int) -> Report | None:
    document = versions.find(connection, product_id, version)
    return document.report() if document else None


def add(connection: Connection, report: Report, document: Document, state: Latest) -> None:
    """The product must be locked."""
    versions.add(connection, report.product_id, state.version, document)
    row = ranking_row(report)
    values = vars(state) | {
        "rank_key": rank_key(row),
        "body": row.model_dump_json(),
        "brand": fold(row.brand or ""),
        "in_crisis": row.in_crisis,
    }
    if state.version == 1:
        connection.execute(_INSERT, {"product_id": report.product_id, **values})
    else:
        connection.execute(_UPDATE, {"id": report.product_id, **values})


def confirm(connection: Connection, product_id: str, state: Latest) -> None:
    """Records that new inputs led to the same report."""
    connection.execute(_UPDATE, {"id": product_id, **vars(state)})


def ranked(
    connection: Connection, *, without_brands: Collection[str] = (), after: str = "", limit: int | None = None
) -> list[tuple[str, RankingRow]]:
    """The active products' rank keys and rows, best first."""
    query = (
        _ROWS.add_columns(ranking.c.rank_key)
        .where(~products.c.archived, ranking.c.rank_key > after)
        .where(ranking.c.brand.not_in([fold(brand) for brand in without_brands]))
        .order_by(ranking.c.rank_key)
        .limit(limit)
    )
    return [(key, row_of(body, outdated)) for body, outdated, key in connection.execute(query)]


Shelf = Literal["active", "unreported", "watched", "archived"]
_ON_SHELF: dict[Shelf, ColumnElement[bool]] = {
    "active": ~products.c.archived,
    "unreported": ~products.c.archived & ranking.c.product_id.is_(None),
    "watched": ~products.c.archived & products.c.watched,
    "archived": products.c.archived & ~products.c.absent,
}
_WITH_ROWS = products.outerjoin(ranking)


def shelf_sizes(connection: Connection) -> dict[Shelf, int]:
    counts = select(*(func.count().filter(on_it) for on_it in _ON_SHELF.values())).select_from(_WITH_ROWS)
    return dict(zip(_ON_SHELF, connection.execute(counts).one(), strict=True))


def on_shelf(connection: Connection, shelf: Shelf, skip: int, limit: int) -> list[tuple[Candidate, RankingRow | None]]:
    query = select(products.c.body, ranking.c.body, products.c.outdated).select_from(_WITH_ROWS).where(_ON_SHELF[shelf])
    found = connection.execute(query.order_by(products.c.id).offset(skip).limit(limit))
    return [
        (Candidate.model_validate_json(sheet), row_of(row, outdated) if row else None) for sheet, row, outdated in found
    ]


def versions_stored(connection: Connection) -> int:
    """It grows with every change to the ranking's rows."""
    return connection.scalar(select(func.sum(ranking.c.version))) or 0


def ranked_versions(connection: Connection) -> Sequence[tuple[str, int]]:
    """Each product's latest version, best first. Archived products are among them."""
    return connection.execute(select(ranking.c.product_id, ranking.c.version).order_by(ranking.c.rank_key)).all()


def archived(connection: Connection) -> set[str]:
    return set(connection.scalars(select(products.c.id).where(products.c.archived == true())))


def rows_of(connection: Connection, product_ids: Iterable[str]) -> Iterator[RankingRow]:
    """In no particular order."""
    for some in batches(product_ids):
        yield from (row_of(*row) for row in connection.execute(_ROWS.where(ranking.c.product_id.in_(some))).all())


def find_row(connection: Connection, product_id: str) -> RankingRow | None:
    found = connection.execute(_ROWS.where(ranking.c.product_id == product_id)).first()
    return row_of(*found) if found else None


def row_of(body: str, outdated: bool) -> RankingRow:
    row = RankingRow.model_validate_json(body)
    return row.model_copy(update={"outdated": True}) if outdated else row


def newest_version(connection: Connection, product_id: str) -> tuple[int, bool]:
    """Its number, or 0, and whether it is outdated."""
    return tuple(connection.execute(NEWEST, {"id": product_id}).first() or (0, False))  # type: ignore[return-value]


def outdated(connection: Connection) -> list[Outdated]:
    return [Outdated(*row) for row in connection.execute(_OUTDATED)]


def awaiting_reassessment(connection: Connection) -> dict[str, int]:
    """The revision of each product whose report has not caught up with its crisis, or with the end of it."""
    ended = _OUTDATED.where(ranking.c.in_crisis)
    return {row[0]: row[1] for row in connection.execute(_OUTDATED.where(products.c.in_crisis).union(ended))}
