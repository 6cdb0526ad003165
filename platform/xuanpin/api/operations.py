"""Liveness and metrics."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from xuanpin.api.negotiation import context_of
from xuanpin.ops.metrics import metrics_text
from xuanpin_contracts.base import Contract

router = APIRouter(tags=["Operations"])


class Health(Contract):
    status: Literal["ok"]


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz", openapi_extra={"security": []})
async def get_health() -> Health:
    """Whether the server answers. It needs no key, and does not look at the database."""
    return Health(status="ok")


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(request: Request) -> Response:
    """For Prometheus."""
    return Response(metrics_text(context_of(request)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/openapi.json", include_in_schema=False)
def get_openapi(request: Request) -> Response:
    return JSONResponse(request.app.openapi())
