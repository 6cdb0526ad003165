"""The history, as it is read."""

from datetime import datetime
from typing import Any

from pydantic import Field
from sqlalchemy import Connection

from xuanpin.infra.context import AppContext
from xuanpin.products import history, tags
from xuanpin.products import store as products
from xuanpin.products.history import Action, Change, Entry
from xuanpin.products.wording import shown
from xuanpin_contracts.base import Contract, Remark, remark

_CHANGES_READ = 30


class Changed(Contract):
    product_id: str | None
    field: str = Field(
        description="A column of the sheet, `standing`, `watched`, `label`, `hazard`, `owner` or `commission`"
    )
    before: str | None
    after: str | None
    message: Remark


class Item(Contract):
    id: int
    at: datetime
    by: str
    action: Action
    summary: Remark
    undoes: int | None
    undone: bool
    products: int = Field(description="How many it concerned")
    changes: tuple[Changed, ...] = Field(description=f"Those of the first {_CHANGES_READ} products at most")

    @property
    def of_a_plan(self) -> bool:
        return self.action in history.OF_PLANS

    def by_product(self) -> dict[str | None, list[Remark]]:
        grouped: dict[str | None, list[Remark]] = {}
        for change in self.changes:
            grouped.setdefault(change.product_id, []).append(change.message)
        return grouped


def read_history(
    ctx: AppContext, product_id: str | None = None, before: int | None = None, limit: int = 50
) -> list[Item]:
    """Newest first. `before` is an item's id."""
    with ctx.database.read() as connection:
        if product_id is not None:
            products.get(connection, product_id)
        return [_item(connection, entry, product_id) for entry in history.newest(connection, product_id, before, limit)]


def history_item(ctx: AppContext, entry_id: int) -> Item:
    with ctx.database.read() as connection:
        return _item(connection, history.get(connection, entry_id), None)


def _item(connection: Connection, entry: Entry, product_id: str | None) -> Item:
    changes = history.changes_of(connection, entry.id, product_id, _CHANGES_READ)
    return Item(
        id=entry.id,
        at=entry.at,
        by=entry.actor,
        action=entry.action,
        summary=remark(f"history.did.{entry.action}", about=entry.about, id=entry.undoes),
        undoes=entry.undoes,
        undone=entry.undone,
        products=history.count_products(connection, entry.id),
        changes=tuple(one for change in changes for one in _changed(change)),
    )


def _changed(change: Change) -> list[Changed]:
    subject, name, before, after = change

    def one(field: str, was: str | None, now: str | None, code: str = "cell") -> Changed:
        product_id = name if subject == "product" else None
        message = remark(f"history.changed.{code}", column=field, before=was, after=now)
        return Changed(product_id=product_id, field=field, before=was, after=now, message=message)

    if subject == "label":
        return [one("label", before.get("read_as", before["label"]), after["label"], "label")]
    if subject == "hazard":
        was, now = ("dismissed" if side["dismissed"] else "warned" for side in (before, after))
        return [one("hazard", was, now, "state")]
    if subject == "file":
        old, new = (", ".join(owner_names(side["owner"])) or None for side in (before, after))
        return [one("owner", old, new)] if old != new else []
    if subject == "sku":
        return [one("owner", before["product"], after["product"])]
    if subject == "commission":
        old, new = (None if side["rate"] is None else f"{side['rate']:.2%}" for side in (before, after))
        return [one("commission", old, new, "rate")]
    if subject in ("import", "layout", "plan"):
        return []
    before, after = products.from_history(name, before), products.from_history(name, after)
    return [
        one(field, _state(before[field]), _state(after[field]), "state")
        if field in ("standing", "watched")
        else one(field, shown(field, before[field]), shown(field, after[field]))
        for field in products.blank(name).fields
        if field in after
    ]


def _state(value: Any) -> str:
    return {True: "watched", False: "unwatched"}.get(value, str(value))


def owner_names(owner: list[str]) -> list[str]:
    """The products and groups among a file's tags. The folder that it lay in is one only by chance."""
    return [tags.name_in(tag) for tag in owner if not tag.startswith(tags.folder(""))]
