"""The seller's own changes, each with the reports that follow from it."""

from collections.abc import Collection, Mapping

from xuanpin.crises.detection import detect
from xuanpin.evidence import filing, lists
from xuanpin.evidence.delivery import Owner
from xuanpin.evidence.labels import overrule_label
from xuanpin.evidence.past import Item, history_item
from xuanpin.evidence.undoing import take_back
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.products import history
from xuanpin.products import store as products
from xuanpin.reports import store as reports
from xuanpin.reports.update import current_report, publish_stop, update_report
from xuanpin.results import service as results
from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import BadInput, Stale
from xuanpin_contracts.evidence import Label
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.report import Report
from xuanpin_pipelines.files.readers.candidates import candidate_cells, edit_candidate

WHILE_YOU_WAIT = 20
"""The reports that a request makes itself. The worker makes the rest."""


def edit_product(
    ctx: AppContext, product_id: str, cells: Mapping[str, str], shown: Mapping[str, str] | None = None
) -> Report:
    return change_product(ctx, product_id, cells, shown) or current_report(ctx, product_id)


def change_product(
    ctx: AppContext,
    product_id: str,
    cells: Mapping[str, str] = {},
    shown: Mapping[str, str] | None = None,
    *,
    watched: bool | None = None,
    archived: bool | None = None,
) -> Report | None:
    """`cells` are typed as in the candidates sheet; a blank one clears its figure. Without any, no report is made.

    `shown` is those cells as the editor saw them. If someone else has changed one of the same cells since, nothing is
    stored, and the error gives both values.
    """
    if cells:
        ctx.terms()  # A mistake in a rate card is told before anything changes.
    flags: dict[str, object] = {} if watched is None else {"watched": watched}
    if archived is not None:
        flags["standing"] = "archived" if archived else "active"
    with ctx.database.write() as connection:
        take_turns(connection, "evidence")
        stored = products.get(connection, product_id, lock=True).sheet
        edited = edit_candidate(stored, cells)
        if edited.product_id != product_id:
            raise BadInput("error.id_is_fixed")
        _refuse_clashes(stored, edited, shown or {})
        history.record(connection, "edit", lists.revise(connection, {product_id: dict(edited) | flags}))
    return current_report(ctx, product_id) if cells else None


def _refuse_clashes(stored: Candidate, edited: Candidate, shown: Mapping[str, str]) -> None:
    now, typed = candidate_cells(stored), candidate_cells(edited)
    seen = candidate_cells(edit_candidate(stored, shown)) if shown else now
    if clashes := [
        remark("history.edit_clash", column=column, stored=now[column] or None, typed=typed[column] or None)
        for column in now
        # A form may give a list's items in another order.
        if now[column] != typed[column] and set(now[column].split("; ")) != set(seen[column].split("; "))
    ]:
        raise Stale("error.several", causes=clashes)


def correct_label(ctx: AppContext, product_id: str, note_id: str, label: Label) -> Report:
    ctx.terms()
    overrule_label(ctx, product_id, note_id, label)
    return current_report(ctx, product_id)


def move_file(ctx: AppContext, file_id: int, owner: Owner, most: int | None = WHILE_YOU_WAIT) -> list[str]:
    """Gives the products that it concerned."""
    ctx.terms()
    return _follow(ctx, filing.give_file(ctx, file_id, owner), most)


def remove_file(ctx: AppContext, file_id: int, most: int | None = WHILE_YOU_WAIT) -> list[str]:
    """Gives the products that it concerned."""
    ctx.terms()
    return _follow(ctx, filing.remove_file(ctx, file_id), most)


def map_sku(ctx: AppContext, sku: str, product_id: str | None) -> None:
    """With None, the SKU is taken back."""
    _follow(ctx, results.map_sku(ctx, sku, product_id), WHILE_YOU_WAIT)


def undo(ctx: AppContext, entry_id: int, most: int | None = WHILE_YOU_WAIT) -> Item:
    """Gives the entry that records the undoing."""
    ctx.terms()
    undone = take_back(ctx, entry_id)
    _follow(ctx, undone.products, most)
    return history_item(ctx, undone.entry_id)


def _follow(ctx: AppContext, product_ids: Collection[str], most: int | None) -> list[str]:
    """A first report is made only when it is asked for, or for a crisis."""
    detect(ctx, product_ids)
    with ctx.database.read() as connection:
        outdated = [one for one in reports.outdated(connection) if one.product_id in product_ids and not one.archived]
    due = [one for one in sorted(outdated, key=lambda one: not one.in_crisis) if one.reported or one.in_crisis]
    for product in due:
        if product.in_crisis:
            publish_stop(ctx, product.product_id)
    for product in due[:most]:
        update_report(ctx, product.product_id)
    return sorted(product_ids)
