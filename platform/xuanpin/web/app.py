"""The pages, added to the service's app. They hold no rules: each calls the same services as the CLI and REST."""

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from xuanpin.infra.context import AppContext
from xuanpin.web import (
    crises,
    data,
    history,
    plans,
    product,
    ranking,
    rates,
    results,
    schedules,
    sign_in,
    sourcing,
    status,
)
from xuanpin.web.assets import MEDIA_TYPES, serve_asset
from xuanpin.web.routing import Page
from xuanpin.web.visit import Visit
from xuanpin_contracts.errors import NotFound


def add_pages(app: FastAPI, ctx: AppContext) -> None:
    """As plain Starlette routes, which the OpenAPI document leaves out."""
    app.state.ctx = ctx
    for module in (
        sign_in,
        ranking,
        product,
        sourcing,
        plans,
        results,
        crises,
        data,
        history,
        rates,
        schedules,
        status,
    ):
        app.router.routes += module.pages.routes
    app.router.routes += [Route(f"/static/{name}", serve_asset) for name in MEDIA_TYPES]
    not_found = app.router.default

    async def not_found_as_a_page(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive) if scope["type"] == "http" else None
        if request and "text/html" in request.headers.get("accept", "") and not scope["path"].startswith("/v1"):
            response = await Page(_no_such_page, public=True).answer(request)
            await response(scope, receive, send)
        else:
            await not_found(scope, receive, send)

    app.router.default = not_found_as_a_page


def _no_such_page(visit: Visit) -> Response:
    raise NotFound("web.error.no_page")
