"""Reporting a crisis, following it, correcting it and closing it."""

from datetime import UTC, datetime
from typing import Any, Literal, get_args

from starlette.responses import Response

from xuanpin.crises import service as crises
from xuanpin.crises.detection import timeline
from xuanpin.crises.events import TYPED, event_of, understand
from xuanpin.infra.workers import live_workers
from xuanpin.reports import browse
from xuanpin.reports.service import awaiting_reassessment
from xuanpin.reports.supposing import foresee
from xuanpin.web.product import heading
from xuanpin.web.routing import Pages
from xuanpin.web.timeline import draw_timeline
from xuanpin.web.visit import Visit, redirect, whole_number
from xuanpin_contracts.crisis import Crisis, CrisisEvent
from xuanpin_contracts.errors import BadInput, NotFound, Stale
from xuanpin_contracts.sentiment import HazardKind
from xuanpin_risk.intake.describing import describe

pages = Pages()
_CLOSINGS: dict[str, Literal["resolved", "withdrawn"]] = {"resolve": "resolved", "withdraw": "withdrawn"}


@pages.get("/crises")
def crises_page(visit: Visit) -> Response:
    page = crises.list_crises(visit.ctx, cursor=visit.query("cursor") or None)
    listed = [(crisis, browse.named(visit.ctx, crisis.product_id)) for crisis in page.items]
    return visit.show("crises", crises=listed, next=page.next)


@pages.get("/crises/{crisis_id}")
def crisis_page(visit: Visit, crisis_id: str) -> Response:
    ctx = visit.ctx
    crisis = crises.get_crisis(ctx, crisis_id)
    # Asked before the report is read, so that the page never stops refreshing on an old one.
    unsettled = crisis.status == "pending" or crisis.product_id in awaiting_reassessment(ctx)
    report = browse.crisis_report(ctx, crisis)
    return visit.show(
        "crisis",
        crisis=crisis,
        product=browse.named(ctx, crisis.product_id),
        live=unsettled and not visit.refused,
        workers=len(live_workers(ctx)),
        report=report,
        margin=report and report.margin,
        describe=describe,
        chart=draw_timeline(timeline(ctx, crisis), crisis.opened_at),
    )


@pages.get("/crises/{crisis_id}/correct")
def correction_form(visit: Visit, crisis_id: str) -> Response:
    crisis = crises.get_crisis(visit.ctx, crisis_id)
    event = crises.correctable(crisis, visit.number("number"))
    return _form(visit, crisis.product_id, _as_typed(event), correcting=crisis)


@pages.post("/crises/{crisis_id}/correct", back=crisis_page)
def correct(visit: Visit, crisis_id: str) -> Response:
    crisis = crises.get_crisis(visit.ctx, crisis_id)
    return _tell(visit, crisis.product_id, crisis)


@pages.get("/crises/{crisis_id}/{closing}")
def closing_form(visit: Visit, crisis_id: str, closing: str) -> Response:
    """It asks first, and shows all that has been heard."""
    crisis, _ = crises.get_crisis(visit.ctx, crisis_id), _status(closing)
    if crisis.closed_at:
        return redirect(f"/crises/{crisis.id}")
    product = browse.named(visit.ctx, crisis.product_id)
    return visit.show("close_crisis", crisis=crisis, product=product, closing=closing, describe=describe)


@pages.post("/crises/{crisis_id}/{closing}", back=closing_form)
def close(visit: Visit, crisis_id: str, closing: str) -> Response:
    crisis = crises.close_crisis(visit.ctx, crisis_id, _status(closing), _revision(visit))
    return redirect(f"/crises/{crisis.id}")


@pages.get("/report-crisis/{product_id:path}")
def report_form(visit: Visit, product_id: str) -> Response:
    return _form(visit, product_id, {})


@pages.post("/report-crisis/{product_id:path}")
def report(visit: Visit, product_id: str) -> Response:
    return _tell(visit, product_id)


def _tell(visit: Visit, product_id: str, correcting: Crisis | None = None) -> Response:
    """A sentence fills the fields in. Nothing is stored until the seller has seen them and confirms."""
    ctx, step = visit.ctx, visit.typed("step")
    typed: dict[str, Any] = {name: visit.typed(name) for name in ("text", "further", "started_at", *TYPED)}
    typed |= {name: visit.all_typed(name) for name in ("kinds", "hazards")}
    try:
        event = _event(visit, typed) if step else understand(ctx.settings, typed["text"])
        if correcting:
            seen = {"number": visit.number("number"), "revision": _revision(visit)}
            reported = crises.correct_crisis(ctx, correcting.id, event, dry_run=step != "confirm", **seen)
        else:
            reported = crises.record_event(ctx, product_id, event, dry_run=step != "confirm")
    except Stale:
        raise
    except BadInput as error:
        visit.refused = error
        return _form(visit, product_id, typed, correcting=correcting)
    if step == "confirm" and (correcting or not reported.repeated):
        return redirect(f"/crises/{reported.crisis.id}")
    follows = foresee(ctx, reported.crisis)
    return _form(visit, product_id, _as_typed(event), correcting=correcting, reported=reported, follows=follows)


def _form(visit: Visit, product_id: str, typed: dict[str, Any], **shown: Any) -> Response:
    shown = {"correcting": None, "follows": None, "figures": TYPED, "hazards": get_args(HazardKind)} | shown
    return visit.show("report_crisis", typed=typed, **shown, **heading(visit, product_id))


def _event(visit: Visit, typed: dict[str, Any]) -> CrisisEvent:
    figures = {name: read(typed[name]) for name, read in TYPED.items() if typed[name]}
    others = {name: typed[name] for name in ("text", "kinds", "hazards", "further", "started_at") if typed[name]}
    return event_of(**figures, **others, at=datetime.now(UTC) if visit.typed("again") else None)


def _as_typed(event: CrisisEvent) -> dict[str, Any]:
    figures = {name: f"{value:.10g}" for name in TYPED if (value := getattr(event, name)) is not None}
    if event.negative_ratio is not None:
        figures["negative_ratio"] = f"{100 * event.negative_ratio:g}%"
    return event.model_dump(mode="json", exclude_none=True) | figures


def _revision(visit: Visit) -> int:
    """A page that names none saw none."""
    return whole_number(visit.typed("revision") or "0")


def _status(closing: str) -> Literal["resolved", "withdrawn"]:
    if closing not in _CLOSINGS:
        raise NotFound("http_title.404")
    return _CLOSINGS[closing]
