"""What several reported events add up to. They are taken in the order of their times, not of their arrival."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from xuanpin_contracts.crisis import STOPPING, Crisis, CrisisEvent, CrisisPolicy
from xuanpin_risk.assessment.grading import grade, gravest

HOUR = timedelta(hours=1)
REOPENING_GROWTH = 2
REOPENING_NOTES = 10


def in_time(events: Iterable[CrisisEvent]) -> list[CrisisEvent]:
    return sorted(events, key=lambda e: (e.at.timestamp() if e.at else 0, e.further, e.model_dump_json()))


def with_totals(events: Iterable[CrisisEvent], stored: Sequence[datetime] = ()) -> list[CrisisEvent]:
    """Each event with its window, and the running total after each that says "further".

    Events often tell of the same notes, so the others do not add. `stored` are the times of the notes already seen.
    """
    ordered = in_time(events)
    totals = [event for event in ordered if not event.further]
    # "Another 50" is on top of something, even if that was told later.
    notes = next((event.negative_notes for event in totals if event.negative_notes), 0)
    returns, orders = next(((event.returns, event.orders) for event in totals if event.returns), (0, None))
    began = min([*(event.began(event.at) for event in ordered if event.at), *stored[:1]], default=None)
    found = [event.but(window_hours=event.window_hours or _hours(event.started_at, event.at)) for event in ordered]
    for event in ordered:
        orders = max(orders or 0, event.orders or 0) or None
        if not event.further:
            notes, returns = max(notes, event.negative_notes or 0), max(returns, event.returns or 0)
            continue
        if event.negative_notes:
            seen = bisect_left(stored, event.at - HOUR * (event.window_hours or 1)) if event.at else 0
            notes = max(notes, seen) + event.negative_notes
            found.append(CrisisEvent(negative_notes=notes, window_hours=_hours(began, event.at)))
        if event.returns:
            returns += event.returns
            found.append(CrisisEvent(returns=returns, orders=orders))
    return found


def settled_by(crisis: Crisis) -> list[CrisisEvent]:
    """What a closed crisis dealt with. A report that was withdrawn dealt with nothing."""
    return [event for event in crisis.standing if crisis.status != "withdrawn" or event.source == "detected"]


def is_worse(event: CrisisEvent, known: Sequence[CrisisEvent], policy: CrisisPolicy) -> bool:
    """Whether late news of a closed crisis holds something that the seller did not know when closing it."""
    if not known:
        return True
    totals = with_totals(known)
    worst = gravest(*(grade(each, policy) for each in totals))
    notes = max((each.negative_notes for each in totals if each.negative_notes is not None), default=None)
    doubled = notes is not None and (event.negative_notes or 0) >= max(
        REOPENING_GROWTH * notes, notes + REOPENING_NOTES
    )
    causes = {cause for each in known for cause in (*each.hazards, *each.kinds)}
    new_cause = not causes >= {*event.hazards, *(STOPPING | {"unclear"}).intersection(event.kinds)}
    return doubled or new_cause or gravest(worst, grade(event, policy)) != worst


def _hours(start: datetime | None, end: datetime | None) -> int | None:
    return max(1, round((end - start) / HOUR)) if start and end else None
