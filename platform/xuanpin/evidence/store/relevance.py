"""Which notes a model has read for a product, and which of them it found to be about something else."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, select

from xuanpin.evidence.store import records
from xuanpin.evidence.tables import record_tags, relevance
from xuanpin.evidence.tables import records as record_rows
from xuanpin.infra.database import upsert
from xuanpin.products.tables import product_tags, products


def open_to_reading(connection: Connection, product_id: str, keys: Collection[str]) -> set[str]:
    """Those not yet read for the product. The notes of a product in a crisis are left out: its grade rests on them."""
    read = select(relevance.c.record_id).where(relevance.c.product_id == product_id)
    in_a_crisis = (
        select(record_tags.c.record_id)
        .join(product_tags, product_tags.c.tag == record_tags.c.tag)
        .join(products, products.c.id == product_tags.c.product_id)
        .where(record_tags.c.record_id == record_rows.c.id, product_tags.c.scope == "product")
        .where(products.c.in_crisis)
    )
    query = select(record_rows.c.key).where(
        record_rows.c.key.in_(keys), record_rows.c.id.not_in(read), ~in_a_crisis.exists()
    )
    return set(connection.scalars(query))


def add(connection: Connection, product_id: str, off_topic: Mapping[str, bool]) -> None:
    """`off_topic` is by the notes' keys."""
    ids = records.ids_of(connection, off_topic)
    if rows := [{"product_id": product_id, "record_id": ids[key], "off_topic": off_topic[key]} for key in ids]:
        connection.execute(upsert(connection, relevance).on_conflict_do_nothing(), rows)
