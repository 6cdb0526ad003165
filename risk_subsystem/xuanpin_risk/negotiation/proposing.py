"""The reevaluator's rules: which courses to put forward, given the answers so far."""

from collections.abc import Iterator

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import Course, CrisisPolicy, PricedCourse
from xuanpin_contracts.handoff import Case
from xuanpin_risk.assessment.actions import least_course, limit_on
from xuanpin_risk.assessment.findings import Weighing
from xuanpin_risk.assessment.judgement import describe_ratio
from xuanpin_risk.assessment.totals import in_time
from xuanpin_risk.assessment.weighing import weigh
from xuanpin_risk.intake.describing import describe_events
from xuanpin_risk.negotiation.messages import Proposal, Ruling

STEP, DEEPEST = 5, 50
"""Discounts in points. Less than a step clears no stock."""


def opening(case: Case, policy: CrisisPolicy) -> Proposal:
    """It takes the evidence at its face value, and begins with the courses that disturb least."""
    weighing = weigh(case, (), policy)
    heard = (*describe_events(in_time(case.crisis.standing)), describe_grade(weighing), describe_ratio(weighing))
    courses = _mildest(weighing)
    return Proposal(round=1, courses=courses, says=(*heard, _putting(courses)))


def following(case: Case, ruling: Ruling, policy: CrisisPolicy) -> Proposal | None:
    """None when no answer points to anything better."""
    tried = [answer.course.label for answer in ruling.answers]
    for why, wanted in _ideas(case, ruling, policy):
        if courses := tuple(course for course in wanted if course.label not in tried):
            return Proposal(round=ruling.round + 1, courses=courses, says=(why, _putting(courses)))
    return None


def describe_grade(weighing: Weighing) -> Remark:
    code = "crisis.grade_kinds" if weighing.negative_notes is None else "crisis.grade"
    return remark(code, severity=weighing.severity, notes=weighing.negative_notes)


def describe_choice(chosen: PricedCourse, runner_up: PricedCourse | None) -> Remark:
    if chosen.money and runner_up and runner_up.money:
        beside = {"other": runner_up.label, "other_money": runner_up.money}
        return remark("crisis.choose_over", course=chosen.label, money=chosen.money, **beside)
    return remark("crisis.choose", course=chosen.label)


def _putting(courses: tuple[Course, ...]) -> Remark:
    return remark("crisis.put_forward", courses=[course.label for course in courses])


def _mildest(weighing: Weighing) -> tuple[Course, ...]:
    least = least_course(weighing)
    return (least,) if least.name == "stop" else (Course(name="carry_on"), Course(name="pause_ads"))


def _ideas(case: Case, ruling: Ruling, policy: CrisisPolicy) -> Iterator[tuple[Remark, tuple[Course, ...]]]:
    yield remark("crisis.after_audit"), _mildest(ruling.weighing)
    held, clear = next((c for c in ruling.ranked if c.name == "pause_ads"), None), Course(name="clear")
    if held is None or held.money is None or limit_on(clear, ruling.weighing):
        return
    # A lower price pays only by selling stock that would otherwise be left.
    first = round(100 * policy.clearance_discount)
    discounting = bool(held.unsold) and first >= STEP
    ways_out = (clear, *(Course(name="move", card=card) for card in case.cards[1:]))
    if not discounting:
        yield remark("crisis.try_leaving"), ways_out
        return
    yield remark("crisis.try_discount", unsold=held.unsold), (_discount(first), *ways_out)
    best, depths = _depths_beside_the_best(ruling)
    yield remark("crisis.try_depths", best=best.label), tuple(map(_discount, depths))


def _depths_beside_the_best(ruling: Ruling) -> tuple[PricedCourse, list[int]]:
    """Halves the gap on each side of the best depth so far, within the proxy's limit."""

    def depth(course: Course) -> int:
        return round(100 * (course.discount or 0))

    priced = [course for course in ruling.ranked if course.name in ("pause_ads", "discount")]
    limits = [round(100 * answer.max_discount) for answer in ruling.answers if answer.max_discount is not None]
    best, tried, limit = depth(priced[0]), [*map(depth, priced)], min([DEEPEST, *limits])
    below = max((each for each in tried if each < best), default=best)
    above = min((each for each in tried if each > best), default=limit + 1)
    steps = sorted({*range(STEP, limit, STEP), limit}) if limit >= STEP else []
    gaps = ([step for step in steps if low < step < high] for low, high in ((below, best), (best, above)))
    return priced[0], [gap[len(gap) // 2] for gap in gaps if gap]


def _discount(points: int) -> Course:
    return Course(name="discount", discount=points / 100)
