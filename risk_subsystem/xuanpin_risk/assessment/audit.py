"""The auditor's rules: which of a crisis's notes do not hold."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.handoff import Case
from xuanpin_contracts.sentiment import LabelledNote
from xuanpin_risk.assessment.findings import Strike, StrikeReason

_MODEL_NAME = re.compile(r"(?<![a-z\d])([a-z]{1,10})[ -]?(\d{1,5})(?![\d.])")
_GENERATION = re.compile(r"(?<![上下前这新])([1-9一二三四五六七八九])(代)(?![购理言表替])")
_COMPARISON = re.compile(r"比|不如|换|升级|之前|以前|than|upgrad|switch|compar|unlike|\bvs\b")
_EXAMPLES = 3


def author_of(note: LabelledNote) -> str:
    """A note with no author stands for itself. A seller's own ids repeat, so its text is part of its name."""
    return note.author or f"{note.id} {note.text}"


def audit(case: Case) -> tuple[Strike, ...]:
    """Of several notes by one author, or with one wording, the first stands."""
    began = case.crisis.started_at
    oldest = min((event.began(began) for event in case.crisis.events if event.source == "detected"), default=began)
    own_models = _models(" ; ".join(case.names))
    authors: set[str] = set()
    wordings: set[str | None] = set()
    strikes = []
    for note in sorted(case.notes, key=lambda note: (note.label != "negative", note.published_at or began, note.id)):
        faults: dict[StrikeReason, bool] = {
            "old": note.published_at is None or note.published_at < oldest,
            "advert": note.advert,
            "off_topic": note.off_topic,
            "other_model": _is_about_another_model(note.text, own_models),
            "copy": note.wording is not None and note.wording in wordings,
            "repeat": author_of(note) in authors,
        }
        reason = next((reason for reason, found in faults.items() if found), None)
        if reason:
            strikes.append(Strike(note_id=note.id, reason=reason))
        else:
            authors.add(author_of(note))
        if reason in (None, "repeat"):
            wordings.add(note.wording)
    return tuple(strikes)


def describe_strikes(strikes: Sequence[Strike]) -> Iterable[Remark]:
    for (reason, by_model), count in Counter((strike.reason, strike.by_model) for strike in strikes).items():
        ids = [strike.note_id for strike in strikes if (strike.reason, strike.by_model) == (reason, by_model)]
        if by_model:
            yield remark("crisis.model_struck", reason=reason, count=count, ids=ids)
        else:
            yield remark("crisis.struck", reason=reason, count=count, ids=ids[:_EXAMPLES])


def _models(text: str) -> set[tuple[str, int]]:
    """Each series and number that a text names: X200 is ("x", 200) and 二代 is ("代", 2)."""
    text = unicodedata.normalize("NFKC", text).lower()
    lettered = {(series, int(number)) for series, number in _MODEL_NAME.findall(text)}
    return lettered | {(series, int(unicodedata.numeric(number))) for number, series in _GENERATION.findall(text)}


def _is_about_another_model(text: str, own_models: set[tuple[str, int]]) -> bool:
    """It names another number of the product's series and never the product's, and is not comparing the two."""
    named = _models(text) if own_models else set()
    same_series = {series for series, _ in named} & {series for series, _ in own_models}
    return bool(same_series) and not named & own_models and not _COMPARISON.search(text.lower())
