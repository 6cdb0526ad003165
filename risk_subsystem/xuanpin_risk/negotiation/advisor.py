"""A language model's advice. It picks from lists that the rules drew up, and none of its prose is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import CrisisPolicy, PricedCourse
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.errors import OutOfTime
from xuanpin_contracts.handoff import Case
from xuanpin_contracts.model import QUOTED, ChatModel, ModelFailed, Reply, ReplyRefused, ask_json
from xuanpin_contracts.sentiment import LabelledNote
from xuanpin_risk.assessment.audit import describe_strikes
from xuanpin_risk.assessment.findings import Strike
from xuanpin_risk.assessment.weighing import standing
from xuanpin_risk.negotiation.messages import Ruling
from xuanpin_risk.negotiation.threads import within

NOTES_SHOWN = 25
NOTE_LENGTH = 200
REPORTS_SHOWN = 3
LEEWAY = Decimal("0.1")
"""How much less than the best a course may keep, and still be the model's to choose."""

_CHOOSE = f"""You advise a seller whose product is in a crisis. {QUOTED}
Read `reports` and `notes`, then choose one of `courses` whose `open` is true. Each has the money that it keeps, or the
limit that forbids it. Take the one that keeps most, unless what you read shows that another suits the case better.
Reply with JSON alone, in this form: {{"course": 1}}"""
_CHALLENGE = f"""You audit Xiaohongshu notes that were counted as complaints about `product`. {QUOTED}
Challenge a note only when it plainly is one of these: other_model (about another model of the product), off_topic
(about something else), advert (promoting a rival), not_a_complaint. When in doubt, leave it: the list may be empty.
Reply with JSON alone, in this form: {{"challenges": [{{"id": "...", "reason": "off_topic"}}]}}"""


class _Choice(BaseModel):
    course: int


class _Challenge(BaseModel, coerce_numbers_to_str=True):
    id: str
    reason: Literal["other_model", "off_topic", "advert", "not_a_complaint"]


class _Challenges(BaseModel):
    challenges: list[_Challenge]


class NoAdvice(Exception):
    """The model gave no usable answer, so the rules decide. `remark` says why."""

    def __init__(self, cause: Literal["failed", "late", "nonsense", "tokens"]) -> None:
        self.remark = remark("crisis.model_unseated", cause=cause)


@dataclass(frozen=True)
class ModelAdvisor:
    """Each question is asked once, for a third of the time at most, so the rules always have time left to decide."""

    model: ChatModel
    policy: CrisisPolicy

    async def choose(self, case: Case, ruling: Ruling) -> PricedCourse:
        best, answers = ruling.ranked[0].money, dict(enumerate(ruling.answers, 1))
        least = best.amount - LEEWAY * abs(best.amount) if best else None
        choices = {
            number: answer.course
            for number, answer in answers.items()
            if not answer.refusal and (least is None or (answer.course.money and answer.course.money.amount >= least))
        }
        data = {
            "product": case.names,
            "reports": [event.text for event in case.crisis.standing if event.text][-REPORTS_SHOWN:],
            "notes": [note.text[:NOTE_LENGTH] for note in _most_read(case.notes)],
            "findings": ruling.weighing.model_dump(exclude={"ratio_basis"}),
            "courses": [
                {"number": number, "open": number in choices, "refusal": answer.refusal and answer.refusal.code}
                | answer.course.model_dump(mode="json", exclude_none=True)
                for number, answer in answers.items()
            ],
        }
        choice = await self._ask(_CHOOSE, data, _Choice)
        if choice.course not in choices:
            raise NoAdvice("nonsense")
        return choices[choice.course]

    async def challenge(self, case: Case, strikes: Sequence[Strike]) -> tuple[list[Strike], list[Remark]]:
        """A note that names a hazard is not open to challenge, and only a bounded share of the rest can be struck."""
        left = standing(case, strikes)
        notes, most = _most_read([n for n in left if not n.hazards]), int(len(left) * self.policy.model_strike_share)
        if not (notes and most):
            return [], []
        data = {"product": case.names, "notes": [{"id": note.id, "text": note.text[:NOTE_LENGTH]} for note in notes]}
        reply = await self._ask(_CHALLENGE, data, _Challenges)
        reasons = {challenge.id: challenge.reason for challenge in reply.challenges}
        if not reasons.keys() <= {note.id for note in notes}:
            raise NoAdvice("nonsense")
        struck = [Strike(note_id=note_id, reason=reason, by_model=True) for note_id, reason in reasons.items()][:most]
        says = list(describe_strikes(struck)) or [remark("crisis.model_no_challenge", count=len(notes))]
        if len(reasons) > most:
            says.append(remark("crisis.model_bounded", asked=len(reasons), most=most))
        return struck, says

    async def _ask(self, instructions: str, data: object, expected: type[Reply]) -> Reply:
        deadline = Deadline(self.policy.negotiation_seconds / 3)
        try:
            return await within(deadline, lambda: ask_json(self.model, instructions, data, expected, deadline))
        except OutOfTime:
            raise NoAdvice("late") from None
        except ReplyRefused:
            raise NoAdvice("nonsense") from None
        except ModelFailed as error:
            raise NoAdvice("tokens" if error.remark.code == "model.run_limit" else "failed") from None


def _most_read(notes: Sequence[LabelledNote]) -> list[LabelledNote]:
    return sorted(notes, key=lambda note: -(note.likes or 0))[:NOTES_SHOWN]
