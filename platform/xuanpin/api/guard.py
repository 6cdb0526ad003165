"""What every request passes before a route sees it: the key and what it may do, then the size limit."""

from urllib.parse import unquote

from starlette.convertors import StringConvertor, register_url_convertor
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from xuanpin.api.problems import Refusal, problem_response
from xuanpin.infra.actor import acting_as
from xuanpin.infra.keys import Key, KeyCheck, Need
from xuanpin_contracts.errors import TooManyGuesses, XuanpinError
from xuanpin_pipelines.files.options import MAX_FILE_BYTES

MEGABYTE = 2**20
MAX_BODY_BYTES = 10 * MEGABYTE
FORM_FRAMING_BYTES = MEGABYTE // 2
STORE_NOTHING = ("/v1/crises/dry-run", "/v1/previews")


class Guard:
    """The pages sign their readers in themselves, and only share the size limit."""

    def __init__(self, app: ASGIApp, check_key: KeyCheck) -> None:
        self.app, self._check_key = app, check_key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        receive = _limited(receive, Headers(scope=scope))
        if not (scope["path"].startswith("/v1/") or scope["path"] in ("/v1", "/metrics", "/openapi.json")):
            return await self.app(scope, receive, send)
        request = HTTPConnection({**scope, "path": _with_slashes_kept(scope["raw_path"])})
        try:
            key = self._admit(request)
        except (HTTPException, XuanpinError) as refusal:
            return await problem_response(request, refusal)(scope, receive, send)
        with acting_as(key.name):
            return await self.app(request.scope, receive, send)

    def _admit(self, request: HTTPConnection) -> Key:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        try:
            key = self._check_key(request.client, secret.strip() if scheme.lower() == "bearer" else "")
        except TooManyGuesses as error:
            refusal = Refusal(429, error.remark.code, **error.remark.params)
            refusal.headers = {"Retry-After": str(error.remark.params["seconds"])}
            raise refusal from None
        if not key:
            raise HTTPException(401, headers={"WWW-Authenticate": "Bearer"})
        if not key.grants(need := _need(request.scope["method"], request.scope["path"])):
            raise Refusal(403, f"keys.needs_{need}")
        return key


def _need(method: str, path: str) -> Need:
    if f"{path}/".startswith("/v1/keys/"):
        return "owner"
    return "read" if method in ("GET", "HEAD") or (method == "POST" and path in STORE_NOTHING) else "write"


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
    if b"%" not in raw_path:
        return raw_path.decode(errors="replace")
    return "/".join(unquote(part).replace("%", "%25").replace("/", "%2F") for part in raw_path.split(b"/"))


class _Encoded(StringConvertor):
    def convert(self, value: str) -> str:
        return unquote(value)


register_url_convertor("encoded", _Encoded())
