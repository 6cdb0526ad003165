"""Rate cards, the calculator, and a product's what-if."""

from typing import Annotated, Any

from fastapi import Body, Path, Query, Request, Response
from pydantic import Field, create_model

from xuanpin.api.negotiation import context_of
from xuanpin.api.products import Cell
from xuanpin.api.routing import PRODUCT, Page, ProductId, new_router, reply
from xuanpin.products.commissions import calculate_on_card, set_commission, terms_in_force
from xuanpin.products.terms import Calculation, TermsFile
from xuanpin.reports.supposing import try_figures
from xuanpin_contracts.base import Contract
from xuanpin_contracts.report import Report
from xuanpin_pipelines.files.readers.candidate_columns import COLUMNS
from xuanpin_pipelines.files.values.amounts import as_typed

CardName = Annotated[str, Path(max_length=200, examples=["tiktok-th"])]
Typed = Annotated[str | None, Field(max_length=200)]

router = new_router("Profit")


class Order(Contract):
    """As typed. A bare price is in the card's currency, a bare cost in yuan."""

    price: Annotated[str, Field(max_length=200, examples=["499"])]
    cost: Typed = None
    weight: Typed = None
    negative_ratio: Typed = None
    baseline_ratio: Typed = None


_CELLS: dict[str, Any] = dict.fromkeys(COLUMNS, (Typed, None))
Figures = create_model("Figures", __base__=Contract, **_CELLS)


class Commission(Contract):
    commission: Cell = Field(description="As `12%` or 0.12, with its tax. Null goes back to the card's own")


@router.get("/cards", response_model=Page[TermsFile])
def list_cards(request: Request) -> Response:
    """The rate cards in force, then the exchange rates, the gate rules and the kinds of goods."""
    ctx = context_of(request)
    files = [
        f.model_copy(update={"path": f.path and f.path.relative_to(ctx.settings.home)}) for f in terms_in_force(ctx)
    ]
    return reply(request, Page(items=files, next=None))


@router.patch("/cards/{card}", status_code=204)
def give_commission(
    request: Request, card: CardName, change: Annotated[Commission, Body(examples=[{"commission": "12%"}])]
) -> None:
    """Gives the commission that you really pay. Every report is outdated until a worker has made it again."""
    set_commission(context_of(request), card, as_typed(change.commission))


@router.get("/cards/{card}/profit", response_model=Calculation)
def calculate_profit(request: Request, card: CardName, order: Annotated[Order, Query()]) -> Response:
    """What one order earns on this card."""
    return reply(request, calculate_on_card(context_of(request), card, **dict(order)))


@router.get(PRODUCT + "/what-if", response_model=Report)
def what_if(request: Request, product_id: ProductId, figures: Annotated[Figures, Query()]) -> Response:  # type: ignore[valid-type]
    """The report that these cells of the sheet would give, with its `changes`. To keep them, PATCH the product."""
    cells = Contract.model_dump(figures, exclude_none=True)
    return reply(request, try_figures(context_of(request), product_id, cells)[1])
