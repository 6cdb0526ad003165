"""Orders, settlements and ads are stored as any evidence is. They reach their products through the shops' books."""

from collections.abc import Collection, Iterator

from pydantic_core import from_json
from sqlalchemy import Connection, select

from xuanpin.evidence.store.records import first_held
from xuanpin.evidence.tables import LIVE, holdings, imports, record_tags, records
from xuanpin.results.service import rebook
from xuanpin.results.store import sellers_on
from xuanpin_contracts.statements import STATEMENT_ROWS, StatementRow, shop_name

IS_STATEMENT = imports.c.kind.in_(STATEMENT_ROWS)


def served(connection: Connection, import_ids: Collection[int]) -> set[str]:
    """A statement can complete any order of its shop, so it serves all that is sold there."""
    found: set[str] = set()
    for import_id in connection.scalars(select(imports.c.id).where(imports.c.id.in_(import_ids), IS_STATEMENT)).all():
        for row in map(from_json, first_held(connection, import_id, 1)):
            found |= sellers_on(connection, shop_name(row["platform"], row["currency"] or ""))
    return found


def follow(connection: Connection, import_ids: Collection[int]) -> None:
    """Brings the books up to date once these imports have come or gone."""
    formats = connection.scalars(select(imports.c.format).where(imports.c.id.in_(import_ids), IS_STATEMENT))
    for platform in sorted({name.partition("-")[0] for name in formats}):
        rebook(connection, platform, _by_order(connection, platform))


def _by_order(connection: Connection, platform: str) -> Iterator[tuple[int, StatementRow]]:
    """Each row is tagged with its platform and order, so the index of tags has them in order."""
    query = (
        select(holdings.c.import_id, record_tags.c.kind, records.c.body)
        .select_from(record_tags.join(records).join(holdings).join(imports))
        .where(record_tags.c.tag > f"order-{platform}:", record_tags.c.tag < f"order-{platform};", LIVE)
        .order_by(record_tags.c.tag)
    )
    for import_id, kind, body in connection.execute(query.execution_options(yield_per=1000)):
        yield import_id, STATEMENT_ROWS[kind].model_validate_json(body)
