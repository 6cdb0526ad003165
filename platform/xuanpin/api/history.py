"""Stored files, the history, and taking things back."""

from typing import Annotated

from fastapi import Body, Path, Query, Request, Response
from pydantic import Field

from xuanpin.api.negotiation import context_of
from xuanpin.api.routing import PAGE, Cursor, Limit, Page, bad_cursor, new_router, page_of, reply
from xuanpin.evidence import browse
from xuanpin.evidence.browse import StoredFile
from xuanpin.evidence.delivery import Owner
from xuanpin.evidence.past import Item, read_history
from xuanpin.reports import edits
from xuanpin_contracts.base import Contract

Number = Annotated[int, Path(examples=[1])]

router = new_router("History")


class NewOwner(Contract):
    product: str | None = Field(None, max_length=100)
    group: str | None = Field(None, max_length=100)


class Concerned(Contract):
    products: list[str] = Field(description="Their reports follow: the first few at once, and the rest by the worker")


@router.get("/files", response_model=Page[StoredFile])
def list_files(
    request: Request,
    limit: Limit = PAGE,
    cursor: Cursor = "",
    automatic: Annotated[bool, Query(description="With fetches and pushes")] = False,
) -> Response:
    """The stored files, newest first."""
    found = browse.list_files(context_of(request), number_in(cursor), limit + 1, automatic=automatic)
    return reply(request, page_of(found, limit, lambda file: str(file.cursor)))


@router.patch("/files/{file_id}")
def move_file(
    request: Request, file_id: Number, owner: Annotated[NewOwner, Body(examples=[{"product": "CUP-1"}])]
) -> Concerned:
    """Gives a file to one other product or group, as if it had been imported so."""
    return Concerned(products=edits.move_file(context_of(request), file_id, Owner(owner.product, owner.group)))


@router.delete("/files/{file_id}")
def remove_file(request: Request, file_id: Number) -> Concerned:
    """Takes a file out, as if it had never come. That can be undone."""
    return Concerned(products=edits.remove_file(context_of(request), file_id))


@router.get("/history", response_model=Page[Item])
def list_history(
    request: Request,
    product_id: Annotated[str | None, Query(max_length=100)] = None,
    limit: Limit = PAGE,
    cursor: Cursor = "",
) -> Response:
    """Who changed what, newest first."""
    found = read_history(context_of(request), product_id, number_in(cursor), limit + 1)
    return reply(request, page_of(found, limit, lambda item: str(item.id)))


@router.post("/history/{item_id}/undo", response_model=Item)
def undo(request: Request, item_id: Number) -> Response:
    """Takes an item back, but for what has been changed again since. The answer is the item that records this."""
    return reply(request, edits.undo(context_of(request), item_id))


def number_in(cursor: str) -> int | None:
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 19):
        raise bad_cursor()
    return int(cursor) if cursor else None
