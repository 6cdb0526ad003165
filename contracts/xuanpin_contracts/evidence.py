"""What files and live services tell us, before anything is made of it."""

import unicodedata
from collections.abc import Sequence
from datetime import date
from typing import Annotated, Generic, Literal, TypeVar

from pydantic import AwareDatetime, ConfigDict, Field, PlainSerializer, SerializeAsAny, SkipValidation, Strict
from pydantic.dataclasses import dataclass

from xuanpin_contracts.base import Contract, Count, Remark
from xuanpin_contracts.columns import Column
from xuanpin_contracts.money import Money
from xuanpin_contracts.product import Candidate, Centimetres, Grams, Quote
from xuanpin_contracts.statements import AdSpend, OrderRow, Settlement

Label = Literal["negative", "neutral", "positive"]
Platform = Literal["xiaohongshu", "douyin", "bilibili", "weibo", "shopee", "lazada", "tiktok", "amazon"]
Scope = Literal["product", "group"]
EvidenceKind = Literal[
    "listings", "trends", "regions", "notes", "offers", "candidates", "quotes", "orders", "settlements", "ads"
]


def fold(text: str) -> str:
    """The form in which words are compared: no case, no spaces, no full-width letters."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


class Listing(Contract):
    """One Amazon product at one moment. `site` is a host such as `amazon.com`."""

    asin: Annotated[str, Field(pattern="^[A-Z0-9]{10}$")]
    site: str | None = None
    parent_asin: str | None = None
    brand: str | None = None
    title: str | None = None
    category: str | None = None
    price: Money | None = None
    rating: Annotated[float, Field(ge=0, le=5)] | None = None
    review_count: Count | None = None
    recent_review_growth: int | None = None
    best_seller_rank: Count | None = None
    monthly_sales: Count | None = None
    monthly_sales_growth: float | None = None
    item_weight_g: Grams | None = None
    package_weight_g: Grams | None = None
    package_size_cm: tuple[Centimetres, Centimetres, Centimetres] | None = None
    observed_at: AwareDatetime | None = None


# A report holds hundreds. With slots, and without trying each side of the union, they cost half as much.
@dataclass(frozen=True, slots=True, kw_only=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class TrendPoint:
    at: SerializeAsAny[Annotated[Annotated[date, Strict()] | AwareDatetime | date, Field(union_mode="left_to_right")]]
    value: Annotated[float, Field(ge=0, le=100)] | None
    partial: bool = False


class TrendSeries(Contract):
    """A Google Trends index, relative within its own download."""

    term: str
    country: str | None = None
    points: tuple[TrendPoint, ...]


class RegionInterest(Contract):
    term: str
    region: str
    value: float | None
    country: str | None = None


class Note(Contract):
    """A note, a comment or a buyer's review. A comment's `note_id` is its note's `id`."""

    id: Annotated[str, Field(min_length=1, max_length=200)]
    kind: Literal["note", "comment", "review"] = "note"
    note_id: str | None = None
    text: str
    published_at: AwareDatetime | None = None
    likes: Count | None = None
    author: str | None = None
    followers: Count | None = None
    keyword: str | None = None
    label: Label | None = None
    platform: Platform | None = None
    rating: Annotated[int, Field(ge=1, le=5)] | None = None
    shop: str | None = None
    item: str | None = Field(None, description="The SKU or ASIN that was reviewed")
    rival: bool = Field(False, description="The seller says that it is a review of another shop's listing")


class Offer(Contract):
    """A competitor on Shopee or Lazada, at the price that the buyer sees. Its currency tells its market."""

    title: str
    price: Money
    sold: Count | None = Field(None, description="Over the listing's life, or the month's where no more is known")
    monthly_sold: Count | None = None
    shop: str | None = None
    observed_at: AwareDatetime | None = None
    typed: bool = Field(False, description="The seller picked it and typed it in")


class Problem(Contract):
    """A row that was left out or only partly read, numbered as the user's spreadsheet shows it."""

    row: int | None = None
    message: Remark


Record = Listing | TrendSeries | RegionInterest | Note | Offer | Candidate | Quote | OrderRow | Settlement | AdSpend


class Reading(Contract):
    """What one file or reply holds: records of one kind, in its own order."""

    kind: EvidenceKind
    format: str
    records: Annotated[Sequence[Record], SkipValidation, PlainSerializer(list)]
    """Not copied: a large file's are kept packed."""
    problems: tuple[Problem, ...] = ()
    tables: tuple[tuple[Column, ...], ...] = Field((), description="The columns of each table that was read")


class Source(Contract):
    kind: str
    origin: str
    observed_at: AwareDatetime | None


T = TypeVar("T", bound=Contract)


class Sourced(Contract, Generic[T]):
    """A stored record. `observed_at` is the record's own time or, when it has none, its file's."""

    record: T
    origin: str
    observed_at: AwareDatetime
    scope: Scope = "product"


class Findings(Contract):
    """What a stage hands on, beside its own figures."""

    sources: tuple[Source, ...] = ()
    missing: tuple[Remark, ...] = ()
    warnings: tuple[Remark, ...] = ()
