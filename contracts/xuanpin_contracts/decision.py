"""What stands between a margin and a purchase order."""

from datetime import date
from typing import Literal

from pydantic import Field

from xuanpin_contracts.base import Contract, Market, Remark
from xuanpin_contracts.evidence import Findings
from xuanpin_contracts.money import Money
from xuanpin_contracts.profit import Profit


class Gate(Contract):
    """`source` is empty when no source backs the rule. One that `holds` keeps its market from earning a test."""

    market: Market
    rule: str
    status: Literal["passed", "blocked", "unchecked"]
    detail: Remark
    source: str
    as_of: date
    holds: bool = False
    suspected: str | None = Field(None, description="The kind that bars or holds it, if only its name says so")
    cards: tuple[str, ...] = Field((), description="Those that it rules out, where others in the market remain")

    @property
    def is_a_mere_gap(self) -> bool:
        """Something is not known, and nothing gives cause for doubt."""
        return self.detail.code in ("profit.goods_unknown", "profit.weight_unknown")


class ExpectedUnits(Contract):
    """What a new listing might sell in a month."""

    low: int
    likely: int
    high: int
    reasoning: Remark


class LocalSales(Contract):
    """What the rivals in one market sell, and at which shelf prices."""

    price: Money | None = Field(description="Half of the units sell at this price or less")
    price_range: tuple[Money, Money] | None = Field(description="Three units in five sell within it")
    monthly_units: int
    period: Literal["month", "captures", "lifetime"] = Field(description="What `monthly_units` was worked out from")
    growth: float | None = Field(description="Of monthly sales, between the last two captures")
    points: tuple[tuple[float, int], ...] = Field(description="Each offer's price and units; the best sellers only")


class Competition(Contract):
    """Shelf prices of the offers that match, in one market. `usable` means that they give a real price.

    `sales` and `newcomer` need enough fresh offers whose sales are known.
    """

    market: Market
    offers: int
    accessories: int
    outliers: int = Field(description="Offers of other goods, or at a stray price")
    quartiles: tuple[Money, Money, Money]
    sold: int | None
    shops: int | None
    top_three_share: float | None
    usable: bool
    sales: LocalSales | None = None
    newcomer: ExpectedUnits | None = None


class Scenario(Contract):
    name: Literal["price", "ads", "weight", "returns", "currency", "all"]
    net_profit: Money
    net_profit_margin: float


class BadCase(Contract):
    scenarios: tuple[Scenario, ...]
    first_to_flip: Remark | None


class TrialOrder(Contract):
    """Money is in the cost's currency."""

    quantity: int
    cash_needed: Money
    max_loss: Money
    quit_when: tuple[Remark, ...]


class ProfitFindings(Findings):
    """`best` is never a blocked market; the bad case and the test order speak of it, and need a quoted cost.

    `weak_demand` holds, for each market, the signs that too little will sell there.
    """

    markets: tuple[Profit, ...] = ()
    best: Profit | None = None
    gates: tuple[Gate, ...] = ()
    barred_everywhere: bool = False
    competition: tuple[Competition, ...] = ()
    weak_demand: dict[Market, tuple[Remark, ...]] = Field(default_factory=dict)
    bad_case: BadCase | None = None
    test_order: TrialOrder | None = None
