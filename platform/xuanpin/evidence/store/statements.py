"""Orders, settlements and ads are stored as any evidence is. They reach their products through the shops' books."""

from collections.abc import Collection, Iterator, Mapping

from pydantic_core import from_json
from sqlalchemy import Connection, func, select

from xuanpin.evidence.store.records import first_held
from xuanpin.evidence.tables import holdings, imports, live_with, record_tags, records
from xuanpin.infra.batches import BATCH
from xuanpin.results.store import Books, as_rows, sellers_on
from xuanpin_contracts.statements import STATEMENT_ROWS, StatementRow, shop_name
from xuanpin_pipelines.results.books import keep_books

IS_STATEMENT = imports.c.kind.in_(STATEMENT_ROWS)


def served(connection: Connection, import_ids: Collection[int]) -> set[str]:
    """A statement can complete any order of its shop, so it serves all that is sold there."""
    found: set[str] = set()
    for import_id in connection.scalars(select(imports.c.id).where(imports.c.id.in_(import_ids), IS_STATEMENT)).all():
        for row in map(from_json, first_held(connection, import_id, 1)):
            found |= sellers_on(connection, shop_name(row["platform"], row["currency"] or ""))
    return found


def live_after(connection: Connection, states: Mapping[int, str]) -> dict[str, set[int]]:
    """For each platform that these imports are statements of, all that are live once they have these states."""
    formats = connection.scalars(select(imports.c.format).where(imports.c.id.in_(states), IS_STATEMENT))
    live = select(imports.c.id).where(IS_STATEMENT, live_with(states))
    return {
        platform: set(connection.scalars(live.where(imports.c.format.startswith(f"{platform}-"))))
        for platform in sorted({name.partition("-")[0] for name in formats})
    }


def books_of(connection: Connection, platform: str, import_ids: Collection[int]) -> Books:
    return as_rows(connection, platform, keep_books(platform, _by_order(connection, platform, import_ids)))


def _by_order(connection: Connection, platform: str, import_ids: Collection[int]) -> Iterator[tuple[int, StatementRow]]:
    """Each row is tagged with its platform and order, so the index of tags has them in order."""
    tag, after = record_tags.c.tag, f"order-{platform}:"
    rows = select(holdings.c.import_id, record_tags.c.kind, records.c.body).order_by(tag)
    rows = rows.select_from(record_tags.join(records).join(holdings))
    while True:
        page = select(tag).where(tag > after, tag < f"order-{platform};").order_by(tag).limit(BATCH).subquery()
        if (last := connection.scalar(select(func.max(page.c.tag)))) is None:
            return
        for import_id, kind, body in connection.execute(rows.where(tag > after, tag <= last)).all():
            if import_id in import_ids:
                yield import_id, STATEMENT_ROWS[kind].model_validate_json(body)
        after = last
