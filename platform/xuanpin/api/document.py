"""The OpenAPI document: what FastAPI derives from the routes, and what it cannot know."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic.json_schema import models_json_schema

from xuanpin import __version__
from xuanpin.api.problems import MEDIA_TYPE, ProblemDetails
from xuanpin_contracts.evidence import Note

_DESCRIPTION = """\
Which products to test in Southeast Asia, where, and at what price.

Text is in the shop's language unless `Accept-Language` prefers another (`zh`, `en`). Unknown is null, never 0.
Later releases may add fields to a reply; none is renamed or removed.
"""
_SCHEMAS = "#/components/schemas/"
_EXAMPLE_PROBLEM = {"type": "about:blank", "title": "Not Found", "status": 404, "detail": "there is no product CUP-9"}
_PROBLEM = {MEDIA_TYPE: {"schema": {"$ref": _SCHEMAS + "ProblemDetails"}, "example": _EXAMPLE_PROBLEM}}
_ERRORS = {
    "4XX": {"description": "The request must be corrected", "content": _PROBLEM},
    "5XX": {"description": "The server or its database failed: try again later", "content": _PROBLEM},
}
_RUN = {"id": "5f0c1d2e3a4b6978", "total": 200, "failed": 0, "created_at": "2026-03-01T01:07:00Z", "schedule": None}
_EXAMPLE_REPLIES = {
    "Run": _RUN | {"status": "queued", "done": 0},
    "RunDetails": _RUN | {"status": "finished", "done": 200, "failures": []},
    "StoredNotes": {"records": 19, "problems": [{"row": 7, "message": "no text (left out)"}]},
    "Money": {"amount": "12.30", "currency": "THB"},
}


def openapi_document(app: FastAPI) -> dict[str, Any]:
    document = get_openapi(title="xuanpin", version=__version__, description=_DESCRIPTION, routes=app.routes)
    document["security"] = [{"key": []}]
    document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    schemas = document["components"]["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    _, more = models_json_schema(
        [(ProblemDetails, "validation"), (Note, "validation")], ref_template=_SCHEMAS + "{model}"
    )
    schemas |= more["$defs"]
    for name, example in _EXAMPLE_REPLIES.items():
        schemas[name]["examples"] = [example]
    operations = [operation for path in document["paths"].values() for operation in path.values()]
    for operation in operations:
        operation["responses"].pop("422", None)
        operation["responses"] |= _ERRORS
    # A request may hold no unknown field, but a client must accept a reply that has gained one.
    requests = str([operation.get("requestBody") for operation in operations])
    for name, schema in schemas.items():
        if f"'{_SCHEMAS}{name}'" not in requests or name == "Note":
            schema.pop("additionalProperties", None)
    return document
