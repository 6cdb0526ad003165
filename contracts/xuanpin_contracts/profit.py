"""What one order earns on one rate card."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from xuanpin_contracts.base import CommaSeparated, Contract, Market, Ratio, SomeSettings
from xuanpin_contracts.money import Money

Basis = Literal["measured", "quoted", "official", "reported", "assumed"]
Platform = Literal["shopee", "lazada", "tiktok"]
PriceSource = Literal["sales", "seller", "competitors", "amazon"]
ProfitInput = Literal["price", "cost", "freight", "card"]


class ProfitPolicy(SomeSettings):
    markets: Annotated[tuple[Market, ...], CommaSeparated] = Field(
        ("TH", "VN", "MY"), min_length=1, description="The countries that you sell in. A typed price adds its own"
    )
    platforms: Annotated[tuple[Platform, ...], CommaSeparated] = Field(
        ("shopee", "lazada", "tiktok"), min_length=1, description="The platforms that you sell on"
    )
    target_margin: Ratio = Field(0.15, description="The net margin that makes a product worth testing")
    reserve_rate: Ratio = Field(0.5, description="Points of margin reserved for each point of negative share")
    reserve_floor: Ratio = Field(0.2, description="The negative share up to which nothing is reserved")
    reserve_min_texts: int = Field(30, ge=1, description="Texts of its own that a product needs to carry a reserve")
    ad_rate: Ratio = Field(0.08, description="Ads, as a share of the price")
    lost_order_rate: Ratio = Field(0.03, description="The share of orders that are sent but refunded or refused")
    withdrawal_rate: Ratio = Field(0.002, description="What it costs to bring a payout home, as a share of it")
    handling_cny: float = Field(2.5, ge=0, le=100_000, description="Packing and domestic freight an order, in yuan")
    test_order_units: int = Field(50, ge=1, description="The most units in a test order")
    test_budget_cny: float = Field(3000, gt=0, le=10**9, description="The most to spend on a test order, in yuan")
    card_max_age_days: int = Field(180, ge=1, description="The age at which a rate card is flagged as old")
    exchange_rate_max_age_days: int = Field(90, ge=1, description="The age at which an exchange rate is flagged as old")


class OwnRates(Contract):
    """The seller's own figures for one card, in place of the card's or the settings'. Rates are shares of the price.

    The shop's give way to the product's in the candidates sheet, and those to what was measured on the product.
    """

    card: str
    basis: Basis = "quoted"
    scope: Literal["shop", "product"] = "shop"
    commission: Ratio | None = None
    fees: Ratio | None = Field(None, description="All of the platform's fees, commission included")
    freight: Money | None = None
    ads: Ratio | None = None
    lost_orders: Ratio | None = None
    affiliates: Ratio | None = None
    vouchers: Ratio | None = None
    price: Money | None = Field(None, description="What the product's own orders settled at, before vouchers")


class PricePoint(Contract):
    """A price other than the one that is judged, and the margin that it would leave."""

    price: Money
    shelf_price: Money
    net_profit_margin: float | None


class CostLine(Contract):
    name: str
    amount: Money
    basis: Basis


class Profit(Contract):
    """Money is in the card's currency, but `max_cost` in the cost's. Margins are shares of `price`.

    Without a supplier's quote there is no profit, margin or break-even.
    """

    card: str
    market: Market
    price: Money
    shelf_price: Money
    lines: tuple[CostLine, ...]
    payout: Money
    net_profit: Money | None = None
    net_profit_cny: Money | None = None
    net_profit_margin: float | None = None
    margin_before_reserve: float | None = None
    break_even_price: Money | None = None
    break_even_volume: int | None = None
    target_price: Money | None = None
    max_cost: Money | None
    max_cost_share: float = Field(
        description="`max_cost` over the price; below zero when free goods would miss the target"
    )
    max_ad_spend: Money | None = Field(None, description="The most that ads may cost an order before it loses money")
    risk_level: Literal["low", "medium", "high"]
    price_source: PriceSource
    price_sells: bool | None = Field(
        None, description="Rivals' sales, or the seller's own, bear the price out. None in a report from 0.1.0"
    )
    asking: PricePoint | None = Field(None, description="The seller's price, where it is above the one that sells")
    suggested: PricePoint | None = Field(None, description="A price at which rivals sell and the target is earned")
    break_even_shelf_price: Money | None = None
    assumed: tuple[ProfitInput, ...]
    card_as_of: date
    card_digest: str = Field(description="Changes whenever a figure of the card does")
    exchange_rate: Decimal = Field(description="Units of the card's currency for one yuan")
    weight_g: float | None = Field(None, description="The weight that freight was charged on")

    @property
    def quoted(self) -> bool:
        """Without a quote, 0.1.0 stored a profit that rests on a made-up cost."""
        return "cost" not in self.assumed

    @property
    def real(self) -> bool:
        return not self.assumed

    @property
    def firm_ceiling(self) -> bool:
        """Whether `max_cost` rests on a price that sells, real freight and real fees."""
        return self.price_sells is not False and set(self.assumed) <= {"cost"}
