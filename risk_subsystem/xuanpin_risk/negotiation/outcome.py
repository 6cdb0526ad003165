"""A finished conversation, made into the adjustment that the backbone applies."""

from collections.abc import Iterator, Sequence

from xuanpin_contracts.base import remark
from xuanpin_contracts.crisis import Adjustment, CrisisPolicy, PricedCourse, Turn, Usage
from xuanpin_contracts.handoff import Case
from xuanpin_contracts.money import Money
from xuanpin_risk.assessment.actions import ACTIONS, least_course
from xuanpin_risk.assessment.judgement import required
from xuanpin_risk.assessment.weighing import weigh
from xuanpin_risk.negotiation.messages import Audit, Proposal, Ruling, Speech
from xuanpin_risk.negotiation.outlook import yuan

DAYS_A_MONTH = 30


def conclude(case: Case, conversation: Sequence[tuple[str, Speech]], policy: CrisisPolicy, usage: Usage) -> Adjustment:
    """Cut short, it takes the best course that was priced or, with none, the one that the evidence requires."""
    speeches = [speech for _, speech in reversed(conversation)]
    strikes = next((speech.strikes for speech in speeches if isinstance(speech, Audit)), ())
    ruling = next((speech for speech in speeches if isinstance(speech, Ruling)), None)
    chosen = speeches[0].chosen if isinstance(speeches[0], Proposal) else None
    weighing = ruling.weighing if ruling else weigh(case, strikes, policy)
    ranked = (ruling and ruling.ranked) or [PricedCourse(**dict(least_course(weighing)))]
    course = chosen or ranked[0]
    transcript = [turn for speaker, speech in conversation for turn in _turns(speaker, speech)]
    if not chosen:
        closing = remark("crisis.cut_short", course=course.label)
        transcript.append(Turn(speaker=conversation[0][0], round=speeches[0].round, says=(closing,)))
    terms = {
        "actions": ACTIONS[course.name],
        "discount": course.discount,
        "course": course,
        "runner_up": runner_up(course, ranked),
        "daily_cost": _daily_cost(ruling.usual_monthly_profit if ruling else None, course.monthly_profit),
        "agreed": chosen is not None,
        "transcript": tuple(transcript),
        "usage": usage,
    }
    return required(case, weighing, strikes, policy).model_copy(update=terms)


def runner_up(chosen: PricedCourse, ranked: Sequence[PricedCourse]) -> PricedCourse | None:
    """The best of another sort: the same discount, a little deeper, is no alternative."""
    return next((course for course in ranked if (course.name, course.card) != (chosen.name, chosen.card)), None)


def _daily_cost(usual: Money | None, now: Money | None) -> Money | None:
    return yuan(max(0, float(usual.amount - now.amount)) / DAYS_A_MONTH) if usual and now else None


def _turns(speaker: str, speech: Speech) -> Iterator[Turn]:
    """A model's choice comes before the words that confirm it, and its challenges after the rules' audit."""
    own = Turn(speaker=speaker, round=speech.round, says=speech.says)
    models = Turn(speaker=speaker, round=speech.round, says=speech.model_says, by_model=True)
    return (turn for turn in ((models, own) if isinstance(speech, Proposal) else (own, models)) if turn.says)
