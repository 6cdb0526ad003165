"""A language model's advice. It picks from lists that the rules drew up, and none of its prose is kept."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import Action, CrisisPolicy
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.errors import OutOfTime
from xuanpin_contracts.handoff import Case
from xuanpin_contracts.model import QUOTED, ChatModel, ModelFailed, Reply, ReplyRefused, ask_json
from xuanpin_contracts.sentiment import LabelledNote
from xuanpin_risk.assessment.actions import in_order, permitted_actions
from xuanpin_risk.assessment.audit import describe_strikes
from xuanpin_risk.assessment.findings import Strike
from xuanpin_risk.assessment.weighing import standing, weigh
from xuanpin_risk.negotiation.threads import within

NOTES_SHOWN = 25
NOTE_LENGTH = 200
REPORTS_SHOWN = 3
REPLY_TOKENS = 1_000

_CHOOSE = f"""You advise a seller whose product is being criticised on Xiaohongshu. {QUOTED}
Read `reports` and `notes`, then choose what to do today from `permitted_actions`:
monitor (keep watching), pause_promotion (stop paying for traffic), discount (cut the price to clear stock: only when
the complaints will last and the product is safe), stop_sale (take it off sale).
Reply with JSON alone, in this form: {{"actions": ["monitor"]}}"""
_CHALLENGE = f"""You audit Xiaohongshu notes that were counted as complaints about `product`. {QUOTED}
Challenge a note only when it plainly is one of these: other_model (about another model of the product), off_topic
(about something else), advert (promoting a rival), not_a_complaint. When in doubt, leave it: the list may be empty.
Reply with JSON alone, in this form: {{"challenges": [{{"id": "...", "reason": "off_topic"}}]}}"""


class _Choice(BaseModel):
    actions: list[Action]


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

    async def choose_actions(self, case: Case) -> tuple[tuple[Action, ...], list[Remark]]:
        weighing = weigh(case, (), self.policy)
        permitted = permitted_actions(case, weighing)
        data = {
            "product": case.names,
            "reports": [event.text for event in case.crisis.events if event.text][-REPORTS_SHOWN:],
            "notes": [note.text[:NOTE_LENGTH] for note in _most_read(case.notes)],
            "findings": weighing.model_dump(include={"severity", "negative_notes", "influencers", "hazards"}),
            "permitted_actions": permitted,
        }
        choice = await self._ask(_CHOOSE, data, _Choice)
        if not choice.actions or not set(choice.actions) <= set(permitted):
            raise NoAdvice("nonsense")
        actions = in_order(choice.actions)
        return actions, [remark("crisis.model_chose", actions=actions)]

    async def challenge(self, case: Case, strikes: Sequence[Strike]) -> tuple[list[Strike], list[Remark]]:
        """A note that names a hazard is not open to challenge."""
        notes = _most_read([note for note in standing(case, strikes) if not note.hazards])
        if not notes:
            return [], []
        data = {"product": case.names, "notes": [{"id": note.id, "text": note.text[:NOTE_LENGTH]} for note in notes]}
        reply = await self._ask(_CHALLENGE, data, _Challenges)
        reasons = {challenge.id: challenge.reason for challenge in reply.challenges}
        if not reasons.keys() <= {note.id for note in notes}:
            raise NoAdvice("nonsense")
        struck = [Strike(note_id=note_id, reason=reason, by_model=True) for note_id, reason in reasons.items()]
        return struck, list(describe_strikes(struck)) or [remark("crisis.model_no_challenge", count=len(notes))]

    async def _ask(self, instructions: str, data: object, expected: type[Reply]) -> Reply:
        quoted = json.dumps(data, ensure_ascii=False)
        # A token a character is about right for Chinese and generous for English.
        if self.model.usage.tokens + len(instructions) + len(quoted) + REPLY_TOKENS > self.policy.negotiation_tokens:
            raise NoAdvice("tokens")
        deadline = Deadline(self.policy.negotiation_seconds / 3)
        try:
            return await within(deadline, lambda: ask_json(self.model, instructions, data, expected, deadline))
        except OutOfTime:
            raise NoAdvice("late") from None
        except ReplyRefused:
            raise NoAdvice("nonsense") from None
        except ModelFailed:
            raise NoAdvice("failed") from None


def _most_read(notes: Sequence[LabelledNote]) -> list[LabelledNote]:
    return sorted(notes, key=lambda note: -(note.likes or 0))[:NOTES_SHOWN]
