"""Taking an entry of the history back. That is an entry too, so it can be undone in turn."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection

from xuanpin.evidence import filing, lists, switching
from xuanpin.evidence.store import dismissals, files, layouts, notes, reach, statements
from xuanpin.evidence.store.files import State
from xuanpin.infra.context import AppContext
from xuanpin.products import history
from xuanpin.products import store as products
from xuanpin.products.commissions import commission_of, put_commission
from xuanpin.products.history import Change, Entry
from xuanpin.results import service as results
from xuanpin.results.store import mapped_to
from xuanpin_contracts.errors import BadInput


class Undone(NamedTuple):
    entry_id: int
    products: set[str]


def take_back(ctx: AppContext, entry_id: int) -> Undone:
    """What was changed again since stays as it is, so nobody's later work is lost."""
    with ctx.database.read() as connection:
        entry, changes = history.get(connection, entry_id), history.changes_of(connection, entry_id)
        if entry.action in history.OF_PLANS:
            raise BadInput("history.of_a_plan", id=entry.about)
        imports = [one for one in changes if one.subject == "import"]
        served = set(reach.of_imports(connection, [int(one.name) for one in imports]))

    def merge(connection: Connection, states: switching.States) -> lists.Merged:
        return lists.take_out(connection, states) if entry.action == "import" else _as_before(connection, changes)

    with switching.prepared(ctx, partial(_earlier_states, changes=imports), merge) as (connection, switch):
        if history.get(connection, entry_id).undone:
            raise BadInput("history.undone_already", id=entry_id)
        if imports and not switch.states:
            raise BadInput("history.changed_since", id=entry_id)
        products.mark_outdated(connection, served)
        made = switch.make(connection)
        served |= statements.served(connection, switch.states)
        made += _restore(connection, entry, changes, served)
        served |= {one.name for one in made if one.subject == "product"}
        if not (undo := history.record(connection, "undo", made, concerns=served, about=entry.about, undoes=entry)):
            raise BadInput("history.changed_since", id=entry_id)
    return Undone(undo, served)


def _earlier_states(connection: Connection, changes: Sequence[Change]) -> dict[int, State]:
    if not changes:
        return {}
    now = files.states_beside(connection, int(changes[0].name))
    wanted: dict[int, State] = {int(one.name): one.before["state"] for one in changes}
    after = {int(one.name): one.after["state"] for one in changes}
    later = [state for one, state in now.items() if one > max(wanted) and state != "removed"]
    if all(now.get(one) == after[one] for one in after) and not (later and "live" in wanted.values()):
        return wanted
    # The file has come again since. What was added can still be taken out, but no older form may return.
    return {one: state for one, state in wanted.items() if state == "removed" and now.get(one, state) != state}


def _restore(connection: Connection, entry: Entry, changes: Sequence[Change], served: set[str]) -> list[Change]:
    """All but the imports and the products. Those whom it concerns are added to `served`."""
    made: list[Change] = []
    for subject, name, before, after in changes:
        if subject == "label" and notes.ruling(connection, name) == after["label"]:
            made += notes.rule(connection, name, before["label"])
            products.mark_outdated(connection, concerned := reach.of_notes(connection, [name]))
            served.update(concerned)
        elif subject == "hazard":
            made += dismissals.put(connection, name, after["kind"], after["notes"], dismissed=before["dismissed"])
            products.mark_outdated(connection, [name])
            served.add(name)
        elif subject == "file" and files.owner_tags(connection, int(name)) == after["owner"]:
            if entry.action == "import" and not before["owner"] and files.live_imports(connection, int(name)):
                continue  # The owner came with the first import, and the later ones still need it.
            moved, owners = filing.set_owner(connection, int(name), before["owner"])
            made += moved
            served |= owners
        elif subject == "sku" and mapped_to(connection, name) == after["product"]:
            moved, owners = results.set_owner(connection, name, before["product"])
            made += moved
            served |= owners
        elif subject == "layout" and layouts.fields_of(connection, name) == after["fields"]:
            made += layouts.put(connection, name, before["fields"])
        elif subject == "commission" and commission_of(connection, name) == after["rate"]:
            made += put_commission(connection, name, before["rate"])
    return made


def _as_before(connection: Connection, changes: Sequence[Change]) -> lists.Merged:
    edits = [one for one in changes if one.subject == "product" and one.after]
    stored, wanted = products.find_all(connection, [one.name for one in edits]), {}
    for _, name, before, after in edits:
        now, was, became = stored[name].fields, *(products.from_history(name, one) for one in (before, after))
        wanted[name] = {field: was[field] for field in became if now[field] == became[field]}
    return lists.Merged(wanted)
