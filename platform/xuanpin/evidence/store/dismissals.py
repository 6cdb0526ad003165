"""The hazards that the seller has read and found to be none. No import, classifier or model writes here."""

from collections.abc import Collection

from sqlalchemy import Connection, bindparam, delete, select

from xuanpin.evidence.tables import dismissals
from xuanpin.products.history import Change

_OF_PRODUCT = select(dismissals.c.note_key, dismissals.c.kind).where(dismissals.c.product_id == bindparam("id"))


def of_product(connection: Connection, product_id: str) -> set[tuple[str, str]]:
    """Pairs of a note's key and a kind of hazard."""
    return {(key, kind) for key, kind in connection.execute(_OF_PRODUCT, {"id": product_id})}


def put(connection: Connection, product_id: str, kind: str, keys: Collection[str], *, dismissed: bool) -> list[Change]:
    stored = of_product(connection, product_id)
    changing = sorted(key for key in keys if ((key, kind) in stored) != dismissed)
    if not changing:
        return []
    if dismissed:
        rows = [{"product_id": product_id, "note_key": key, "kind": kind} for key in changing]
        connection.execute(dismissals.insert(), rows)
    else:
        of_kind = (dismissals.c.product_id == product_id) & (dismissals.c.kind == kind)
        connection.execute(delete(dismissals).where(of_kind, dismissals.c.note_key.in_(changing)))
    after = {"dismissed": dismissed, "kind": kind, "notes": changing}
    return [Change("hazard", product_id, {"dismissed": not dismissed}, after)]
