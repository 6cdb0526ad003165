"""Reporting a crisis, following it and resolving it."""

from starlette.responses import Response

from xuanpin.crises import service as crises
from xuanpin.crises.detection import timeline
from xuanpin.infra.workers import live_workers
from xuanpin.render.answers import quoted
from xuanpin.reports import browse
from xuanpin.reports.service import awaiting_reassessment
from xuanpin.web.product import heading
from xuanpin.web.routing import Pages
from xuanpin.web.timeline import draw_timeline
from xuanpin.web.visit import Visit, redirect
from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.files.values.amounts import parse_ratio
from xuanpin_risk.intake.describing import describe_events

pages = Pages()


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
        live=unsettled,
        workers=len(live_workers(ctx)),
        report=report,
        margin=report.profit.net_profit_margin if report and report.profit and quoted(report.profit) else None,
        heard=list(describe_events(crisis.events)),
        chart=draw_timeline(timeline(ctx, crisis), crisis.opened_at),
    )


@pages.post("/crises/{crisis_id}/resolve")
def resolve(visit: Visit, crisis_id: str) -> Response:
    crisis = crises.resolve_crisis(visit.ctx, crisis_id)
    return redirect(f"/crises/{crisis.id}")


@pages.get("/report-crisis/{product_id:path}")
def report_form(visit: Visit, product_id: str, refused: BadInput | None = None) -> Response:
    return visit.show("report_crisis", refused=refused, **heading(visit, product_id))


@pages.post("/report-crisis/{product_id:path}")
def report(visit: Visit, product_id: str) -> Response:
    try:
        ratio = parse_ratio(visit.typed("negative_ratio")) if visit.typed("negative_ratio") else None
        reported = crises.report_crisis(visit.ctx, product_id, visit.typed("text"), negative_ratio=ratio)
    except BadInput as error:
        return report_form(visit, product_id, error)
    return redirect(f"/crises/{reported.crisis.id}")
