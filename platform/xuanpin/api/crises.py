"""Reporting, reading and resolving crises."""

from typing import Annotated

from fastapi import Body, Request, Response

from xuanpin.api.negotiation import context_of
from xuanpin.api.routing import PAGE, Cursor, IdempotencyKey, Limit, Page, new_router, reply
from xuanpin.crises import service as crises
from xuanpin.crises.requests import HeardCrisis, NewCrisis, report_crisis_once
from xuanpin_contracts.crisis import Crisis, CrisisStatus

_EXAMPLES = [
    {"product_id": "CUP-1", "text": "24小时内新增80条负面笔记，其中3位万粉博主，说杯盖漏水"},
    {"product_id": "CUP-1", "negative_notes": 80, "window_hours": 24, "influencers": 3},
]

router = new_router("Crises")


@router.post("/crises", status_code=202, response_model=HeardCrisis)
def report_crisis(
    request: Request, new: Annotated[NewCrisis, Body(examples=_EXAMPLES)], key: IdempotencyKey = None
) -> Response:
    """Opens the product's crisis, or joins the open one. It is `pending` until the revised report is stored."""
    ctx = context_of(request)
    heard = report_crisis_once(ctx, key, new)
    return reply(request, heard, 202, f"/v1/crises/{heard.id}")


@router.get("/crises", response_model=Page[Crisis])
def list_crises(
    request: Request,
    product_id: str | None = None,
    status: CrisisStatus | None = None,
    limit: Limit = PAGE,
    cursor: Cursor = "",
) -> Response:
    """Newest first."""
    page = crises.list_crises(context_of(request), product_id=product_id, status=status, cursor=cursor, limit=limit)
    return reply(request, Page(items=page.items, next=page.next))


@router.get("/crises/{crisis_id}", response_model=Crisis)
def get_crisis(request: Request, crisis_id: str) -> Response:
    """Its events and, once it is negotiated, the adjustment with the transcript."""
    return reply(request, crises.get_crisis(context_of(request), crisis_id))


@router.post("/crises/{crisis_id}/resolve", response_model=Crisis)
def resolve_crisis(request: Request, crisis_id: str) -> Response:
    """Closes it, and queues the recovery report. One that is already closed stays as it is."""
    ctx = context_of(request)
    crisis = crises.resolve_crisis(ctx, crisis_id)
    return reply(request, crisis)
