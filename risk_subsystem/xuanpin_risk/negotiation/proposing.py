"""The reevaluator's rules: what to count and what to do, and how to answer a refusal."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import Action, CrisisPolicy
from xuanpin_contracts.handoff import Case
from xuanpin_risk.assessment.actions import in_order, permitted_actions, required_actions
from xuanpin_risk.assessment.findings import Strike
from xuanpin_risk.assessment.judgement import describe_ratio
from xuanpin_risk.assessment.weighing import weigh
from xuanpin_risk.intake.describing import describe_events
from xuanpin_risk.negotiation.messages import Limits, Proposal

SMALLEST_DISCOUNT = 0.05
"""Less than this clears no stock."""


@dataclass(frozen=True)
class Position:
    """What the reevaluator has conceded so far. It opens by taking all evidence at its face value."""

    strikes: tuple[Strike, ...] = ()
    bounded: bool = False
    max_discount: float = 1
    required: tuple[Action, ...] = ()
    model_choice: tuple[Action, ...] | None = None

    def after(self, strikes: Iterable[Strike], limits: Limits) -> "Position":
        return replace(
            self,
            strikes=(*self.strikes, *strikes),
            bounded=self.bounded or limits.max_ratio is not None,
            max_discount=self.max_discount if limits.max_discount is None else limits.max_discount,
            required=(*self.required, *limits.required_actions),
        )


def propose(case: Case, position: Position, policy: CrisisPolicy, previous: Proposal | None) -> Proposal:
    weighing = weigh(case, position.strikes, policy, policy.max_assumed_rise if position.bounded else 1)
    wanted = position.model_choice or (*required_actions(weighing), "discount")
    actions = set(permitted_actions(case, weighing)) & {"monitor", *wanted, *position.required}
    discount = min(policy.clearance_discount, position.max_discount)
    if discount < SMALLEST_DISCOUNT:
        actions.discard("discount")
    proposal = Proposal(
        round=previous.round + 1 if previous else 1,
        weighing=weighing,
        strikes=position.strikes,
        actions=in_order(actions),
        discount=discount if "discount" in actions else None,
    )
    opening = _concessions(previous, proposal) if previous else describe_events(case.crisis.events)
    return proposal.model_copy(update={"says": (*opening, *_terms(proposal, previous))})


def _concessions(previous: Proposal, proposal: Proposal) -> Iterator[Remark]:
    if struck := len(proposal.strikes) - len(previous.strikes):
        yield remark("crisis.concede_strikes", count=struck)
    if previous.discount and not proposal.discount:
        yield remark("crisis.concede_discount")


def _terms(proposal: Proposal, previous: Proposal | None) -> Iterator[Remark]:
    """The proposal in words. After the first round, only what changed and the actions."""
    now, before = proposal.weighing, previous.weighing if previous else None
    if not before or (now.severity, now.negative_notes) != (before.severity, before.negative_notes):
        code = "crisis.grade" if now.negative_notes is not None else "crisis.grade_uncounted"
        yield remark(code, severity=now.severity, notes=now.negative_notes)
    if now.hazards and not before:
        yield remark("crisis.hazards", hazards=now.hazards)
    if not before or now.negative_ratio != before.negative_ratio:
        yield describe_ratio(now)
    yield remark("crisis.propose", actions=proposal.actions)
    if proposal.discount:
        yield remark("crisis.propose_discount", discount=proposal.discount)
