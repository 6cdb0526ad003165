"""The seller's own changes, each with the reports that follow from it."""

from collections.abc import Collection, Mapping

from xuanpin.crises.detection import detect
from xuanpin.evidence import filing
from xuanpin.evidence.delivery import Owner
from xuanpin.evidence.editing import store_change
from xuanpin.evidence.labels import overrule_label
from xuanpin.evidence.past import Item, history_item
from xuanpin.evidence.undoing import take_back
from xuanpin.infra.context import AppContext
from xuanpin.reports import store as reports
from xuanpin.reports.update import current_report, publish_stop, update_report
from xuanpin.results import service as results
from xuanpin_contracts.evidence import Label
from xuanpin_contracts.report import Report

WHILE_YOU_WAIT = 20
"""The reports that a request makes itself. The worker makes the rest."""


def edit_product(ctx: AppContext, product_id: str, cells: Mapping[str, str], shown: Mapping[str, str] = {}) -> Report:
    return change_product(ctx, product_id, cells, shown) or current_report(ctx, product_id)


def change_product(
    ctx: AppContext, product_id: str, cells: Mapping[str, str], shown: Mapping[str, str], **flags: bool | None
) -> Report | None:
    """Without any cells, no report is made."""
    if cells:
        ctx.terms()  # A mistake in a rate card is told before anything changes.
    store_change(ctx, product_id, cells, shown, **flags)
    return current_report(ctx, product_id) if cells else None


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
