"""Evidence coming in: files, and notes from a collector."""

from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Annotated

from fastapi import Depends, File, Query, Request, Response, UploadFile
from pydantic import AwareDatetime, Field

from xuanpin.api.bodies import json_text
from xuanpin.api.negotiation import context_of, language_of
from xuanpin.api.routing import PRODUCT, ProductId, new_router, reply
from xuanpin.crises.pushes import push_notes
from xuanpin.evidence.ingest import Ingested, Owner
from xuanpin.evidence.inspect import Preview, preview_file
from xuanpin.evidence.loading import read_options
from xuanpin.evidence.service import import_uploads, refusal
from xuanpin.locales.words import Words
from xuanpin_contracts.base import Contract, Language
from xuanpin_contracts.evidence import EvidenceKind

_NOTES_BODY = {
    "required": True,
    "content": {
        "application/json": {
            "schema": {"type": "array", "items": {"$ref": "#/components/schemas/Note"}},
            "example": [{"id": "67b7c8f1", "text": "杯盖漏水", "published_at": "2026-03-01T09:30:00+08:00"}],
        }
    },
}

router = new_router("Evidence")


class SentFiles(Contract):
    files: list[UploadFile]
    encoding: str | None = Field(None, max_length=40, description="For text that comes out garbled")
    currency: str | None = Field(None, max_length=40, description="For prices that name none")
    columns: list[str] = Field([], max_length=1000, description="What a column is, each as `HEADER=FIELD`")

    def contents(self) -> Iterator[tuple[str, bytes]]:
        return ((PureWindowsPath(file.filename or "").name or "upload", file.file.read()) for file in self.files)


class NewFiles(SentFiles):
    product: str | None = Field(None, max_length=100, description="The product whose own evidence this is")
    group: str | None = Field(None, max_length=100, description="The kind of product that it speaks for")


class Previews(Contract):
    files: tuple[Preview, ...]


class RowProblem(Contract):
    row: int | None = Field(description="Counted from 1")
    message: str


class StoredNotes(Contract):
    records: int = Field(description="How many were read and kept")
    problems: tuple[RowProblem, ...]


class StoredFile(StoredNotes):
    id: int
    file: str
    kind: EvidenceKind
    format: str
    unmatched: int = Field(description="Records that serve no product yet")
    products: tuple[str, ...]
    duplicate_of: str | None = Field(description="The stored file that has the very same content")


class FailedFile(Contract):
    file: str
    message: str


class StoredFiles(Contract):
    files: tuple[StoredFile, ...]
    failures: tuple[FailedFile, ...]


@router.post("/previews", response_model=Previews)
def preview_files(request: Request, sent: Annotated[SentFiles, File()]) -> Response:
    """What an import would make of files, and of each of their columns. Stores nothing."""
    ctx = context_of(request)
    options = read_options(ctx.settings, sent.encoding, sent.currency, sent.columns)
    return reply(request, Previews(files=tuple(preview_file(ctx, *file, options) for file in sent.contents())))


@router.post("/imports")
def import_files(request: Request, new: Annotated[NewFiles, File()]) -> StoredFiles:
    """Stores files of any kind, without reporting. One bad file does not keep the others out; if all are bad, 422."""
    ctx, language = context_of(request), language_of(request)
    owner = Owner(new.product or None, new.group or None)
    imported = import_uploads(ctx, new.contents(), owner, new.encoding, new.currency, new.columns)
    if not imported.files:
        raise refusal([], imported.failures)
    return StoredFiles(
        files=tuple(
            StoredFile(**file.model_dump(exclude={"problems"}), problems=_problems(file, language))
            for file in imported.files
        ),
        failures=tuple(FailedFile(file=f.file, message=Words(language)(f.message)) for f in imported.failures),
    )


@router.post(PRODUCT + "/notes", openapi_extra={"requestBody": _NOTES_BODY})
def add_notes(
    request: Request,
    product_id: ProductId,
    document: Annotated[str, Depends(json_text)],
    covered_from: Annotated[AwareDatetime | None, Query(description="The collector saw every note since then")] = None,
    covered_to: Annotated[AwareDatetime | None, Query(description="And until then; by default, now")] = None,
) -> StoredNotes:
    """Stores notes as the product's own and runs the crisis detector. Bad records are reported, and the rest kept.

    Say what time you covered, and send an empty list when nothing was new: calm is counted only in covered time.
    """
    ctx = context_of(request)
    pushed = push_notes(ctx, product_id, document, covered_from, covered_to)
    return StoredNotes(records=pushed.records, problems=_problems(pushed, language_of(request)))


def _problems(ingested: Ingested, language: Language) -> tuple[RowProblem, ...]:
    return tuple(RowProblem(row=problem.row, message=Words(language)(problem.message)) for problem in ingested.problems)
