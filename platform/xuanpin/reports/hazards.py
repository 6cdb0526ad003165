"""The seller's word on a hazard that too few have told of to stop sales."""

from datetime import UTC, datetime
from typing import Literal

from xuanpin.crises.service import report_crisis
from xuanpin.evidence.store import dismissals, notes
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.products import history
from xuanpin.products import store as products
from xuanpin.reports.update import current_report, take_snapshot
from xuanpin_contracts.errors import BadInput, NotFound
from xuanpin_contracts.report import Report
from xuanpin_contracts.sentiment import HazardKind

Ruling = Literal["confirm", "dismiss"]


def rule_on_hazard(
    ctx: AppContext, product_id: str, kind: HazardKind, ruling: Ruling, authors_seen: int | None = None
) -> Report:
    """Confirming stops sales. Dismissing strikes the accounts so far, so a later one is a new warning.

    `authors_seen` is the count that the seller had before them: what they have not seen is not dismissed.
    """
    stages = take_snapshot(ctx, product_id, terms=ctx.terms_despite_mistakes()).stages
    told = stages.without_a_crew().hazard_warnings  # A stop waits for no report.
    hazard = next((hazard for hazard in told if hazard.kind == kind), None)
    if hazard is None:
        raise NotFound("hazard_warning.none", product_id=product_id, kind=kind)
    if ruling == "confirm":
        report_crisis(ctx, product_id, hazards=[kind], at=datetime.now(UTC))
    elif authors_seen is not None and hazard.authors > authors_seen:
        raise BadInput("hazard_warning.grown", kind=kind, n=hazard.authors)
    else:
        _dismiss(ctx, product_id, kind)
    return current_report(ctx, product_id)


def _dismiss(ctx: AppContext, product_id: str, kind: HazardKind) -> None:
    with ctx.database.write() as connection:
        take_turns(connection, "evidence")
        keys = [notes.key_of(note) for note in notes.of_product(connection, product_id) if kind in note.hazards]
        made = dismissals.put(connection, product_id, kind, keys, dismissed=True)
        products.mark_outdated(connection, [product_id])
        history.record(connection, "dismiss", made, concerns=[product_id], about=kind)
