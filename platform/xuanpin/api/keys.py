"""Named keys. The guard lets only the owner's key reach these routes."""

from typing import Annotated

from fastapi import Body, Request, Response

from xuanpin.api.negotiation import context_of
from xuanpin.api.routing import Page, new_router
from xuanpin.infra import keys
from xuanpin.infra.keys import Key, NewKey
from xuanpin_contracts.base import Contract

router = new_router("Keys")


class KeyRequest(Contract):
    name: str
    read_only: bool = False


@router.get("/keys")
def list_keys(request: Request) -> Page[Key]:
    """Every named key, by name. Only the owner's key may use the routes of keys."""
    return Page(items=keys.list_keys(context_of(request)), next=None)


@router.post("/keys", status_code=201)
def add_key(
    request: Request,
    response: Response,
    new: Annotated[KeyRequest, Body(examples=[{"name": "erp", "read_only": True}])],
) -> NewKey:
    """The key is in this reply and nowhere else."""
    response.headers["Cache-Control"] = "no-store"
    return keys.add_key(context_of(request), new.name, read_only=new.read_only)


@router.delete("/keys/{name:encoded}", status_code=204)
def revoke_key(request: Request, name: str) -> None:
    """It stops working at once, and so do its sign-ins."""
    keys.revoke_key(context_of(request), name)
