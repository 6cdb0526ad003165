"""A crisis judged by the rules alone. It takes no negotiation, so a stop never waits for one."""

from collections.abc import Sequence

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import Adjustment, CrisisPolicy
from xuanpin_contracts.handoff import Case, Message, autogen_to_crew, receive
from xuanpin_risk.assessment.actions import ACTIONS, least_course
from xuanpin_risk.assessment.audit import audit, describe_strikes
from xuanpin_risk.assessment.findings import Strike, Weighing
from xuanpin_risk.assessment.totals import in_time
from xuanpin_risk.assessment.weighing import describe_hazards, weigh
from xuanpin_risk.intake.describing import describe_events


def judge(message: Message, policy: CrisisPolicy) -> Message:
    """A sealed `Case` in, a sealed `Adjustment` out."""
    case = receive(message, Case)
    strikes = audit(case)
    return autogen_to_crew(required(case, weigh(case, strikes, policy), strikes, policy))


def required(case: Case, weighing: Weighing, strikes: Sequence[Strike], policy: CrisisPolicy) -> Adjustment:
    """The evidence, with only the actions that it requires."""
    return Adjustment(
        **weighing.model_dump(exclude={"return_rate"}),
        crisis_id=case.crisis.id,
        corrections=sum(event.replaced for event in case.crisis.events),
        baseline_ratio=case.crisis.baseline_ratio,
        stored_ratio=case.negative / case.counted if case.counted else None,
        actions=ACTIONS[least_course(weighing).name],
        agreed=False,
        previous_margin=case.previous_margin,
        previous_verdict=case.previous_verdict,
        evidence=(
            *describe_events(in_time(case.crisis.standing)),
            *describe_hazards(case, strikes, policy),
            *describe_strikes(strikes),
            describe_ratio(weighing),
        ),
        transcript=(),
    )


def describe_ratio(weighing: Weighing) -> Remark:
    return remark(f"crisis.ratio_{weighing.ratio_basis}", ratio=weighing.negative_ratio)
