"""A crisis: what was heard, and what the negotiation made of it."""

from datetime import datetime, timedelta
from typing import Any, Literal, get_args

from pydantic import AwareDatetime, Field, model_validator

from xuanpin_contracts.base import Contract, Count, Ratio, Remark, SomeSettings, remark
from xuanpin_contracts.money import Money
from xuanpin_contracts.sentiment import HazardKind

Severity = Literal["minor", "serious", "critical"]
Kind = Literal["hazard", "recall", "delisting", "unclear", "penalty", "returns", "complaints"]
"""Gravest first. `unclear` is a sentence that may tell of danger, and that a person must read."""
Action = Literal["monitor", "pause_promotion", "discount", "move_market", "clear_stock", "stop_sale"]
CourseName = Literal["carry_on", "pause_ads", "discount", "clear", "move", "stop"]
RatioBasis = Literal["notes", "seller", "assumed", "unknown"]
CrisisStatus = Literal["pending", "open", "calmed", "resolved", "withdrawn"]

STOPPING: frozenset[Kind] = frozenset({"hazard", "recall", "delisting"})
FIGURES: dict[Kind, tuple[str, ...]] = {
    "hazard": ("hazards",),
    "penalty": ("points",),
    "returns": ("returns", "orders"),
    "complaints": ("negative_notes", "influencers", "negative_ratio"),
}
"""The fields of an event that belong to each kind."""


class CrisisPolicy(SomeSettings):
    max_assumed_rise: Ratio = Field(0.2, description="How far a sentence alone may raise the negative share")
    serious_notes: int = Field(30, ge=1, description="Negative notes within a day that make a crisis serious")
    serious_notes_an_hour: int = Field(10, ge=1, description="Negative notes an hour that make a crisis serious")
    critical_notes: int = Field(100, ge=1, description="Negative notes within a day that make a crisis critical")
    influencer_followers: int = Field(10_000, ge=1, description="Followers from which an author is an influencer")
    escalating_influencers: int = Field(3, ge=1, description="Influencers who raise a crisis by one grade")
    stop_sale_authors: int = Field(3, ge=1, description="Authors who must name the same hazard to stop sales")
    crisis_note_days: int = Field(7, ge=1, le=366, description="Days within which those authors must name it")
    serious_return_rate: Ratio = Field(0.1, description="The share of orders returned that makes a crisis serious")
    model_strike_share: Ratio = Field(0.2, description="The most of a crisis's notes that a model may strike")
    clearance_discount: float = Field(0.2, ge=0, lt=1, description="The first discount proposed for clearing stock")
    negotiation_rounds: int = Field(6, ge=1, le=50, description="Rounds of proposals in one negotiation")
    negotiation_seconds: float = Field(90, gt=0, le=3600, description="The time that one negotiation may take")
    negotiation_tokens: int = Field(20_000, ge=0, description="Model tokens that one negotiation may use")


class Usage(Contract):
    model_calls: int = 0
    tokens: int = 0


class CrisisEvent(Contract):
    """One hearing of a crisis, from a person or a monitor (`reported`) or from the detector.

    Its fields are the event: `text` only filled them in. A `recounted` event, stored by format 1, says nothing.
    """

    source: Literal["reported", "detected", "recounted"] = "reported"
    text: str | None = None
    kinds: tuple[Kind, ...] = Field((), description="A figure brings its kind with it")
    at: AwareDatetime | None = Field(None, description="When it was told, which orders the events")
    started_at: AwareDatetime | None = None
    negative_notes: Count | None = None
    further: bool = Field(False, description="The notes or returns come on top of those already heard of")
    window_hours: float | None = Field(None, gt=0)
    influencers: Count | None = None
    hazards: tuple[HazardKind, ...] = ()
    negative_ratio: Ratio | None = None
    returns: Count | None = None
    orders: Count | None = Field(None, description="The orders among which the returns are")
    points: Count | None = Field(None, description="Penalty points")
    replaced: bool = Field(False, description="A correction has taken its place")

    @model_validator(mode="after")
    def _with_the_kinds_of_its_figures(self) -> "CrisisEvent":
        told = {kind for kind, names in FIGURES.items() if any(getattr(self, name) not in (None, ()) for name in names)}
        vars(self)["kinds"] = gravest_first({*self.kinds, *told})
        return self

    def but(self, **fields: Any) -> "CrisisEvent":
        return CrisisEvent(**dict(self) | fields)

    def began(self, told: datetime) -> datetime:
        """A count with no window or start is taken as a day's."""
        return self.started_at or (self.at or told) - timedelta(hours=self.window_hours or 24)


def gravest_first(kinds: set[Kind]) -> tuple[Kind, ...]:
    return tuple(kind for kind in get_args(Kind) if kind in kinds)


class Course(Contract):
    """Something that the seller could do. `card` is the market to move to."""

    name: CourseName
    discount: Ratio | None = None
    card: str | None = None

    @property
    def label(self) -> Remark:
        return remark(f"course.{self.name}", discount=self.discount, card=self.card)


class PricedCourse(Course):
    money: Money | None = Field(None, description="Kept over the stock's life, after what the goods cost")
    units: int | None = Field(None, description="Sold to buyers in that time")
    unsold: int | None = Field(None, description="Left to be sold off")
    monthly_profit: Money | None = None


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
    kinds: tuple[Kind, ...] = ()
    corrections: int = Field(0, description="How many of the crisis's events have been corrected")
    negative_notes: int | None
    influencers: int | None
    hazards: tuple[HazardKind, ...]
    negative_ratio: Ratio | None
    ratio_basis: RatioBasis
    baseline_ratio: Ratio | None
    stored_ratio: Ratio | None = Field(None, description="The share of the stored notes when this was negotiated")
    actions: tuple[Action, ...]
    discount: Ratio | None = None
    course: PricedCourse | None = Field(None, description="The one chosen")
    runner_up: PricedCourse | None = None
    daily_cost: Money | None = Field(None, description="The profit that the crisis costs a day, on that course")
    agreed: bool
    previous_margin: float | None = Field(description="What today's figures would give without the crisis")
    previous_verdict: str
    evidence: tuple[Remark, ...] = ()
    transcript: tuple[Turn, ...]
    usage: Usage = Usage()

    @property
    def stops_sales(self) -> bool:
        return "stop_sale" in self.actions

    @property
    def reason(self) -> Remark:
        """Why it stops or holds the product."""
        if self.hazards:
            return remark("reason.stop_for_hazard", hazards=self.hazards)
        kind = (*self.kinds, "complaints")[0]
        return remark("reason.crisis" if kind == "complaints" else f"crisis_reason.{kind}", severity=self.severity)


class Reassessment(Adjustment):
    money_at_risk: Money | None


class Crisis(Contract):
    """`pending` until a negotiated report takes in all its events.

    `adjustment` is the record of its last report. Nothing is carried from it into the next.
    """

    id: str
    product_id: str
    status: CrisisStatus
    opened_at: AwareDatetime
    started_at: AwareDatetime
    closed_at: AwareDatetime | None = None
    baseline_ratio: Ratio | None = None
    revision: int = Field(0, description="Rises whenever its events change")
    events: tuple[CrisisEvent, ...]
    adjustment: Adjustment | None = None
    cost: Money | None = Field(None, description="Once it is over: the last `daily_cost`, for the time that it lasted")

    @property
    def standing(self) -> list[CrisisEvent]:
        """The events that count."""
        return [event for event in self.events if not event.replaced and event.source != "recounted"]

    @property
    def stops_sales(self) -> bool:
        return self.adjustment is not None and self.adjustment.stops_sales
