"""Which products to buy, how many and from whom. Amounts are in yuan, but a supplier's price is as it was quoted."""

from decimal import Decimal
from typing import Annotated

from pydantic import AwareDatetime, Field

from xuanpin_contracts.base import Contract, Remark
from xuanpin_contracts.money import Money
from xuanpin_contracts.product import Units, order_size


class Deal(Contract):
    """One supplier's price for a unit, in an order of at least `least` units that is a multiple of `pack`."""

    supplier: str | None = None
    cost: Money
    yuan: Decimal
    least: int = 1
    pack: int = 1
    lead_days: int | None = None

    def size_for(self, wanted: int) -> int:
        return order_size(wanted, self.least, self.pack)


class Prospect(Contract):
    """What a plan needs to know of a product. The ranking row holds it, so that planning opens no report."""

    card: str
    deals: tuple[Deal, ...]
    units: int = Field(description="The quantity at hand: the test order's, or the reorder's")
    reorder: bool = False
    on_sale: Remark | None = Field(None, description="Why no more is bought of a product that is selling already")
    demand: tuple[int, int, int] | None = Field(description="Low, likely and high sales in the first month")
    stock: int = 0
    earns: Decimal = Field(description="An order's profit before its goods")
    outlay: Decimal = Field(description="A unit's packing and ads")
    shipping: Decimal = Field(description="A unit's freight and taxes, which are lost too if it is refunded")
    launch: Decimal = Decimal(0)
    max_cost: Decimal = Field(description="At a dearer price the advice would not have been earned")


class Wishes(Contract):
    """What the seller asks of a plan."""

    budget: Money
    max_share: Annotated[float, Field(gt=0, le=1)] = Field(description="The most of the budget for one product")
    max_loss: Money
    pinned: dict[str, Units | None] = Field({}, description="Bought in any case: so many, or the quantity at hand")
    struck: tuple[str, ...] = ()


class PlanItem(Contract):
    product_id: str
    name: str
    version: int | None = Field(description="The report that it rests on")
    card: str
    units: int
    supplier: str | None
    unit_cost: Money
    goods: Money = Field(description="What the supplier is paid")
    lead_days: int | None
    cash: Money = Field(description="The goods, with their packing, ads and launch")
    max_loss: Money
    expected_units: int | None
    expected_profit: Money | None
    reorder: bool
    pinned: bool


class LeftOut(Contract):
    product_id: str
    name: str
    reason: Remark
    can_pin: bool


class Plan(Contract):
    """`id` and `ordered_at` are None until it is marked as ordered."""

    id: int | None = None
    ordered_at: AwareDatetime | None = None
    ordered_by: str | None = None
    digest: str = Field(description="Changes with any line's product, supplier, quantity or price")
    wishes: Wishes
    cash: Money
    max_loss: Money
    expected_profit: Money
    items: tuple[PlanItem, ...]
    left_out: tuple[LeftOut, ...]
    notes: tuple[Remark, ...]
