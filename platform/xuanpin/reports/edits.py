"""The seller's own changes, each with the report that follows from it."""

from collections.abc import Mapping

from xuanpin.evidence.labels import overrule_label
from xuanpin.evidence.store import notes
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.products import store as products
from xuanpin.reports.update import current_report
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Label
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.report import Report
from xuanpin_pipelines.files.readers.candidates import edit_candidate


def edit_product(ctx: AppContext, product_id: str, cells: Mapping[str, str]) -> Report:
    """`cells` are typed as in the candidates sheet; a blank one clears its figure."""
    ctx.terms()  # A mistake in a rate card is told before anything changes.
    with ctx.database.write() as connection:
        take_turns(connection, "evidence")
        edited = edit_candidate(products.get(connection, product_id, lock=True).sheet, cells)
        if edited.product_id != product_id:
            raise BadInput("error.id_is_fixed")
        notes.learn_keywords(connection, products.put(connection, Candidate(**dict(edited))).keywords)
    return current_report(ctx, product_id)


def correct_label(ctx: AppContext, product_id: str, note_id: str, label: Label) -> Report:
    ctx.terms()
    overrule_label(ctx, product_id, note_id, label)
    return current_report(ctx, product_id)
