"""Orders, settlements and ads are stored as any evidence is. They reach their products through the shops' books."""

from collections.abc import Collection, Iterator

from sqlalchemy import Connection, select

from xuanpin.evidence.tables import LIVE, holdings, imports, record_tags, records
from xuanpin.results.service import rebook
from xuanpin.results.store import sellers_on
from xuanpin_contracts.statements import STATEMENT_ROWS, StatementRow

IS_STATEMENT = imports.c.kind.in_(STATEMENT_ROWS)


def _platforms(connection: Connection, import_ids: Collection[int]) -> list[str]:
    theirs = select(imports.c.format).where(imports.c.id.in_(import_ids), IS_STATEMENT)
    return sorted({name.partition("-")[0] for name in connection.scalars(theirs)})


def served(connection: Connection, import_ids: Collection[int]) -> set[str]:
    """A statement can complete any order of its platform, so it serves all that is sold there."""
    return {seller for platform in _platforms(connection, import_ids) for seller in sellers_on(connection, platform)}


def follow(connection: Connection, import_ids: Collection[int]) -> None:
    """Brings the books up to date once these imports have come or gone."""
    for platform in _platforms(connection, import_ids):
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
