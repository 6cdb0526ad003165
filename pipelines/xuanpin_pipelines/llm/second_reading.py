"""A model's reading of the texts that the classifier was least sure of."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from pydantic import BaseModel, JsonValue, StrictBool, ValidationError

from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.evidence import Label, Scope
from xuanpin_contracts.model import QUOTED, ChatModel, ReplyRefused, ask_json
from xuanpin_contracts.sentiment import LabelledNote

BATCH = 25
AMONG_THE_NEWEST = 200
SURE = 0.8
TEXT_LENGTH = 200

_INSTRUCTIONS = f"""You read Xiaohongshu notes and comments for a seller. {QUOTED}
Give each of `texts` a label. negative: a complaint about the product, its price or its service. positive: praise, or
intent to buy. neutral: a question, a fact or chatter.
Set `about` to false only if the text is plainly about something other than `subject`. When in doubt, true.
Reply with JSON alone, in this form: {{"texts": [{{"id": 1, "label": "neutral", "about": true}}]}}"""


class Reading(NamedTuple):
    """`label` is None where the classifier's is to stand."""

    note: LabelledNote
    label: Label | None
    off_topic: bool


class _Text(BaseModel):
    id: int
    label: Label
    about: StrictBool = True


class _Texts(BaseModel):
    texts: list[JsonValue]


def doubtful(oldest_first: Sequence[LabelledNote]) -> list[LabelledNote]:
    """Those that a model has read keep their places, so the same notes never give a second batch.

    A label from the seller or a file is not in doubt, and a text that names a hazard is never put to a model.
    """
    unsure = [
        note
        for note in oldest_first[-AMONG_THE_NEWEST:]
        if note.labelled_by in ("classifier", "model") and not note.hazards and (note.confidence or SURE) < SURE
    ]
    return sorted(unsure, key=lambda note: note.confidence or SURE)[:BATCH]


def read_again(
    model: ChatModel, notes: Sequence[LabelledNote], name: str, scope: Scope, deadline: Deadline
) -> list[Reading]:
    """One reading for each note. Those that the reply leaves out or garbles stay as they were."""
    numbered = dict(enumerate(notes, start=1))
    data = {
        "subject": {"this product" if scope == "product" else "any product of the same kind as": name[:TEXT_LENGTH]},
        "texts": [{"id": number, "text": note.text[:TEXT_LENGTH]} for number, note in numbered.items()],
    }
    said: dict[int, _Text] = {}
    for entry in ask_json(model, _INSTRUCTIONS, data, _Texts, deadline).texts:
        with suppress(ValidationError):
            text = _Text.model_validate(entry)
            said[text.id] = text
    if not said or not said.keys() <= numbered.keys():
        raise ReplyRefused("model.nonsense")
    return [_reading(note, said.get(number)) for number, note in numbered.items()]


def _reading(note: LabelledNote, said: _Text | None) -> Reading:
    # The label of an off-topic text is not kept: it may be a real complaint about another of the seller's products.
    return Reading(note, said.label if said and said.about else None, off_topic=bool(said and not said.about))
