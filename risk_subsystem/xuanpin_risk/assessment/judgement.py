"""A crisis judged by the rules alone. It takes no negotiation, so a stop never waits for one."""

from collections.abc import Sequence

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import Adjustment, CrisisPolicy
from xuanpin_contracts.handoff import Case, Message, autogen_to_crew, receive
from xuanpin_risk.assessment.actions import in_order, required_actions
from xuanpin_risk.assessment.audit import audit, describe_strikes
from xuanpin_risk.assessment.findings import Strike, Weighing
from xuanpin_risk.assessment.weighing import describe_hazards, weigh
from xuanpin_risk.intake.describing import describe_events


def judge(message: Message, policy: CrisisPolicy) -> Message:
    """A sealed `Case` in, a sealed `Adjustment` out."""
    case = receive(message, Case)
    strikes = audit(case, policy)
    return autogen_to_crew(required(case, weigh(case, strikes, policy, policy.max_assumed_rise), strikes, policy))


def required(case: Case, weighing: Weighing, strikes: Sequence[Strike], policy: CrisisPolicy) -> Adjustment:
    """The evidence, with only the actions that it requires."""
    return Adjustment(
        **dict(weighing),
        crisis_id=case.crisis.id,
        baseline_ratio=case.crisis.baseline_ratio,
        stored_ratio=case.negative / case.counted if case.counted else None,
        actions=in_order(required_actions(weighing)),
        agreed=False,
        previous_margin=case.previous_margin,
        previous_verdict=case.previous_verdict,
        evidence=(
            *describe_events(case.crisis.events),
            *describe_hazards(case, strikes, policy),
            *describe_strikes(strikes),
            describe_ratio(weighing),
        ),
        transcript=(),
    )


def describe_ratio(weighing: Weighing) -> Remark:
    return remark(f"crisis.ratio_{weighing.ratio_basis}", ratio=weighing.negative_ratio)
