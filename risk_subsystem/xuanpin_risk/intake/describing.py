"""What events were understood to say."""

from collections.abc import Iterator, Sequence

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import CrisisEvent

REPORTS_QUOTED = 10


def describe_events(events: Sequence[CrisisEvent]) -> Iterator[Remark]:
    """What the latest reports were understood to say, and the detector's last word."""
    for event in [event for event in events if event.source == "reported"][-REPORTS_QUOTED:]:
        if facts := _facts(event):
            yield remark("crisis.heard" if event.text else "crisis.heard_fields", text=event.text, facts=facts)
        else:
            yield remark("crisis.heard_nothing", text=event.text)
    for event in [event for event in events if event.source == "detected"][-1:]:
        yield remark("crisis.detected", facts=_facts(event))


def _facts(event: CrisisEvent) -> list[Remark]:
    figures = {
        "window": event.window_hours,
        "further" if event.further else "notes": event.negative_notes,
        "influencers": event.influencers,
        "hazards": event.hazards or None,
        "ratio": event.negative_ratio,
    }
    facts = [remark(f"crisis.fact_{name}", value=figure) for name, figure in figures.items() if figure is not None]
    # A count in words that the reader does not know must not pass unnoticed among the facts that it did read.
    return [*facts, remark("crisis.fact_no_count")] if facts and event.text and event.negative_notes is None else facts
