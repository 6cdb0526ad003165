"""The REST application."""

from functools import cache, partial

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException

from xuanpin.api import (
    alerts,
    crises,
    evidence,
    history,
    keys,
    operations,
    plans,
    products,
    profit,
    reports,
    results,
    runs,
    sourcing,
)
from xuanpin.api.document import openapi_document
from xuanpin.api.guard import Guard
from xuanpin.api.problems import problem_response
from xuanpin.infra.context import AppContext
from xuanpin.infra.keys import KeyCheck
from xuanpin.reports.renderings import Renderings
from xuanpin_contracts.errors import XuanpinError

_ROUTERS = [
    module.router
    for module in (
        reports,
        products,
        profit,
        sourcing,
        plans,
        results,
        evidence,
        history,
        runs,
        crises,
        alerts,
        keys,
        operations,
    )
]


def create_api(ctx: AppContext) -> FastAPI:
    app = FastAPI(
        openapi_url=None,  # Which also leaves out the docs pages, whose scripts come from a CDN.
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.ctx, app.state.renderings = ctx, Renderings(ctx)
    app.openapi = cache(partial(openapi_document, app))  # type: ignore[method-assign]
    for kind in (HTTPException, RequestValidationError, XuanpinError, Exception):
        app.add_exception_handler(kind, _as_problem)
    app.state.check_key = KeyCheck(ctx)
    app.add_middleware(Guard, check_key=app.state.check_key)
    for router in _ROUTERS:
        app.include_router(router)
    return app


async def _as_problem(request: Request, error: Exception) -> Response:
    response = problem_response(request, error)
    if response.status_code == 405 and (methods := _methods_of(request.scope["path"])):
        response.headers["Allow"] = ", ".join(sorted(methods))
    return response


def _methods_of(path: str) -> set[str]:
    """Starlette names only those of the first route with this path."""
    routes = (route for router in _ROUTERS for route in router.routes if isinstance(route, APIRoute))
    return {method for route in routes if route.path_regex.match(path) for method in route.methods or ()}
