"""Changing whose a stored file is, and removing it. Each gives the products that it marked outdated."""

from collections.abc import Collection

from sqlalchemy import Connection

from xuanpin.evidence import lists, switching
from xuanpin.evidence.delivery import Owner
from xuanpin.evidence.store import files, reach
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.products import history, tags
from xuanpin.products import store as products
from xuanpin.products.history import Change
from xuanpin_contracts.errors import BadInput, NotFound
from xuanpin_contracts.evidence import EvidenceKind

TYPED = "typed"
"""The format of quotes and rivals that the seller typed in."""


def unknown_owner(connection: Connection, owner: Owner) -> list[BadInput]:
    """A mistyped name would take the file, and no report would show it."""
    faults: list[BadInput] = []
    if owner.product and ((found := products.find(connection, owner.product)) is None or found.absent):
        faults.append(NotFound("error.no_product", product_id=owner.product))
    if owner.group and not reach.of_tags(connection, [tags.group(owner.group)]):
        faults.append(NotFound("history.no_group", group=owner.group))
    return faults


def why_not_movable(kind: EvidenceKind, format: str, records: int) -> str | None:
    """The code of the reason. What was typed stays, or what is typed on that page next would follow it."""
    from xuanpin_pipelines.files.kinds import KINDS  # With every reader, which an edit does not need.

    return "error.typed_not_movable" if format == TYPED else KINDS[kind].why_not_movable(records)


def give_file(ctx: AppContext, file_id: int, owner: Owner, *, as_well: bool = False) -> set[str]:
    """The file becomes this owner's alone or, with `as_well`, keeps those that it has."""
    if bool(owner.product) == bool(owner.group):
        raise BadInput("error.product_or_group")
    with ctx.database.write() as connection:
        take_turns(connection, "evidence")
        file = files.get(connection, file_id)
        if reason := why_not_movable(file.kind, file.format, file.records):
            raise BadInput(reason, name=file.name)
        for fault in unknown_owner(connection, owner):
            raise fault
        kept = files.owner_tags(connection, file_id) if as_well else []
        made, served = set_owner(connection, file_id, {*kept, *owner.tags()})
        history.record(connection, "move", made, concerns=served, about=file.name)
    return served


def set_owner(connection: Connection, file_id: int, owner: Collection[str]) -> tuple[list[Change], set[str]]:
    made = files.set_owner(connection, file_id, owner)
    served = reach.of_tags(connection, [*made[0].before["owner"], *owner]) if made else set()
    products.mark_outdated(connection, served)
    return made, served


def remove_file(ctx: AppContext, file_id: int) -> set[str]:
    """Nothing is deleted, so that the removal can be undone."""
    with ctx.database.read() as connection:
        files.get(connection, file_id)
        served = set(reach.of_imports(connection, looked_at := files.live_imports(connection, file_id)))

    def leaving(connection: Connection) -> switching.States:
        return dict.fromkeys(files.standing_imports(connection, file_id), "removed")

    with switching.prepared(ctx, leaving, lists.take_out) as (connection, switch):
        file = files.get(connection, file_id)
        served |= set(reach.of_imports(connection, set(files.live_imports(connection, file_id)) - set(looked_at)))
        products.mark_outdated(connection, served)
        made = switch.make(connection)
        served |= {change.name for change in made if change.subject == "product"}
        history.record(connection, "remove", made, concerns=served, about=file.name)
    return served
