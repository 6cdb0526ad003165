"""Evidence of every kind. A record counts while a live import holds it, and finds its products by tags."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    CompoundSelect,
    Connection,
    Row,
    ScalarSelect,
    Select,
    Text,
    bindparam,
    delete,
    exists,
    func,
    literal_column,
    select,
    union_all,
)

from xuanpin.evidence.tables import LIVE, file_tags, files, holdings, imports, record_tags, records
from xuanpin.infra.batches import BATCH
from xuanpin.infra.database import unless_there
from xuanpin.products.tables import product_tags
from xuanpin_contracts.evidence import EvidenceKind

Stored = Row[str, str, datetime, str, EvidenceKind]
"""A record's body, origin, time, scope and kind."""

_IDS = select(records.c.key, records.c.id).where(records.c.key.in_(bindparam("keys", expanding=True)))


def add(connection: Connection, rows: Sequence[Mapping[str, Any]]) -> dict[str, int]:
    """Stores the rows whose key is new, and gives the id of every key."""
    if rows:
        connection.execute(unless_there(connection, records), rows)
    return ids_of(connection, [row["key"] for row in rows])


def ids_of(connection: Connection, keys: Collection[str]) -> dict[str, int]:
    return dict(connection.execute(_IDS, {"keys": list(keys)}).all()) if keys else {}


def tag(connection: Connection, kind: EvidenceKind, pairs: Iterable[tuple[str, int]]) -> None:
    if rows := [{"tag": name, "kind": kind, "record_id": record_id} for name, record_id in sorted(set(pairs))]:
        connection.execute(unless_there(connection, record_tags), rows)


def hold(connection: Connection, import_id: int, record_ids: Iterable[int]) -> None:
    rows = [{"import_id": import_id, "record_id": record_id} for record_id in sorted(record_ids)]
    connection.execute(unless_there(connection, holdings), rows)


def discard_some(connection: Connection, import_id: int) -> bool:
    """Deletes a batch of an import, with the records that no other holds. False once the import itself is gone."""
    its = holdings.c.import_id == import_id
    ids = list(connection.scalars(select(holdings.c.record_id).where(its).limit(BATCH)))
    connection.execute(delete(holdings).where(its, holdings.c.record_id.in_(ids)))
    connection.execute(
        delete(records).where(records.c.id.in_(ids), ~exists().where(holdings.c.record_id == records.c.id))
    )
    if len(ids) < BATCH:
        connection.execute(delete(imports).where(imports.c.id == import_id))
    return len(ids) == BATCH


def first_held(connection: Connection, import_id: int, limit: int) -> list[str]:
    """Their JSON."""
    held = select(records.c.body).join_from(holdings, records).where(holdings.c.import_id == import_id)
    return list(connection.scalars(held.order_by(holdings.c.record_id).limit(limit)))


def is_live(record_id: ColumnElement[int]) -> ColumnElement[bool]:
    held, came = holdings.alias(), imports.alias()
    return exists().where(held.c.record_id == record_id, came.c.id == held.c.import_id, came.c.state == "live")


def origin_of(record_id: ColumnElement[int]) -> ScalarSelect[str]:
    """The name of the first file that brought the record and is still there."""
    held, came = holdings.alias(), imports.alias()
    names = select(files.c.name).select_from(held.join(came).join(files))
    return (
        names.where(held.c.record_id == record_id, came.c.state == "live")
        .order_by(held.c.import_id)
        .limit(1)
        .scalar_subquery()
    )


def reached(kinds: Sequence[EvidenceKind], *whose: ColumnElement[bool]) -> CompoundSelect[str, int, str]:
    """Product, record and scope, wherever a record's own tag or its file's is one of these tags of products."""
    wanted = [literal_column(f"'{kind}'", Text) for kind in kinds]
    by_content = (
        select(product_tags.c.product_id, record_tags.c.record_id, product_tags.c.scope)
        .join_from(product_tags, record_tags, product_tags.c.tag == record_tags.c.tag)
        .where(*whose, record_tags.c.kind.in_(wanted), is_live(record_tags.c.record_id))
    )
    by_owner = (
        select(product_tags.c.product_id, holdings.c.record_id, product_tags.c.scope)
        .join_from(product_tags, file_tags, product_tags.c.tag == file_tags.c.tag)
        .join(imports, imports.c.file_id == file_tags.c.file_id)
        .join(holdings, holdings.c.import_id == imports.c.id)
        .where(*whose, imports.c.kind.in_(wanted), LIVE)
    )
    return union_all(by_content, by_owner)


_STORED = select(records.c.body, origin_of(records.c.id).label("origin"), records.c.observed_at).order_by(
    records.c.observed_at, records.c.id
)


def _of_product(*kinds: EvidenceKind) -> Select[str, str, datetime, str, EvidenceKind]:
    found = reached(kinds, product_tags.c.product_id == bindparam("product_id")).subquery()
    # "product" sorts after "group", so a record that reaches a product both ways is its own.
    serving = select(found.c.record_id, func.max(found.c.scope).label("scope")).group_by(found.c.record_id).subquery()
    query = _STORED.add_columns(serving.c.scope, records.c.kind)
    return query.join_from(serving, records, records.c.id == serving.c.record_id)


# One statement for all: PostgreSQL would plan that for a single kind anew each time, which costs more than the rows.
_OF_PRODUCT = _of_product("listings", "trends", "regions", "offers", "quotes")


def of_product(connection: Connection, product_id: str) -> Sequence[Stored]:
    """Its own records and those of its kind, oldest first. Notes and statements are read apart."""
    return connection.execute(_OF_PRODUCT, {"product_id": product_id}).all()


def of_kind(connection: Connection, kind: EvidenceKind) -> Sequence[Row[str, str, datetime]]:
    """The body, origin and time of every record of a kind, whoever's it is. Oldest first."""
    held = select(holdings.c.record_id).join(imports).where(imports.c.kind == kind, LIVE)
    return connection.execute(_STORED.where(records.c.id.in_(held))).all()
