"""A crisis: what was heard, and what the negotiation made of it."""

from typing import Literal

from pydantic import AwareDatetime, Field

from xuanpin_contracts.base import Contract, Count, Ratio, Remark
from xuanpin_contracts.money import Money
from xuanpin_contracts.sentiment import HazardKind

Severity = Literal["minor", "serious", "critical"]
Action = Literal["monitor", "pause_promotion", "discount", "stop_sale"]
RatioBasis = Literal["notes", "seller", "assumed", "unknown"]
CrisisStatus = Literal["pending", "open", "calmed", "resolved"]


class CrisisPolicy(Contract):
    max_assumed_rise: Ratio = Field(0.2, description="How far a sentence alone may raise the negative share")
    serious_notes: int = Field(30, ge=1, description="Negative notes within a day that make a crisis serious")
    serious_notes_an_hour: int = Field(10, ge=1, description="Negative notes an hour that make a crisis serious")
    critical_notes: int = Field(100, ge=1, description="Negative notes within a day that make a crisis critical")
    influencer_followers: int = Field(10_000, ge=1, description="Followers from which an author is an influencer")
    escalating_influencers: int = Field(3, ge=1, description="Influencers who raise a crisis by one grade")
    stop_sale_authors: int = Field(3, ge=1, description="Authors who must name the same hazard to stop sales")
    crisis_note_days: int = Field(7, ge=1, le=366, description="Days for which a note counts toward a crisis's grade")
    clearance_discount: float = Field(0.2, ge=0, lt=1, description="The first discount proposed for clearing stock")
    negotiation_rounds: int = Field(5, ge=1, le=50, description="Proposals that one negotiation may make")
    negotiation_seconds: float = Field(90, gt=0, le=3600, description="The time that one negotiation may take")
    negotiation_tokens: int = Field(20_000, ge=0, description="Model tokens that one negotiation may use")


class Usage(Contract):
    model_calls: int = 0
    tokens: int = 0


class CrisisEvent(Contract):
    """One hearing of a crisis, from a person or a monitor (`reported`) or from the detector.

    `further` notes come on top of those already heard of. A `recounted` event, stored by format 1, says nothing.
    """

    source: Literal["reported", "detected", "recounted"] = "reported"
    text: str | None = None
    started_at: AwareDatetime | None = None
    negative_notes: Count | None = None
    further: bool = False
    window_hours: float | None = Field(None, gt=0)
    influencers: Count | None = None
    hazards: tuple[HazardKind, ...] = ()
    negative_ratio: Ratio | None = None


class Turn(Contract):
    """One message of the negotiation. `speaker` is the agent's class name; `by_model` marks a model's decision."""

    speaker: str
    round: int
    says: tuple[Remark, ...]
    by_model: bool = False


class Adjustment(Contract):
    """All that the risk team hands back. It is worked out anew for each report while the crisis is open."""

    crisis_id: str
    severity: Severity
    negative_notes: int | None
    influencers: int | None
    hazards: tuple[HazardKind, ...]
    negative_ratio: Ratio | None
    ratio_basis: RatioBasis
    baseline_ratio: Ratio | None
    stored_ratio: Ratio | None = Field(None, description="The share of the stored notes when this was negotiated")
    actions: tuple[Action, ...]
    discount: Ratio | None = None
    agreed: bool
    previous_margin: float | None = Field(description="What today's figures would give without the crisis")
    previous_verdict: str
    evidence: tuple[Remark, ...] = ()
    transcript: tuple[Turn, ...]
    usage: Usage = Usage()


class Reassessment(Adjustment):
    money_at_risk: Money | None


class Crisis(Contract):
    """`pending` until a negotiated report takes in all its events.

    `adjustment` is the record of its last report. Only its judgement of the evidence is carried into the next.
    """

    id: str
    product_id: str
    status: CrisisStatus
    opened_at: AwareDatetime
    started_at: AwareDatetime
    closed_at: AwareDatetime | None = None
    baseline_ratio: Ratio | None = None
    events: tuple[CrisisEvent, ...]
    adjustment: Adjustment | None = None

    @property
    def stops_sales(self) -> bool:
        return self.adjustment is not None and "stop_sale" in self.adjustment.actions
