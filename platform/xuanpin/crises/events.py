"""From a sentence and fields to an event, and whether it has been heard before."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import ValidationError

from xuanpin.infra.settings import Settings
from xuanpin_contracts.crisis import FIGURES, Crisis, CrisisEvent, Kind
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import fold
from xuanpin_contracts.sentiment import HazardKind
from xuanpin_pipelines.files.values.amounts import parse_count, parse_number, parse_ratio
from xuanpin_pipelines.sentiment.hazards import find_hazards
from xuanpin_risk.intake.sentences import MAX_WINDOW_HOURS, checked, read_event

CLOCK_ERROR = timedelta(hours=1)
RETRY = timedelta(minutes=10)
"""Within it, a second "another 50" is the same one delivered again."""
LATE_DELIVERY = timedelta(days=1)

TYPED: dict[str, Callable[[str], float]] = {
    "negative_notes": parse_count,
    "window_hours": lambda text: float(parse_number(text)),
    "influencers": parse_count,
    "negative_ratio": parse_ratio,
    "returns": parse_count,
    "orders": parse_count,
    "points": parse_count,
}
"""How each figure is read as a person types it."""


def understand(
    settings: Settings,
    text: str | None = None,
    *,
    kinds: Sequence[Kind] = (),
    hazards: Sequence[HazardKind] = (),
    **fields: Any,
) -> CrisisEvent:
    """A field overrules the sentence, and the hazards of both count. With `kinds`, it is read for those alone."""
    given = {name: value for name, value in fields.items() if value is not None}
    if "negative_notes" in given or "returns" in given:
        given.setdefault("further", False)
    event_of(kinds=("complaints",), **given)
    if not text:
        return event_of(kinds=kinds, hazards=hazards, **given)
    said = read_event(text, lambda words: find_hazards(words, settings), settings, **given)
    others = {name for kind, names in FIGURES.items() if kinds and kind not in kinds for name in names} - given.keys()
    read = said.model_dump(exclude=others)
    return event_of(**read | {"kinds": kinds or said.kinds, "hazards": (*read.get("hazards", ()), *hazards)})


def event_of(**fields: Any) -> CrisisEvent:
    """The fields as they are. `text` is kept beside them, and not read."""
    try:
        event = CrisisEvent(**fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput(f"crisis_field.{fault['loc'][0]}", given=str(fault["input"])) from error
    if event.text or not event.kinds:
        checked(event.text or "")
    now = datetime.now(UTC)
    ages = [now - at for at in (event.started_at, event.at) if at]
    if (event.window_hours or 0) > MAX_WINDOW_HOURS or any(
        not -CLOCK_ERROR <= age <= timedelta(hours=MAX_WINDOW_HOURS) for age in ages
    ):
        raise BadInput("error.crisis_start")
    if event.orders is not None and (event.returns is None or event.returns > event.orders):
        raise BadInput("crisis_error.returns")
    hazards = tuple(dict.fromkeys(event.hazards)) or (("other",) if "hazard" in event.kinds else ())
    end = event.started_at and event.window_hours and event.started_at + timedelta(hours=event.window_hours)
    return event.but(hazards=hazards, at=event.at or (end if end and end < now else None))


def identity(event: CrisisEvent) -> CrisisEvent:
    return event.but(text=fold(event.text or ""), hazards=tuple(sorted(event.hazards)), at=None, replaced=False)


def repeats(event: CrisisEvent, crisis: Crisis, now: datetime) -> CrisisEvent | None:
    """The crisis's event of which this one is a second delivery. Without a time of its own, the clock must tell."""

    def is_the_same(twin: CrisisEvent) -> bool:
        told = twin.at or now
        if event.at:
            return event.at == told
        if crisis.status == "withdrawn":
            return False
        if event.started_at:
            return True
        if event.further:
            return now - told < RETRY
        return now - (told if twin.replaced else crisis.closed_at or now) < LATE_DELIVERY

    wanted = identity(event)
    return next((twin for twin in crisis.events if identity(twin) == wanted and is_the_same(twin)), None)
