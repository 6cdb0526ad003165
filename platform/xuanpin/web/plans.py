"""The purchase plan. A draft lives in its address, so it can be sent to a colleague, and Back undoes a change."""

from starlette.responses import Response

from xuanpin.infra.paging import page_of
from xuanpin.plans import service
from xuanpin.plans.requests import USUAL_SHARE, PlanRequest
from xuanpin.render.plan import purchase_workbook, totals
from xuanpin.web.routing import Pages
from xuanpin.web.visit import Visit, attachment, redirect, url
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.plan import Plan

PIN, STRIKE = "pin.", "strike."
"""Before a product's id, in the name of a parameter. A pin's value is its units, or `*` for the quantity at hand."""

pages = Pages()


@pages.get("/plan")
def plan_page(visit: Visit) -> Response:
    plan = None
    with visit.refusable():
        plan = service.draft_plan(visit.ctx, _request(visit)) if visit.query("budget") else None
    return _show(visit, plan)


@pages.post("/plan", back=plan_page)
def order(visit: Visit) -> Response:
    plan = service.order_plan(visit.ctx, _request(visit), visit.typed("digest"))
    return redirect(url(f"/plans/{plan.id}", done="plan_ordered"))


@pages.get("/plans/{plan_id:int}")
def ordered_page(visit: Visit, plan_id: int) -> Response:
    return _show(visit, service.get_plan(visit.ctx, plan_id))


@pages.post("/plans/{plan_id:int}")
def cancel(visit: Visit, plan_id: int) -> Response:
    service.cancel_plan(visit.ctx, plan_id)
    return redirect(url("/plan", done="plan_cancelled", cancelled=plan_id))


@pages.post("/plans/{plan_id:int}/restore")
def restore(visit: Visit, plan_id: int) -> Response:
    service.restore_plan(visit.ctx, plan_id)
    return redirect(url(f"/plans/{plan_id}", done="plan_ordered"))


@pages.get("/downloads/purchase.xlsx")
def download(visit: Visit) -> Response:
    ctx, plan_id = visit.ctx, visit.number("plan")
    plan = service.get_plan(ctx, plan_id) if plan_id else service.draft_plan(ctx, _request(visit))
    if visit.query("digest") not in ("", plan.digest):
        raise BadInput("plan.changed")
    return attachment("purchase.xlsx", purchase_workbook(plan, visit.words))


def _marked(visit: Visit, prefix: str) -> dict[str, str]:
    names = (name for name in visit.request.query_params if name.startswith(prefix))
    return {name.removeprefix(prefix): visit.query(name) for name in names if visit.query(name)}


def _request(visit: Visit) -> PlanRequest:
    return PlanRequest(
        budget=visit.query("budget"),
        max_share=visit.query("max_share"),
        max_loss=visit.query("max_loss"),
        pin=[f"{product_id}={units.strip('*')}" for product_id, units in _marked(visit, PIN).items()],
        strike=list(_marked(visit, STRIKE)),
    )


def _show(visit: Visit, plan: Plan | None) -> Response:
    return visit.show(
        "plan",
        plan=plan,
        totals=plan and totals(plan, visit.words).facts,
        left_out=page_of(plan.left_out if plan else (), visit.number("page")),
        pins=_marked(visit, PIN),
        strikes=_marked(visit, STRIKE),
        usual_share=USUAL_SHARE,
        ordered=service.ordered_plans(visit.ctx),
    )
