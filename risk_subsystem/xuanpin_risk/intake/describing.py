"""What events were understood to say."""

from collections.abc import Sequence

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import FIGURES, CrisisEvent

EVENTS_QUOTED = 10


def describe_events(events: Sequence[CrisisEvent]) -> list[Remark]:
    return [describe(event) for event in events[-EVENTS_QUOTED:]]


def describe(event: CrisisEvent) -> Remark:
    if event.source == "detected":
        return remark("crisis.detected", facts=_facts(event))
    facts = _facts(event) or [remark("crisis.fact_nothing")]
    return remark("crisis.heard" if event.text else "crisis.heard_fields", text=event.text, facts=facts)


def _facts(event: CrisisEvent) -> list[Remark]:
    figures = {
        "window": event.window_hours,
        "further" if event.further else "notes": event.negative_notes,
        "influencers": event.influencers,
        "hazards": event.hazards or None,
        "ratio": event.negative_ratio,
        "orders": event.orders,
        "further_returns" if event.further else "returns": event.returns,
        "points": event.points,
    }
    facts = [remark(f"crisis.fact_{name}", value=figure) for name, figure in figures.items() if figure is not None]
    uncounted = [kind for kind in event.kinds if kind not in FIGURES or getattr(event, FIGURES[kind][0]) is None]
    return [*facts, *(remark(f"crisis_fact.{kind}") for kind in uncounted)]
