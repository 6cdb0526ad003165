"""Products, and the labels of their notes."""

from typing import Annotated, Literal, get_args

from fastapi import Body, Query, Request, Response
from pydantic import Field, StrictBool, StrictFloat, StrictInt

from xuanpin.api.negotiation import context_of, format_of, language_of
from xuanpin.api.routing import (
    PAGE,
    PRODUCT,
    Cursor,
    Limit,
    Page,
    ProductId,
    also_as,
    download,
    new_router,
    page_of,
    page_within,
    reply,
)
from xuanpin.evidence.labels import product_notes
from xuanpin.infra.digest import digest
from xuanpin.products.service import ProductEntry, get_entry, list_entries
from xuanpin.reports import edits, hazards
from xuanpin.reports.sheet import candidates_sheet
from xuanpin_contracts.base import Contract
from xuanpin_contracts.evidence import Label, Note, Scope
from xuanpin_contracts.sentiment import HazardKind, TextLanguage
from xuanpin_pipelines.files.values.amounts import all_as_typed

SheetFormat = Literal["json", "csv", "xlsx"]
Cell = Annotated[str, Field(max_length=2000)] | StrictInt | StrictFloat | None

router = new_router("Products")


class ProductChange(Contract):
    sheet: dict[str, Cell] = Field(
        {}, max_length=100, description="Cells of the candidates sheet, as they are typed there. Null clears one"
    )
    was: dict[str, Cell] = Field(
        {},
        max_length=100,
        description="The same cells as you last saw them. If someone has changed one since, the edit is refused",
    )
    watched: StrictBool | None = None
    archived: StrictBool | None = None


class StoredNote(Note):
    scope: Scope
    labelled_by: str
    language: TextLanguage | None
    topics: tuple[str, ...]
    hazards: tuple[HazardKind, ...]


class HazardRuling(Contract):
    ruling: hazards.Ruling
    authors: StrictInt | None = Field(None, description="The count that you saw. If it has grown, nothing is dismissed")


class LabelChange(Contract):
    label: Label


@router.get("/products", response_model=Page[ProductEntry], responses=also_as(*get_args(SheetFormat)))
def list_products(
    request: Request,
    limit: Limit = PAGE,
    cursor: Cursor = "",
    format: Annotated[SheetFormat | None, Query(description="Wins over `Accept`")] = None,
) -> Response:
    """Every product, by id. CSV and XLSX are the candidates sheet, without the archived, to edit and import again."""
    ctx = context_of(request)
    kind: SheetFormat = format_of(request, format, get_args(SheetFormat))
    if kind != "json":
        return download(candidates_sheet(ctx, kind, language_of(request)), kind, "candidates")
    return reply(request, page_of(list_entries(ctx, cursor, limit + 1), limit, lambda entry: entry.id))


@router.get(PRODUCT)
def get_product(request: Request, product_id: ProductId) -> ProductEntry:
    """The seller's own figures for a product."""
    return get_entry(context_of(request), product_id)


@router.patch(PRODUCT)
def edit_product(
    request: Request,
    product_id: ProductId,
    change: Annotated[ProductChange, Body(examples=[{"sheet": {"cost": "12.5元", "weight_g": 350}}])],
) -> ProductEntry:
    """Changes all that is given, or none of it. When the answer comes, the latest report has the new figures."""
    ctx = context_of(request)
    cells, was = all_as_typed(change.sheet), all_as_typed(change.was)
    edits.change_product(ctx, product_id, cells, was, watched=change.watched, archived=change.archived)
    return get_entry(ctx, product_id)


@router.get(PRODUCT + "/notes", response_model=Page[StoredNote])
def list_notes(request: Request, product_id: ProductId, limit: Limit = PAGE, cursor: Cursor = "") -> Response:
    """The product's own notes or, when it has none, those of its kind. Newest first."""
    scope, notes = product_notes(context_of(request), product_id)
    page = page_within(notes[::-1], cursor, limit, lambda note: digest(note.kind, note.id, note.text))
    items = [StoredNote(scope=scope, **note.model_dump(include={*StoredNote.model_fields})) for note in page.items]
    return reply(request, Page(items=items, next=page.next))


@router.patch(PRODUCT + "/notes/{note_id:encoded}", status_code=204)
def label_note(
    request: Request,
    product_id: ProductId,
    note_id: str,
    change: Annotated[LabelChange, Body(examples=[{"label": "neutral"}])],
) -> None:
    """Corrects a note's label for good, and brings the product's report up to date."""
    edits.correct_label(context_of(request), product_id, note_id, change.label)


@router.post(PRODUCT + "/hazards/{kind}", status_code=204)
def rule_on_hazard(
    request: Request,
    product_id: ProductId,
    kind: HazardKind,
    word: Annotated[HazardRuling, Body(examples=[{"ruling": "dismiss"}])],
) -> None:
    """Confirms a report's warning of a hazard, which stops sales, or dismisses the accounts so far."""
    hazards.rule_on_hazard(context_of(request), product_id, kind, word.ruling, word.authors)
