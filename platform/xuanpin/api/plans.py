"""Purchase plans."""

from typing import Annotated, Literal, get_args

from fastapi import Body, Query, Request, Response
from pydantic import Field

from xuanpin.api.negotiation import context_of, format_of, language_of
from xuanpin.api.routing import PAGE, Cursor, Limit, Page, also_as, download, new_router, page_within, reply
from xuanpin.locales.words import Words
from xuanpin.plans import service
from xuanpin.plans.requests import PlanRequest
from xuanpin.render.plan import purchase_workbook
from xuanpin_contracts.plan import Plan

PlanFormat = Literal["json", "xlsx"]
Format = Annotated[PlanFormat | None, Query(description="Wins over `Accept`. XLSX is the purchase workbook")]

router = new_router("Plans")


class OrderRequest(PlanRequest):
    digest: str | None = Field(None, description="That of the draft. A plan that has changed since is refused")


def _about(name: str) -> object:
    field = PlanRequest.model_fields[name]
    return Query(description=field.description, examples=field.examples)


@router.get("/plan", response_model=Plan, responses=also_as("xlsx"))
def draft_plan(
    request: Request,
    budget: Annotated[str, _about("budget")],
    max_share: Annotated[str, _about("max_share")] = "",
    max_loss: Annotated[str, _about("max_loss")] = "",
    pin: Annotated[list[str], _about("pin")] = [],  # noqa: B006
    strike: Annotated[list[str], _about("strike")] = [],  # noqa: B006
    format: Format = None,
) -> Response:
    """What to buy, how many and from whom, for the most expected profit within a budget. It stores nothing."""
    asked = PlanRequest(budget=budget, max_share=max_share, max_loss=max_loss, pin=pin, strike=strike)
    return _answer(request, service.draft_plan(context_of(request), asked), format)


@router.post("/plans", response_model=Plan, status_code=201)
def order_plan(request: Request, order: Annotated[OrderRequest, Body(examples=[{"budget": "4000"}])]) -> Response:
    """Marks a plan as ordered, and keeps its forecast."""
    plan = service.order_plan(context_of(request), order, order.digest)
    return reply(request, plan, 201, f"/v1/plans/{plan.id}")


@router.get("/plans", response_model=Page[Plan])
def list_plans(request: Request, limit: Limit = PAGE, cursor: Cursor = "") -> Response:
    """The plans that were ordered, newest first."""
    return reply(request, page_within(service.ordered_plans(context_of(request)), cursor, limit, lambda p: str(p.id)))


@router.get("/plans/{plan_id}", response_model=Plan, responses=also_as("xlsx"))
def get_plan(request: Request, plan_id: int, format: Format = None) -> Response:
    """A plan as it was ordered."""
    return _answer(request, service.get_plan(context_of(request), plan_id), format)


@router.delete("/plans/{plan_id}", status_code=204)
def cancel_plan(request: Request, plan_id: int) -> None:
    """Takes back the mark, and the forecast with it."""
    service.cancel_plan(context_of(request), plan_id)


@router.post("/plans/{plan_id}/restore", response_model=Plan)
def restore_plan(request: Request, plan_id: int) -> Response:
    """Takes back a cancellation."""
    return reply(request, service.restore_plan(context_of(request), plan_id))


def _answer(request: Request, plan: Plan, asked: PlanFormat | None) -> Response:
    if format_of(request, asked, get_args(PlanFormat)) == "json":
        return reply(request, plan)
    words = Words(language_of(request), context_of(request).settings.timezone)
    return download(purchase_workbook(plan, words), "xlsx", "purchase")
