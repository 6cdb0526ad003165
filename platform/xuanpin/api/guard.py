"""What every request passes before a route sees it: the key, then the size limit."""

import hmac
from urllib.parse import unquote

from starlette.convertors import StringConvertor, register_url_convertor
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from xuanpin.api.problems import Refusal, problem_response
from xuanpin_pipelines.files.options import MAX_FILE_BYTES

MEGABYTE = 2**20
MAX_BODY_BYTES = 10 * MEGABYTE
FORM_FRAMING_BYTES = MEGABYTE // 2


class Guard:
    """The pages sign their readers in themselves, and only share the size limit."""

    def __init__(self, app: ASGIApp, key: str) -> None:
        self.app = app
        self._key = key.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        if scope["path"].startswith("/v1/") or scope["path"] in ("/v1", "/metrics", "/openapi.json"):
            if not self._has_key(headers):
                refusal = HTTPException(401, headers={"WWW-Authenticate": "Bearer"})
                return await problem_response(HTTPConnection(scope), refusal)(scope, receive, send)
            scope = {**scope, "path": _with_slashes_kept(scope["raw_path"])}
        return await self.app(scope, _limited(receive, headers), send)

    def _has_key(self, headers: Headers) -> bool:
        scheme, _, key = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(key.strip().encode(), self._key)


def _limited(receive: Receive, headers: Headers) -> Receive:
    """A body that declares too great a length is refused unread, and any other as soon as it passes the limit."""
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        is_upload = headers.get("content-type", "").lower().startswith("multipart/form-data")
        limit = MAX_FILE_BYTES + FORM_FRAMING_BYTES if is_upload else MAX_BODY_BYTES
        if int(headers.get("content-length", 0)) <= limit:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
        raise Refusal(413, "http.too_large", limit=limit // MEGABYTE)

    return receive_within_limit


def _with_slashes_kept(raw_path: bytes) -> str:
    """The server decodes `%2F` before routing, which would cut an id in two. `{id:encoded}` decodes it afterwards."""
    return "/".join(unquote(part).replace("%", "%25").replace("/", "%2F") for part in raw_path.split(b"/"))


class _Encoded(StringConvertor):
    def convert(self, value: str) -> str:
        return unquote(value)


register_url_convertor("encoded", _Encoded())
