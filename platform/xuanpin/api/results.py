"""Results, and whose SKUs are."""

from typing import Annotated

from fastapi import Body, Path, Request, Response

from xuanpin.api.negotiation import context_of
from xuanpin.api.routing import PRODUCT, ProductId, new_router, reply
from xuanpin.reports import edits
from xuanpin.reports.results import read_results
from xuanpin_contracts import product
from xuanpin_contracts.base import Contract
from xuanpin_contracts.results import Results

SKU = "/skus/{sku:encoded}"
Sku = Annotated[str, Path(description="As the results give it, percent-encoded", examples=["CUP-1-red"])]

router = new_router("Results")


class SkuOwner(Contract):
    product_id: product.ProductId


@router.get("/results", response_model=Results)
def list_results(request: Request) -> Response:
    """Each product in each shop, what belongs to no product, and each shop's total."""
    return reply(request, read_results(context_of(request)))


@router.get(f"{PRODUCT}/results", response_model=Results)
def get_results(request: Request, product_id: ProductId) -> Response:
    """One product in each shop that sells it."""
    return reply(request, read_results(context_of(request), product_id))


@router.put(SKU, response_model=Results)
def map_sku(
    request: Request, sku: Sku, owner: Annotated[SkuOwner, Body(examples=[{"product_id": "CUP-1"}])]
) -> Response:
    """Counts all that is sold under this name as the product, in every shop. Gives the product's results."""
    edits.map_sku(context_of(request), sku, owner.product_id)
    return get_results(request, owner.product_id)


@router.delete(SKU, status_code=204)
def unmap_sku(request: Request, sku: Sku) -> None:
    """Takes that back."""
    edits.map_sku(context_of(request), sku, None)
