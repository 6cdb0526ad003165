"""Saving a report by revision, with its crisis and its alert, in one transaction."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from pydantic_core import to_json
from sqlalchemy import Connection

from xuanpin.alerts import outbox
from xuanpin.crises import store as crises
from xuanpin.infra.context import AppContext
from xuanpin.infra.digest import digest
from xuanpin.infra.settings import Settings
from xuanpin.products import store as products
from xuanpin.products.store import Product
from xuanpin.reports import store as reports
from xuanpin.reports import versions
from xuanpin.reports.packing import BULK, Document
from xuanpin.reports.store import Latest
from xuanpin_contracts.crisis import Adjustment, Crisis
from xuanpin_contracts.report import Report
from xuanpin_pipelines.report.changes import what_changed
from xuanpin_pipelines.stages import Stages

_NOT_FINDINGS_OR_BULK: dict[str, Any] = {
    **dict.fromkeys(BULK, True),
    **dict.fromkeys(("version", "outdated", "created_at", "kind", "changes", "usage", "warnings"), True),
    "reassessment": {"usage"},
}


class Snapshot(NamedTuple):
    """All that one report is computed from."""

    product: Product
    crisis: Crisis | None
    stages: Stages


@dataclass(frozen=True)
class Saved:
    version: int
    is_new: bool
    flipped: bool = False
    """The verdict differs from that of the version before."""


def save(
    ctx: AppContext,
    basis: Snapshot,
    report: Report,
    adjustment: Adjustment | None,
    inputs: str | None = None,
    due_at: datetime | None = None,
) -> Saved | None:
    """None if its crisis has closed meanwhile. Without `inputs` it is a stop, and the full report is still to come.

    Facts that came in meanwhile do not hold it back: they leave it outdated.
    """
    product_id, revision, document = report.product_id, basis.product.revision, Document.bulk_of(report)
    content = _content_digest(report, document)
    with ctx.database.write() as connection:
        product = products.get(connection, product_id, lock=True)
        latest = reports.latest(connection, product_id)
        crisis = basis.crisis and crises.find(connection, basis.crisis.id)
        if crisis and (crisis.closed_at or (inputs is None and crisis.stops_sales)):
            return None
        if latest and inputs and latest.revision > revision:
            return Saved(latest.version, is_new=False)
        if basis.crisis and adjustment:
            crises.record_adjustment(connection, basis.crisis, adjustment)
        if inputs:
            products.mark_current(connection, {product_id: revision})
            if not latest and product.revision != revision:  # The worker clears the mark of one with no report.
                products.mark_outdated(connection, [product_id])
            if due_at != product.due_at:
                products.set_due(connection, product_id, due_at)
        else:
            products.mark_outdated(connection, [product_id])
            revision = product.revision + 1  # So no report that was begun before the stop can replace it.
        if latest and latest.content_digest == content:
            reports.confirm(connection, product_id, Latest(latest.version, content, inputs or "", revision))
            return Saved(latest.version, is_new=False)
        state = Latest(latest.version + 1 if latest else 1, content, inputs or "", revision)
        return _add(connection, ctx.settings, report, document, state)


def _add(connection: Connection, settings: Settings, report: Report, document: Document, state: Latest) -> Saved:
    previous = _previous(connection, report, document, state.version - 1)
    ended = previous and previous.reassessment and not report.reassessment and previous.reassessment.crisis_id
    recovered = ended and (crisis := crises.find(connection, ended)) and crisis.status != "withdrawn"
    report = report.model_copy(update={"version": state.version, "kind": "recovery" if recovered else report.kind})
    if previous:
        # The negotiated version follows its stop at once, so it tells of the same change.
        follows_its_stop = previous.reassessment and not previous.reassessment.transcript and report.reassessment
        changes = what_changed(previous, report)
        report = report.model_copy(update={"changes": (*previous.changes, *changes) if follows_its_stop else changes})
    reports.add(connection, report, document.with_head_of(report), state)
    outbox.on_new_version(connection, settings, previous, report)
    return Saved(state.version, is_new=True, flipped=bool(previous and previous.verdict != report.verdict))


def _previous(connection: Connection, report: Report, document: Document, version: int) -> Report | None:
    """Six days in seven its trends are today's, which are parsed already."""
    stored = versions.find(connection, report.product_id, version)
    if stored and stored.trends == document.trends:
        return stored.report(trends=False).model_copy(update={"trends": report.trends})
    return stored.report() if stored else None


def _content_digest(report: Report, document: Document) -> str:
    """That a source or the model is failing is a finding. That it timed out today and refused yesterday is not."""
    warnings = {
        to_json([each.code, each.params | {"cause": None} if each.code.startswith("live.") else each.params])
        for each in report.warnings
    }
    return digest(
        report.model_dump_json(exclude=_NOT_FINDINGS_OR_BULK), document.markets, document.trends, *sorted(warnings)
    )
