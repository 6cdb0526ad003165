"""The report on one product."""

from typing import Annotated, Literal

from pydantic import AwareDatetime, Field

from xuanpin_contracts.base import Contract, Language, Market, Ratio, Remark
from xuanpin_contracts.crisis import Adjustment, Reassessment, Usage
from xuanpin_contracts.decision import BadCase, Competition, ExpectedUnits, Gate, TrialOrder
from xuanpin_contracts.demand import Trend
from xuanpin_contracts.evidence import Listing, Source
from xuanpin_contracts.money import Money
from xuanpin_contracts.plan import Deal, Prospect
from xuanpin_contracts.profit import Profit, ProfitPolicy
from xuanpin_contracts.results import Result
from xuanpin_contracts.search import Search
from xuanpin_contracts.sentiment import Hazard, Sentiment

Verdict = Literal["test", "check", "quote", "watch", "unknown", "reject", "stop"]
"""In ranking order."""

Star = Annotated[int, Field(ge=1, le=5)] | None


class VerdictPolicy(ProfitPolicy):
    min_cost_share: Ratio = Field(0.25, description="Without a quote, the least share of the price left for the goods")
    poor_negative_ratio: Ratio = Field(0.35, description="The negative share above which word of mouth is poor")
    min_texts_to_judge: int = Field(10, ge=1, description="Texts needed before word of mouth can change a verdict")


def counted_negative_ratio(sentiment: Sentiment | None, adjustment: Adjustment | None) -> float | None:
    """The notes' negative share or, while a crisis is open, the negotiated one."""
    if adjustment and adjustment.negative_ratio is not None:
        return adjustment.negative_ratio
    return sentiment.negative_ratio if sentiment else None


class Stars(Contract):
    trend: Star = None
    sentiment: Star = None
    profit: Star = None


class Report(Contract):
    """Never edited: each change is a new version. `version` is None on a what-if, which is not stored."""

    schema_version: Literal[1] = 1
    product_id: str
    name: str
    version: int | None = None
    outdated: bool = Field(False, description="Facts have come in since this version was made")
    created_at: AwareDatetime
    as_of: AwareDatetime | None = Field(description="The time of the newest evidence")
    kind: Literal["selection", "reassessment", "recovery"] = "selection"
    verdict: Verdict
    score: Annotated[float, Field(ge=1, le=10)] | None
    stars: Stars
    cost: Money | None = Field(None, description="The supplier's quote")
    supplier: str | None = Field(None, description="Whose quote that is")
    deals: tuple[Deal, ...] = Field((), description="Every supplier's prices, cheapest first")
    prospect: Prospect | None = None
    target_margin: float | None = Field(None, description="The margin that `max_cost` still earns")
    listing: Listing | None = None
    sentiment: Sentiment | None = None
    profit: Profit | None = None
    gates: tuple[Gate, ...] = ()
    competition: tuple[Competition, ...] = ()
    expected_units: ExpectedUnits | None = Field(None, description="What a newcomer might sell in the best market")
    bad_case: BadCase | None = None
    test_order: TrialOrder | None = None
    results: tuple[Result, ...] = Field((), description="How it sells in each of the seller's shops")
    reasons: tuple[Remark, ...]
    warnings: tuple[Remark, ...] = ()
    missing: tuple[Remark, ...] = ()
    searches: tuple[Search, ...] = Field((), description="Where to look next, while the verdict waits for evidence")
    changes: tuple[Remark, ...] = Field((), description="What differs from the version before")
    sources: tuple[Source, ...] = ()
    narrative: str = Field("", description="Stored only when a model wrote it; otherwise worded on reading")
    narrative_language: Language | None = None
    supplier_questions: tuple[str, ...] = Field((), description="A model's, written with its narrative")
    usage: Usage = Usage()
    reassessment: Reassessment | None = None
    # The bulk comes last, where it can be added to the rest as it was stored.
    markets: tuple[Profit, ...] = ()
    trends: tuple[Trend, ...] = ()

    @property
    def negative_ratio(self) -> float | None:
        return counted_negative_ratio(self.sentiment, self.reassessment)

    @property
    def blocked_markets(self) -> list[Market]:
        return list(dict.fromkeys(gate.market for gate in self.gates if gate.status == "blocked"))

    @property
    def margin(self) -> float | None:
        """In the best market."""
        return self.profit.net_profit_margin if self.profit and self.profit.quoted else None

    @property
    def hazard_warnings(self) -> list[Hazard]:
        """Harm that too few have told of to stop sales, for the seller to confirm or dismiss."""
        told = self.sentiment.hazards if self.sentiment and self.sentiment.scope == "product" else ()
        return [hazard for hazard in told if not (self.reassessment and hazard.kind in self.reassessment.hazards)]


class RankingRow(Contract):
    """What a table needs of a report, small enough to hold 50,000 of them."""

    product_id: str
    name: str
    version: int | None
    verdict: Verdict
    score: float | None
    stars: Stars
    parent_asin: str | None = None
    brand: str | None = None
    monthly_sales: int | None = None
    best_seller_rank: int | None = None
    review_count: int | None = None
    card: str | None = None
    shelf_price: Money | None = None
    margin: float | None = Field(None, description="None unless the cost is quoted")
    max_cost: Money | None = None
    estimated: bool = Field(False, description="The price, freight or card is assumed")
    in_crisis: bool = False
    outdated: bool = False
    sparkline: tuple[float, ...] = ()
    reason: Remark | None = None
    prospect: Prospect | None = None
    variants: int = Field(0, description="Other variants of the same parent, folded into this row")
