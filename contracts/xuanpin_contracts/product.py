"""A product as the seller describes it."""

import re
import unicodedata
from math import ceil
from typing import Annotated, Literal, get_args

from pydantic import Field

from xuanpin_contracts.base import Contract, Count, Market, Ratio
from xuanpin_contracts.money import Money

ProductId = Annotated[str, Field(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f]+$")]
Grams = Annotated[float, Field(gt=0, le=10_000_000)]
Centimetres = Annotated[float, Field(gt=0, le=10_000)]
GoodsKind = Literal["general", "power_bank", "battery", "liquid", "cosmetic", "mains", "radio"]
"""`general` confirms that none of the others applies. `battery` is a lithium cell inside a device."""
Units = Annotated[int, Field(ge=1, le=10**7)]
Days = Annotated[int, Field(ge=0, le=365)]


class Tier(Contract):
    """A unit's price in an order of at least `units`."""

    units: Units
    cost: Money


class Quote(Contract):
    """One supplier's terms for one product. `cost` is a unit's price in the least order, and `tiers` in larger ones."""

    product: str = Field(description="The product's id, ASIN or name")
    supplier: Annotated[str, Field(max_length=100)] | None = None
    cost: Money
    tiers: tuple[Tier, ...] = ()
    moq: Units | None = None
    pack: Units | None = Field(None, description="The units in a dozen or a carton, where only whole ones are sold")
    lead_days: Days | None = None


class Candidate(Contract):
    """One row of the candidates sheet. Only the columns that the sheet has are in `model_fields_set`."""

    product_id: ProductId
    asin: str | None = None
    site: str | None = None
    sku: str | None = None
    name: str | None = None
    cost: Money | None = None
    tiers: tuple[Tier, ...] = ()
    moq: Units | None = None
    pack: Units | None = None
    supplier: Annotated[str, Field(max_length=100)] | None = None
    lead_days: Days | None = None
    weight_g: Grams | None = None
    size_cm: tuple[Centimetres, Centimetres, Centimetres] | None = None
    price_th: Money | None = None
    price_vn: Money | None = None
    price_my: Money | None = None
    price_sg: Money | None = None
    price_ph: Money | None = None
    keyword: str | None = None
    group: str | None = None
    keyword_th: str | None = None
    keyword_vn: str | None = None
    keyword_my: str | None = None
    keyword_sg: str | None = None
    keyword_ph: str | None = None
    stock: Count | None = None
    monthly_units: Count | None = None
    fixed_cost: Money | None = None
    duty_rate: Ratio | None = None
    ad_rate: Ratio | None = None
    return_rate: Ratio | None = None
    affiliate_rate: Ratio | None = None
    voucher_rate: Ratio | None = None
    goods: tuple[GoodsKind, ...] = ()
    not_goods: tuple[str, ...] = Field((), description="Kinds of goods that its title suggests, and that it is not")
    certificates: tuple[str, ...] = ()

    @property
    def names(self) -> set[str]:
        """What a supplier's price list may call it."""
        return {name for name in (self.product_id, self.asin, self.sku, self.name) if name}

    @property
    def keywords(self) -> tuple[str, ...]:
        return tuple(word.strip() for word in re.split("[;；]", self.keyword or "") if word.strip())

    @property
    def prices(self) -> dict[Market, Money]:
        return {market: price for market in get_args(Market) if (price := getattr(self, f"price_{market.lower()}"))}

    @property
    def trend_terms(self) -> dict[Market, str]:
        return {market: term for market in get_args(Market) if (term := getattr(self, f"keyword_{market.lower()}"))}


def order_size(wanted: int, least: int | None, pack: int | None) -> int:
    """The smallest order that brings the units wanted, from a supplier with this least order and these packs."""
    return ceil(max(wanted, least or 1) / (pack or 1)) * (pack or 1)


def certificate_key(name: str) -> str:
    """`UN 38.3`, `un38.3 报告` and `UN38.3` are one certificate."""
    return re.sub(
        r"[\W_]|认证|证书|报告|备案|certificate|report|mark", "", unicodedata.normalize("NFKC", name).casefold()
    )


class SheetRow(Candidate):
    """A row of a downloaded sheet. Its stamp tells what the row said then."""

    stamp: str | None = None
