"""Which notes a model has read for a product, and which of them it found to be about something else."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, select

from xuanpin.evidence.store import notes
from xuanpin.evidence.tables import relevance
from xuanpin.infra.database import unless_there
from xuanpin.products.tables import product_tags, products

_IN_A_CRISIS = notes.serving(
    product_tags.c.product_id.in_(select(products.c.id).where(products.c.in_crisis)), product_tags.c.scope == "product"
)


def open_to_reading(connection: Connection, product_id: str, keys: Collection[str]) -> set[str]:
    """Those not yet read for the product. The notes of a product in a crisis are left out: its grade rests on them."""
    read = select(relevance.c.note_key).where(relevance.c.product_id == product_id, relevance.c.note_key.in_(keys))
    in_a_crisis = select(_IN_A_CRISIS.c.note_key).where(_IN_A_CRISIS.c.note_key.in_(keys))
    return set(keys) - set(connection.scalars(read.union(in_a_crisis)))


def add(connection: Connection, product_id: str, off_topic: Mapping[str, bool]) -> None:
    """`off_topic` is by the notes' keys."""
    if rows := [{"product_id": product_id, "note_key": key, "off_topic": off} for key, off in off_topic.items()]:
        connection.execute(unless_there(connection, relevance), rows)
