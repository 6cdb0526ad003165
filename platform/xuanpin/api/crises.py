"""Reporting, reading, correcting and closing crises."""

from typing import Annotated

from fastapi import Body, Query, Request, Response

from xuanpin.api.negotiation import context_of
from xuanpin.api.routing import PAGE, Cursor, IdempotencyKey, Limit, Page, new_router, reply
from xuanpin.crises import service as crises
from xuanpin.crises.requests import Correction, HeardCrisis, NewCrisis, report_crisis_once
from xuanpin.reports.supposing import foresee
from xuanpin_contracts.base import Contract, Remark
from xuanpin_contracts.crisis import Crisis, CrisisEvent, CrisisStatus
from xuanpin_contracts.report import Report

_EXAMPLES = [
    {"product_id": "CUP-1", "text": "24小时内新增80条负面笔记，其中3位万粉博主，说杯盖漏水"},
    {"product_id": "CUP-1", "negative_notes": 80, "window_hours": 24, "influencers": 3},
]

Revision = Annotated[int | None, Query(description="The crisis's, as you saw it. If it has risen, the answer is 409")]

router = new_router("Crises")


class DryRun(Contract):
    event: CrisisEvent
    understood: Remark
    report: Report


@router.post("/crises", status_code=202, response_model=HeardCrisis)
def report_crisis(
    request: Request, new: Annotated[NewCrisis, Body(examples=_EXAMPLES)], key: IdempotencyKey = None
) -> Response:
    """Opens the product's crisis, or joins the open one. It is `pending` until the revised report is stored."""
    ctx = context_of(request)
    heard = report_crisis_once(ctx, key, new)
    return reply(request, heard, 202, f"/v1/crises/{heard.id}")


@router.post("/crises/dry-run", response_model=DryRun)
def dry_run(request: Request, new: Annotated[NewCrisis, Body(examples=_EXAMPLES)]) -> Response:
    """What would be understood, and the report that would follow. Nothing is stored."""
    ctx = context_of(request)
    event = new.event(ctx)
    reported = crises.record_event(ctx, new.product_id, event, dry_run=True)
    report = foresee(ctx, reported.crisis)
    return reply(request, DryRun(event=event, understood=reported.understood, report=report))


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


@router.post("/crises/{crisis_id}/correct", status_code=202, response_model=HeardCrisis)
def correct_crisis(request: Request, crisis_id: str, correction: Correction) -> Response:
    """Replaces a reported event as a whole, and queues the revised report."""
    ctx = context_of(request)
    event, number, revision = correction.event(ctx), correction.number, correction.revision
    heard = HeardCrisis.of(crises.correct_crisis(ctx, crisis_id, event, number=number, revision=revision))
    return reply(request, heard, 202, f"/v1/crises/{heard.id}")


@router.post("/crises/{crisis_id}/resolve", response_model=Crisis)
def resolve_crisis(request: Request, crisis_id: str, revision: Revision = None) -> Response:
    """Closes it, and queues the recovery report. One that is already closed stays as it is."""
    return reply(request, crises.close_crisis(context_of(request), crisis_id, "resolved", revision))


@router.post("/crises/{crisis_id}/withdraw", response_model=Crisis)
def withdraw_crisis(request: Request, crisis_id: str, revision: Revision = None) -> Response:
    """Takes the whole crisis back, as one that never was. One that is already closed stays as it is."""
    return reply(request, crises.close_crisis(context_of(request), crisis_id, "withdrawn", revision))
