"""From evidence to the products that it serves: the way back from `records.reached`."""

from collections.abc import Collection
from functools import cache

from sqlalchemy import Connection, Select, Subquery, bindparam, except_, func, select, union_all

from xuanpin.evidence.store import statements
from xuanpin.evidence.store.files import IS_LATEST
from xuanpin.evidence.store.records import is_live
from xuanpin.evidence.store.statements import IS_STATEMENT
from xuanpin.evidence.tables import LIVE, file_tags, files, holdings, imports, record_tags, records
from xuanpin.infra.batches import batches
from xuanpin.products.tables import product_tags, products

_OF_TAGS = select(product_tags.c.product_id).where(product_tags.c.tag.in_(bindparam("tags", expanding=True)))


def _tags(some: Select[int]) -> Subquery:
    """Each of these records with every tag that leads to it: its own, its files', and those of its note."""
    chosen = some.subquery()
    (record_id,) = chosen.c
    other = records.alias()
    theirs = select(record_id, other.c.id).join_from(chosen, records, records.c.id == record_id)
    kin = union_all(
        select(record_id.label("record_id"), record_id.label("kin")),
        theirs.join(other, other.c.note_key == records.c.note_key).where(other.c.id != record_id, is_live(other.c.id)),
        theirs.join(other, other.c.note_id == records.c.reply_to).where(is_live(other.c.id)),
    ).cte()
    by_content = select(kin.c.record_id, record_tags.c.tag).join_from(
        kin, record_tags, record_tags.c.record_id == kin.c.kin
    )
    by_owner = (
        select(kin.c.record_id, file_tags.c.tag)
        .join_from(kin, holdings, holdings.c.record_id == kin.c.kin)
        .join(imports, imports.c.id == holdings.c.import_id)
        .join(file_tags, file_tags.c.file_id == imports.c.file_id)
        .where(LIVE)
    )
    return union_all(by_content, by_owner).subquery()


def _products(*tags: Select[str]) -> Select[str, bool]:
    query = select(products.c.id, products.c.archived).join_from(product_tags, products)
    return query.where(product_tags.c.tag.in_(union_all(*tags)))


@cache
def _of_imports() -> Select[str, bool]:
    """Building such a statement takes longer than running it."""
    chosen = imports.c.id.in_(bindparam("ids", expanding=True))
    held = _tags(select(holdings.c.record_id).join(imports).where(chosen, ~IS_STATEMENT))
    owners = select(file_tags.c.tag).join(imports, imports.c.file_id == file_tags.c.file_id)
    holds_any = select(holdings.c.record_id).where(holdings.c.import_id == imports.c.id).exists()
    return _products(select(held.c.tag), owners.where(chosen, holds_any))


def of_imports(connection: Connection, import_ids: Collection[int]) -> dict[str, bool]:
    """The products that they serve, or would if they were live, and whether each is archived."""
    found: dict[str, bool] = {}
    for some in batches(import_ids):
        found |= dict(connection.execute(_of_imports(), {"ids": some}).all())
        if sellers := statements.served(connection, some):
            query = select(products.c.id, products.c.archived).where(products.c.id.in_(sellers))
            found |= dict(connection.execute(query).all())
    return found


def of_notes(connection: Connection, note_keys: Collection[str]) -> list[str]:
    held = _tags(select(records.c.id).where(records.c.note_key.in_(note_keys), is_live(records.c.id)))
    return list(connection.scalars(_products(select(held.c.tag)).distinct()))


def of_tags(connection: Connection, tags: Collection[str]) -> set[str]:
    return set(connection.scalars(_OF_TAGS, {"tags": list(tags)}))


def _unmatched(held: Select[int]) -> Subquery:
    tagged = _tags(held)
    matched = select(tagged.c.record_id).where(select(product_tags).where(product_tags.c.tag == tagged.c.tag).exists())
    return except_(held, matched).subquery()


@cache
def _count_unmatched() -> Select[int]:
    held = select(holdings.c.record_id).join(imports).where(imports.c.id == bindparam("id"), ~IS_STATEMENT)
    return select(func.count()).select_from(_unmatched(held))


def count_unmatched(connection: Connection, import_id: int) -> int:
    """The import's records that serve no product. What a statement has of none is in the results."""
    return connection.execute(_count_unmatched(), {"id": import_id}).scalar_one()


def files_with_unmatched(connection: Connection) -> list[int]:
    """Newest first. A search brings much that is nobody's, and nobody is asked to place that."""
    held = select(holdings.c.record_id).select_from(imports.join(files).join(holdings))
    held = held.where(IS_LATEST, ~files.c.automatic, ~IS_STATEMENT)
    query = held.with_only_columns(imports.c.file_id).where(holdings.c.record_id.in_(select(_unmatched(held))))
    return sorted(connection.scalars(query.distinct()), reverse=True)
