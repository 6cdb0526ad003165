"""The rows of a seller's own exports. None has a field that could hold anything about a buyer."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any, Literal, Self, cast

from xuanpin_contracts.base import Contract
from xuanpin_contracts.money import Money
from xuanpin_contracts.profit import Platform

LineKind = Literal["sales", "discount", "voucher", "refund", "freight", "fee", "tax", "affiliate", "ads", "adjustment"]
"""`discount` marks down the list price, and so belongs to the price. `ads` is ad credit bought out of the payout."""
OrderState = Literal["unpaid", "sold", "cancelled", "refused"]
"""In the order in which they can follow each other. A `refused` parcel was sent and never taken."""


def shop_name(platform: str, currency: str) -> str:
    """As rate cards are named. A currency's code starts with its country's."""
    return f"{platform}-{currency[:2].lower()}"


@dataclass(frozen=True, slots=True, order=True)
class Goods:
    """What a platform calls a thing that is sold, the most exact name first. `listing` is the platform's own number."""

    sku: str = ""
    parent_sku: str = ""
    listing: str = ""
    title: str = ""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.sku, self.parent_sku, self.listing, self.title)))


@dataclass(frozen=True, slots=True)
class Item:
    """Goods in an order, worth `value` in all. Some statements give no quantity."""

    goods: Goods
    quantity: int | None
    value: Decimal = Decimal(0)
    returned: int = 0


@dataclass(frozen=True, slots=True)
class Line:
    """An amount under the statement's own name for it. What the seller pays is below zero."""

    kind: LineKind
    name: str
    amount: Decimal


class StatementRow(Contract):
    """`row` tells apart two rows of one file that say the same."""

    platform: Platform
    row: int

    @classmethod
    def lean(cls, **every_field: Any) -> Self:
        """For a reader, which has checked the values. A file's rows then share one set of field names."""
        return cast(Self, cls.model_construct(_field_names(cls), **every_field))


@cache
def _field_names(model: type[StatementRow]) -> set[str]:
    return set(model.model_fields)


class OrderRow(StatementRow):
    """`unit_id` is Lazada's: it numbers each unit of an order, and settles each by itself."""

    currency: str | None
    order_id: str
    unit_id: str = ""
    ordered_on: date
    state: OrderState
    item: Item

    @property
    def sold_as(self) -> str | None:
        return next(iter(self.item.goods.names), None)

    @property
    def quantity(self) -> int | None:
        return self.item.quantity

    @property
    def worth(self) -> Money | None:
        return Money(amount=self.item.value, currency=self.currency) if self.currency else None


class Settlement(StatementRow):
    """Its lines add up to `amount`. With no `order_id` it is the shop's own."""

    currency: str
    order_id: str
    unit_id: str = ""
    ordered_on: date | None = None
    settled_on: date
    amount: Decimal
    lines: tuple[Line, ...]
    items: tuple[Item, ...] = ()

    @property
    def sells(self) -> bool:
        return any(line.kind == "sales" for line in self.lines)

    @property
    def payout(self) -> Money:
        return Money(amount=self.amount, currency=self.currency)


class AdSpend(StatementRow):
    """With no `goods` it is the whole shop's total, which takes in what other exports give by product."""

    currency: str
    first_day: date
    last_day: date
    amount: Decimal
    goods: Goods | None = None

    @property
    def title(self) -> str | None:
        return (self.goods.title or self.goods.listing) if self.goods else None

    @property
    def spend(self) -> Money:
        return Money(amount=self.amount, currency=self.currency)


STATEMENT_ROWS: dict[str, type[StatementRow]] = {"orders": OrderRow, "settlements": Settlement, "ads": AdSpend}
"""By their kind of evidence."""


class StatementSummary(Contract):
    """What a file adds up to. `orders` are those that sold goods, cancelled ones too."""

    orders: int | None = None
    payout: Money | None = None
    spend: Money | None = None
