"""Who changed what, and when. An entry is written in the transaction that makes its changes."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from pydantic_core import from_json, to_json
from sqlalchemy import Connection, Row, func, insert, select, update

from xuanpin.infra.actor import actor
from xuanpin.infra.batches import batches
from xuanpin.products.tables import changes, history
from xuanpin_contracts.errors import NotFound

Action = Literal[
    "add", "edit", "label", "dismiss", "import", "move", "remove", "map", "commission", "order", "cancel", "undo"
]
Subject = Literal["product", "label", "hazard", "file", "import", "layout", "sku", "commission", "plan"]
OF_PLANS: tuple[Action, ...] = ("order", "cancel")
"""These are taken back on the plan, by cancelling or restoring it."""
_LAST_ENTRY = select(func.max(history.c.id))


class Change(NamedTuple):
    """The fields of one thing that changed. A product with none is one that the entry only concerns."""

    subject: Subject
    name: str
    before: dict[str, Any]
    after: dict[str, Any]


@dataclass(frozen=True)
class Entry:
    id: int
    at: datetime
    actor: str
    action: Action
    about: str | None
    import_id: int | None
    undoes: int | None
    undone: bool


def record(
    connection: Connection,
    action: Action,
    made: Sequence[Change],
    *,
    concerns: Iterable[str] = (),
    about: str | None = None,
    import_id: int | None = None,
    undoes: Entry | None = None,
) -> int | None:
    """The new entry's id, if anything changed. It shows in the history of each product that it `concerns`."""
    if not made:
        return None
    values = {"at": datetime.now(UTC), "actor": actor(), "action": action, "about": about, "import_id": import_id}
    added = insert(history).values(**values, undoes=undoes and undoes.id).returning(history.c.id)
    entry_id = int(connection.execute(added).scalar_one())
    others = set(concerns) - {change.name for change in made if change.subject == "product"}
    rows = [
        {"entry_id": entry_id, "subject": subject, "name": name, "body": to_json([before, after]).decode()}
        for subject, name, before, after in (*made, *(Change("product", name, {}, {}) for name in sorted(others)))
    ]
    connection.execute(insert(changes), rows)
    while undoes:  # Undoing an undo restores what that had undone.
        connection.execute(update(history).where(history.c.id == undoes.id).values(undone=~history.c.undone))
        undoes = get(connection, undoes.undoes) if undoes.undoes else None
    return entry_id


def get(connection: Connection, entry_id: int) -> Entry:
    if 0 < entry_id < 2**63 and (row := connection.execute(select(history).where(history.c.id == entry_id)).first()):
        return Entry(*row)
    raise NotFound("history.no_entry", id=entry_id)


def newest(connection: Connection, product_id: str | None, before: int | None, limit: int) -> list[Entry]:
    query = select(history).order_by(history.c.id.desc()).limit(limit)
    if product_id is not None:
        query = query.join(changes).where(changes.c.subject == "product", changes.c.name == product_id)
    return [Entry(*row) for row in connection.execute(query.where(history.c.id < before) if before else query)]


def changes_of(
    connection: Connection, entry_id: int, product_id: str | None = None, limit: int | None = None
) -> list[Change]:
    """With a `product_id`, the other products are left out."""
    query = select(changes).where(changes.c.entry_id == entry_id).order_by(changes.c.subject, changes.c.name)
    if product_id is not None:
        query = query.where((changes.c.subject != "product") | (changes.c.name == product_id))
    return [_change(row) for row in connection.execute(query.limit(limit))]


def count_products(connection: Connection, entry_id: int) -> int:
    count = select(func.count()).where(changes.c.entry_id == entry_id, changes.c.subject == "product")
    return connection.execute(count).scalar_one()


def last_entry(connection: Connection) -> int | None:
    last: int | None = connection.scalar(_LAST_ENTRY)
    return last


def first_import(connection: Connection) -> int | None:
    """Earlier imports were stored by a release that kept no history."""
    first: int | None = connection.scalar(select(func.min(history.c.import_id)))
    return first


def of_products(connection: Connection, product_ids: Collection[str]) -> Iterator[tuple[Entry, Change]]:
    """Each product's own changes, oldest first."""
    query = select(history, changes.c.subject, changes.c.name, changes.c.body).join(changes).order_by(history.c.id)
    for some in batches(product_ids):
        for row in connection.execute(query.where(changes.c.subject == "product", changes.c.name.in_(some))).all():
            if (change := _change(row)).after:
                yield Entry(*row[: len(history.c)]), change


def _change(row: Row[Any]) -> Change:
    return Change(row.subject, row.name, *from_json(row.body))
