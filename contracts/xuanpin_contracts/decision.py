"""What stands between a margin and a purchase order."""

from datetime import date
from typing import Literal

from pydantic import Field

from xuanpin_contracts.base import Contract, Market, Remark
from xuanpin_contracts.evidence import Findings
from xuanpin_contracts.money import Money
from xuanpin_contracts.profit import Profit


class Gate(Contract):
    """`source` is empty when no source backs the rule."""

    market: Market
    rule: str
    status: Literal["passed", "blocked", "unchecked"]
    detail: Remark
    source: str
    as_of: date


class ExpectedUnits(Contract):
    """What a new listing might sell in a month."""

    low: int
    likely: int
    high: int
    reasoning: Remark


class Competition(Contract):
    """Shelf prices of the offers that match, in one market. `usable` means that the median counts as a real price."""

    market: Market
    offers: int
    accessories: int
    outliers: int = Field(description="Offers of other goods, or at a stray price")
    quartiles: tuple[Money, Money, Money]
    sold: int | None
    shops: int | None
    top_three_share: float | None
    usable: bool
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
    """`best` is never a blocked market; the bad case and the test order speak of it, and need a quoted cost."""

    markets: tuple[Profit, ...] = ()
    best: Profit | None = None
    gates: tuple[Gate, ...] = ()
    barred_everywhere: bool = False
    competition: tuple[Competition, ...] = ()
    bad_case: BadCase | None = None
    test_order: TrialOrder | None = None
