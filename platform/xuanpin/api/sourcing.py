"""Starting with no file: a product by name, its suppliers' quotes, its rivals, and what to fetch next."""

from typing import Annotated
from urllib.parse import quote as encoded

from fastapi import Body, Request, Response
from pydantic import Field, StrictBool

from xuanpin.api.negotiation import context_of
from xuanpin.api.products import Cell
from xuanpin.api.routing import PRODUCT, Page, ProductId, new_router, reply
from xuanpin.reports import sourcing
from xuanpin.reports.searches import searches_for
from xuanpin_contracts.base import Contract, Market
from xuanpin_contracts.report import Report
from xuanpin_contracts.search import Search
from xuanpin_pipelines.files.values.amounts import all_as_typed, as_typed

QUOTE = PRODUCT + "/quotes/{supplier:encoded}"

router = new_router("Products")


class NewProduct(Contract):
    name: str = Field(max_length=2000, description="What it is called, or its ASIN or Amazon URL")
    sheet: dict[str, Cell] = Field({}, max_length=100, description="Cells of the candidates sheet, as typed there")


class NewQuote(Contract):
    cost: Cell = Field(description="As the supplier wrote it, tiers and all")
    moq: Cell = None
    lead_days: Cell = None


class NewRival(Contract):
    price: Cell = Field(description="What the buyer sees, in the market's currency")
    sold: Cell


class NewRivals(Contract):
    rivals: list[NewRival] = Field(description="They replace those typed for this market before")
    monthly: StrictBool = Field(False, description="`sold` is a month's, not the listing's whole life's")


@router.post("/products", response_model=Report, status_code=201)
def add_product(request: Request, product: Annotated[NewProduct, Body(examples=[{"name": "挂脖风扇"}])]) -> Response:
    """Starts from a name, and gives the first report. A name that is known already gives that product's."""
    report = sourcing.start_product(context_of(request), product.name, all_as_typed(product.sheet))
    return reply(request, report, 201, f"/v1/products/{encoded(report.product_id, safe='')}")


@router.get(PRODUCT + "/searches", response_model=Page[Search])
def list_searches(request: Request, product_id: ProductId) -> Response:
    """What to fetch next, most useful first."""
    return reply(request, Page(items=searches_for(context_of(request), product_id), next=None))


@router.get(PRODUCT + "/quotes")
def list_quotes(request: Request, product_id: ProductId) -> Page[sourcing.StoredQuote]:
    """Each supplier's newest, typed or from a price list."""
    return Page(items=sourcing.quotes_of(context_of(request), product_id), next=None)


@router.put(QUOTE, response_model=Report)
def set_quote(
    request: Request,
    product_id: ProductId,
    supplier: str,
    quote: Annotated[NewQuote, Body(examples=[{"cost": "50个起12块5 200个起11", "lead_days": 5}])],
) -> Response:
    """Stores a supplier's quote in place of their last, and gives the new report."""
    return reply(request, sourcing.set_quote(context_of(request), product_id, supplier, all_as_typed(dict(quote))))


@router.delete(QUOTE, status_code=204)
def remove_quote(request: Request, product_id: ProductId, supplier: str) -> None:
    """Takes back a quote that was typed in."""
    sourcing.remove_quote(context_of(request), product_id, supplier)


@router.put(PRODUCT + "/rivals/{market}", response_model=Report)
def set_rivals(
    request: Request,
    product_id: ProductId,
    market: Market,
    typed: Annotated[NewRivals, Body(examples=[{"rivals": [{"price": 459, "sold": "1.2k"}]}])],
) -> Response:
    """Stores a few rivals' prices and sales, and gives the new report. An empty list takes them back."""
    rivals = [sourcing.Rival(price=as_typed(rival.price), sold=as_typed(rival.sold)) for rival in typed.rivals]
    return reply(request, sourcing.set_rivals(context_of(request), product_id, market, rivals, monthly=typed.monthly))
