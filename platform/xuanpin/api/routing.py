"""What the routes share: their router, common parameters, pages of a list, and replies."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic, TypeVar

from fastapi import APIRouter, Header, Path, Query, Request, Response
from pydantic import BaseModel, Field

import xuanpin.api.guard  # noqa: F401  It defines `{id:encoded}`.
from xuanpin.api.bodies import StrictRoute
from xuanpin.api.negotiation import context_of, language_of
from xuanpin.infra.idempotency import KEY_HOURS
from xuanpin.render.json import worded_json
from xuanpin.render.names import MEDIA_TYPES
from xuanpin_contracts.errors import BadInput

Item = TypeVar("Item")

PAGE, MAX_PAGE = 50, 200
PRODUCT = "/products/{product_id:encoded}"

ProductId = Annotated[str, Path(description="The ASIN or the sheet's sku, percent-encoded", examples=["CUP-1"])]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE, description="The most items on one page")]
Cursor = Annotated[str, Query(max_length=200, description="The `next` of the page before")]
IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description=f"For {KEY_HOURS} hours the same key and body get the first answer again, and another body 422",
    ),
]


class Page(BaseModel, Generic[Item]):
    items: Sequence[Item]
    next: str | None = Field(description="The `cursor` of the next page; null on the last")


def new_router(tag: str) -> APIRouter:
    return APIRouter(prefix="/v1", tags=[tag], route_class=StrictRoute, strict_content_type=False)


def page_of(found: Sequence[Item], limit: int, cursor_of: Callable[[Item], str]) -> Page[Item]:
    """`found` runs past the limit if there is a further page."""
    return Page(items=found[:limit], next=cursor_of(found[limit - 1]) if len(found) > limit else None)


def page_within(every: Sequence[Item], cursor: str, limit: int, cursor_of: Callable[[Item], str]) -> Page[Item]:
    start = next((n for n, item in enumerate(every, 1) if cursor_of(item) == cursor), None) if cursor else 0
    if start is None:
        raise bad_cursor()
    return page_of(every[start : start + limit + 1], limit, cursor_of)


def bad_cursor() -> BadInput:
    return BadInput("error.bad_cursor")


def reply(request: Request, answer: BaseModel, status: int = 200, location: str | None = None) -> Response:
    """JSON, with its remarks worded for the reader."""
    body = worded_json(answer, language_of(request), context_of(request).settings.timezone)
    return Response(body, status, {"Location": location} if location else None, MEDIA_TYPES["json"])


def download(content: bytes, kind: str, name: str) -> Response:
    suffix = "md" if kind == "markdown" else kind
    headers = {"Content-Disposition": f'attachment; filename="{name}.{suffix}"', "Vary": "Accept, Accept-Language"}
    return Response(content, headers=headers, media_type=MEDIA_TYPES[kind])


def also_as(*formats: str) -> dict[int | str, dict[str, Any]]:
    """For the OpenAPI document: the formats of a reply other than JSON."""
    return {200: {"content": {MEDIA_TYPES[name]: {} for name in formats if name != "json"}}}
