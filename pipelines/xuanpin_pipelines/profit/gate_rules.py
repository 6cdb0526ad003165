"""The rules that can bar a product from a market, as `gates.toml` holds them."""

from collections.abc import Iterable
from datetime import date

from pydantic import Field, PositiveFloat

from xuanpin_contracts.base import Contract, Market
from xuanpin_contracts.product import certificate_key


class GoodsRule(Contract):
    """Any one of `certificates` satisfies it. With none listed, nothing does. Unless it `blocks`, it only warns."""

    name: str
    markets: tuple[Market, ...]
    goods: tuple[str, ...]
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
    title_words: dict[str, tuple[str, ...]] = Field(default_factory=dict, description="More words for a kind of goods")

    def over(self, bundled: "GateRules") -> "GateRules":
        """A copy made before a kind of goods had rules must not let it through, so those stay in force."""
        named = {kind for rule in self.rules for kind in rule.goods}
        kept = (
            rule.model_copy(update={"goods": goods, "as_of": rule.as_of or bundled.as_of})
            for rule in bundled.rules
            if (goods := tuple(kind for kind in rule.goods if kind not in named))
        )
        return self.model_copy(update={"rules": (*self.rules, *kept)})
