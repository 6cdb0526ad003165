"""Reading a request strictly: its JSON within the limits and off the event loop, and no parameter misspelt."""

from collections.abc import Callable, Coroutine
from itertools import accumulate
from typing import Any

from fastapi import Request, Response, params
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from pydantic_core import from_json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from xuanpin.api.problems import Refusal
from xuanpin_contracts.errors import BadInput, TooLarge
from xuanpin_pipelines.files.options import MAX_JSON_DEPTH

MOST_FIELDS = 100
_STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
_NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in _STEPS)


class Nesting:
    """Follows the depth of JSON that arrives in pieces."""

    def __init__(self) -> None:
        self._depth = 0
        self._in_string = False
        self._open_escape = b""

    def deepest_in(self, piece: bytes) -> int:
        unescaped = (self._open_escape + piece).replace(b"\\\\", b"").replace(b'\\"', b"")
        self._open_escape = b"\\" if unescaped.endswith(b"\\") else b""
        between_quotes = unescaped.split(b'"')
        brackets = b"".join(between_quotes[self._in_string :: 2]).translate(None, _NOT_BRACKETS)
        self._in_string ^= len(between_quotes) % 2 == 0
        depths = list(accumulate(map(_STEPS.__getitem__, brackets), initial=self._depth))
        self._depth = depths[-1]
        return max(depths)


async def json_text(request: Request) -> str:
    """The body, refused as soon as it is nested too deep."""
    is_json = request.headers.get("content-type", "json").partition(";")[0].strip().lower().endswith("json")
    body, nesting = bytearray(), Nesting()
    try:
        async for piece in request.stream():
            if piece and not is_json:
                raise HTTPException(415)
            if await run_in_threadpool(nesting.deepest_in, piece) > MAX_JSON_DEPTH:
                raise TooLarge("read.deep_json", limit=MAX_JSON_DEPTH)
            body += piece
        return body.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal(400, "http.not_utf8") from None
    except ClientDisconnect:
        raise HTTPException(400) from None


def _parse(text: str) -> Any:
    try:
        document = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(400, "http.not_json", cause=str(error)) from None
    if isinstance(document, dict) and len(document) > MOST_FIELDS:
        raise TooLarge("http.too_many_fields", limit=MOST_FIELDS)
    return document


class _ParsedRequest(Request):
    def __init__(self, request: Request, text: str, document: Any) -> None:
        super().__init__(request.scope, request.receive)
        self._text, self._document = text, document

    async def body(self) -> bytes:
        return self._text.encode()

    async def json(self) -> Any:
        return self._document


class StrictRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        queries = self.dependant.query_params  # Each is one parameter, or a model of several.
        known = {
            name for query in queries for name in getattr(query.field_info.annotation, "model_fields", [query.alias])
        }
        takes_json = self.body_field is not None and not isinstance(self.body_field.field_info, params.Form)

        async def handle_strictly(request: Request) -> Response:
            if unknown := ", ".join(sorted(request.query_params.keys() - known)):
                raise BadInput("http.unknown_parameter", unknown=unknown)
            if takes_json:
                text = await json_text(request)
                request = _ParsedRequest(request, text, await run_in_threadpool(_parse, text) if text else None)
            return await handle(request)

        return handle_strictly
