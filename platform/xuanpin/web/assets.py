"""The stylesheet, script and icon. Their addresses change with their content, so a browser may keep them."""

from functools import cache
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import Response

from xuanpin.infra.digest import digest
from xuanpin.render.html import stylesheet

MEDIA_TYPES = {"pages.css": "text/css", "pages.js": "text/javascript", "icon.svg": "image/svg+xml"}


@cache
def _content(name: str) -> str:
    own = (files(__package__) / "static" / name).read_text(encoding="utf-8")
    return stylesheet() + own if name == "pages.css" else own


@cache
def asset_url(name: str) -> str:
    return f"/static/{name}?v={digest(_content(name))[:10]}"


def serve_asset(request: Request) -> Response:
    name = request.url.path.rpartition("/")[2]
    headers = {"Cache-Control": "max-age=31536000, immutable", "X-Content-Type-Options": "nosniff"}
    return Response(_content(name), media_type=MEDIA_TYPES[name], headers=headers)
