"""How a product on sale is doing, and what to do about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from pydantic import Field

from xuanpin_contracts.base import Contract, Remark
from xuanpin_contracts.money import Money
from xuanpin_contracts.plan import Deal
from xuanpin_contracts.profit import Profit
from xuanpin_contracts.statements import Goods, LineKind

Decision = Literal["reorder", "reprice", "quit", "wait"]
Measure = (
    LineKind
    | Literal["units", "value", "settled", "orders", "refused", "guessed"]
    | Literal["ad_spend", "exported", "overhead"]
)
"""A statement's lines. The `units` sold and their `value`; the units and `orders` that have `settled`; units
`refused`, or `guessed` from an amount. What ads cost, how much of it was `exported` for these very goods,
and their part of the shop's own fees."""
Holder = Literal["goods", "orders", "shop"]
"""Whose an amount is: some goods', that of orders whose goods are not known, or the shop's own."""
Compared = Literal["price", "fees", "freight", "ads", "returns", "goods", "profit"]


class Account(Contract):
    """One holder's figures in one shop, by the day of the order."""

    shop: str
    holder: Holder
    goods: Goods = Goods()
    days: dict[date, dict[Measure, Decimal]]


class ShopBook(Contract):
    """A shop as a whole. `recent` sums its newest orders, and `lines` every statement, under the lines' own names."""

    shop: str
    currency: str
    last_day: date
    recent: dict[Measure, Decimal]
    lines: dict[str, Decimal]
    ads_known: bool = Field(description="It has ads exports, and each ad in them has found its goods")


class Forecast(Contract):
    """What was expected in one shop. One that was kept when a plan was ordered has that day and that order."""

    profit: Profit | None
    """None for a shop with no rate card, where only the order is kept."""
    monthly_units: int | None = None
    kept_on: date | None = None
    deal: Deal | None = None
    units: int = 0


@dataclass(frozen=True)
class Sales:
    """All of the seller's shops, with one product's accounts and kept forecasts in them."""

    shops: Mapping[str, ShopBook] = field(default_factory=dict)
    accounts: Sequence[Account] = ()
    forecasts: Sequence[Forecast] = ()
    """One for each time that it was ordered, oldest first."""
    counted_at: Mapping[int, datetime] = field(default_factory=dict)
    """When the seller last gave each figure for the stock."""


class Comparison(Contract):
    """For one unit. `price` is after the seller's discounts, `ads` has affiliates in it, and `goods` all the rest."""

    line: Compared
    forecast: Money | None
    actual: Money | None


class Week(Contract):
    """The orders placed from that Monday on."""

    start: date
    units: int
    payout: Money
    net_profit: Money | None


class Result(Contract):
    """One product in one shop, in the shop's currency. Totals are of all time; rates and the pace, of recent orders."""

    product_id: str
    shop: str
    units: int = Field(description="Sold and not cancelled, settled or not")
    settled_units: int
    payout: Money
    net_profit: Money | None = Field(description="None without a cost, or before anything has settled")
    unit_cost: Money | None = Field(None, description="What a unit is taken to have cost")
    unit_profit: Money | None = Field(description="What the decision counts on, with assumed ads where none are known")
    margin: float | None
    monthly_units: int
    stock: int | None = Field(None, description="At hand or on its way, for all of the product's shops together")
    forecast_units: int | None
    forecast_kept_on: date | None
    decision: Decision
    reorder_units: int | None = None
    reorder_by: date | None = Field(None, description="A day in the past means at once")
    reprice_to: Money | None = None
    reasons: tuple[Remark, ...]
    miss: Remark | None = Field(description="The largest miss of the forecast")
    comparison: tuple[Comparison, ...]
    weeks: tuple[Week, ...]


class Unassigned(Contract):
    """What belongs to no product. Goods can be given to one by their `sku`, which is any name that the shop has."""

    shop: str
    holder: Holder
    sku: str | None
    title: str | None
    units: int | None
    payout: Money
    ad_spend: Money


class ShopTotal(Contract):
    shop: str
    last_day: date
    payout: Money
    lines: dict[str, Money] = Field(description="By the statements' own names. They add up to the payout")


class Results(Contract):
    items: tuple[Result, ...]
    unassigned: tuple[Unassigned, ...]
    shops: tuple[ShopTotal, ...]
    mapped: dict[str, str] = Field(description="The SKUs that the seller gave to products")
