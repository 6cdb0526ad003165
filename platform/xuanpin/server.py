"""REST and the pages as one application. It starts no worker."""

from fastapi import FastAPI

from xuanpin.api.app import create_api
from xuanpin.infra.context import AppContext
from xuanpin.web.app import add_pages


def create_app(ctx: AppContext) -> FastAPI:
    app = create_api(ctx)
    add_pages(app, ctx)
    return app
