"""The version of each product's report that the last digest knew."""

from collections.abc import Mapping

from sqlalchemy import Connection, func, select

from xuanpin.infra.database import upsert
from xuanpin.products.tables import products
from xuanpin.reports.tables import ranking
from xuanpin.runs.tables import digested

_KNOWN = func.coalesce(digested.c.version, 0)
_CHANGED = (
    select(products.c.id, _KNOWN, ranking.c.version)
    .select_from(products.join(ranking).outerjoin(digested, digested.c.product_id == products.c.id))
    .where(~products.c.archived, ranking.c.version != _KNOWN)
)


def changed(connection: Connection) -> dict[str, tuple[int, int]]:
    """Each product's version then, which is 0 if it had none, and now."""
    return {product_id: (then, now) for product_id, then, now in connection.execute(_CHANGED)}


def advance(connection: Connection, versions: Mapping[str, tuple[int, int]]) -> None:
    if rows := [{"product_id": product_id, "version": now} for product_id, (_, now) in sorted(versions.items())]:
        new = upsert(connection, digested)
        known = new.on_conflict_do_update(index_elements=["product_id"], set_={"version": new.excluded.version})
        connection.execute(known, rows)
