"""Every error as an RFC 9457 problem, in the reader's language."""

from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import Field
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import Response

from xuanpin.api.negotiation import language_of
from xuanpin.infra.failures import explain, http_status, is_damaged_record
from xuanpin.locales.words import Words
from xuanpin_contracts.base import Contract, Remark, remark
from xuanpin_contracts.errors import XuanpinError

MEDIA_TYPE = "application/problem+json"
MOST_FAULTS = 20


class Fault(Contract):
    detail: str
    pointer: str | None = Field(None, description="Where it is in the body, as a JSON pointer")
    parameter: str | None = Field(None, description="The parameter or header that it is in")


class ProblemDetails(Contract):
    """RFC 9457. Act on `status`; `title` and `detail` are for people."""

    type: str
    title: str
    status: int
    detail: str
    errors: tuple[Fault, ...] | None = None


class Refusal(HTTPException):
    """An error of HTTP itself. FastAPI lets no other kind out while it reads a body."""

    def __init__(self, status: int, code: str, /, **params: object) -> None:
        super().__init__(status, code)
        self.remark = remark(code, **params)


def problem_response(request: HTTPConnection, error: Exception) -> Response:
    words = Words(language_of(request))
    status, detail = _status_and_detail(error)
    faults = None
    if isinstance(error, RequestValidationError):
        faults = tuple(_fault(fault, words) for fault in error.errors()[:MOST_FAULTS])
    problem = ProblemDetails(
        type="about:blank",
        title=words.name("http_title", str(status)),
        status=status,
        detail="; ".join(f"{f.parameter or f.pointer}: {f.detail}" for f in faults) if faults else words(detail),
        errors=faults,
    )
    headers = {"Content-Language": words.language, **(getattr(error, "headers", None) or {})}
    return Response(problem.model_dump_json(exclude_none=True), status, headers, MEDIA_TYPE)


def _status_and_detail(error: Exception) -> tuple[int, Remark]:
    match error:
        case Refusal():
            return error.status_code, error.remark
        case HTTPException():
            return error.status_code, remark("http.status", status=error.status_code)
        case RequestValidationError():
            return 422, remark("http_title.422")
        case XuanpinError():
            return http_status(error, 422), error.remark
    return 500, explain(error) if is_damaged_record(error) else remark("http_detail.500")


def _fault(fault: Mapping[str, Any], words: Words) -> Fault:
    place, *steps = map(str, fault["loc"])
    code = f"http_fault.{fault['type']}"
    detail = words(code if code in words else "http_fault.other", **fault.get("ctx", {}), message=fault["msg"])
    if place != "body":
        return Fault(detail=detail, parameter=steps[0])
    return Fault(detail=detail, pointer="/".join(["#", *(s.replace("~", "~0").replace("/", "~1") for s in steps)]))
