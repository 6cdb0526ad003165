"""Evidence of every kind, and the tags by which it finds its products."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, exists, func, select

from xuanpin.evidence.tables import record_tags, records
from xuanpin.infra.database import upsert
from xuanpin.products import store as products
from xuanpin.products import tags
from xuanpin.products.tables import product_tags
from xuanpin_contracts.evidence import EvidenceKind

Stored = Row[str, str, datetime, str]
"""A record's body, origin, time and scope."""


def add(connection: Connection, rows: Sequence[Mapping[str, Any]]) -> dict[str, int]:
    """Stores the rows whose key is new, and gives the id of every key."""
    connection.execute(upsert(connection, records).on_conflict_do_nothing(), rows)
    return ids_of(connection, [row["key"] for row in rows])


def ids_of(connection: Connection, keys: Collection[str]) -> dict[str, int]:
    return dict(connection.execute(select(records.c.key, records.c.id).where(records.c.key.in_(keys))).all())


def tag(connection: Connection, kind: EvidenceKind, pairs: Iterable[tuple[str, int]]) -> None:
    if rows := [{"tag": name, "kind": kind, "record_id": record_id} for name, record_id in sorted(set(pairs))]:
        connection.execute(upsert(connection, record_tags).on_conflict_do_nothing(), rows)


def in_file(connection: Connection, file_id: int) -> list[int]:
    return list(connection.scalars(select(record_tags.c.record_id).where(record_tags.c.tag == tags.file(file_id))))


def withdraw(connection: Connection, file_id: int, record_ids: Collection[int]) -> None:
    """Takes records out of a file, and deletes those that no other file holds."""
    mark_products_outdated(connection, record_ids)
    connection.execute(
        delete(record_tags).where(record_tags.c.tag == tags.file(file_id), record_tags.c.record_id.in_(record_ids))
    )
    held = exists().where(record_tags.c.record_id == records.c.id, record_tags.c.tag.startswith(tags.FILE))
    connection.execute(delete(records).where(records.c.id.in_(record_ids), ~held))


# "product" sorts after "group", so a record that reaches a product both ways is its own.
_SERVING = (
    select(record_tags.c.record_id, func.max(product_tags.c.scope).label("scope"))
    .join_from(product_tags, record_tags, product_tags.c.tag == record_tags.c.tag)
    .where(
        product_tags.c.product_id == bindparam("product_id"),
        product_tags.c.scope >= bindparam("widest"),
        record_tags.c.kind == bindparam("kind"),
    )
    .group_by(record_tags.c.record_id)
    .subquery()
)
OF_PRODUCT = (
    select(records.c.body, records.c.origin, records.c.observed_at, _SERVING.c.scope)
    .join_from(_SERVING, records, records.c.id == _SERVING.c.record_id)
    .order_by(records.c.observed_at, records.c.id)
)


def of_product(connection: Connection, product_id: str, kind: EvidenceKind) -> Sequence[Stored]:
    """Its own records and those of its kind, oldest first."""
    return connection.execute(OF_PRODUCT, {"product_id": product_id, "kind": kind, "widest": "group"}).all()


def mark_products_outdated(connection: Connection, record_ids: Collection[int]) -> None:
    their_tags = select(record_tags.c.tag).where(record_tags.c.record_id.in_(record_ids))
    products.mark_outdated(connection, select(product_tags.c.product_id).where(product_tags.c.tag.in_(their_tags)))
