"""The rules that can bar a product from a market, as `gates.toml` holds them."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cached_property

from pydantic import Field, PositiveFloat

from xuanpin_contracts.base import Contract, Market
from xuanpin_contracts.product import GoodsKind, certificate_key
from xuanpin_pipelines.profit.titles import any_word


class GoodsRule(Contract):
    """Any one of `certificates` satisfies it. With none listed, nothing does."""

    name: str
    markets: tuple[Market, ...]
    goods: tuple[GoodsKind, ...]
    certificates: tuple[str, ...] = ()
    source: str = ""
    as_of: date | None = None
    blocks: bool = True

    def is_met_by(self, held: Iterable[str]) -> bool:
        return not {certificate_key(name) for name in self.certificates}.isdisjoint(map(certificate_key, held))


class ParcelLimit(Contract):
    max_kg: PositiveFloat
    max_side_cm: PositiveFloat | None = None
    max_three_sides_cm: PositiveFloat | None = None
    source: str = ""
    as_of: date | None = None


class GateRules(Contract):
    """`as_of` dates every rule that has no date of its own."""

    as_of: date
    rules: tuple[GoodsRule, ...] = ()
    parcels: dict[Market, ParcelLimit] = Field(default_factory=dict)
    title_words: dict[GoodsKind, tuple[str, ...]] = Field(default_factory=dict)

    @cached_property
    def title_patterns(self) -> dict[GoodsKind, re.Pattern[str]]:
        return {kind: any_word(words) for kind, words in self.title_words.items() if words}
