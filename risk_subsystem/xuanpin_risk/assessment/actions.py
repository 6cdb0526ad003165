"""What a crisis's grade and hazards require and permit."""

from collections.abc import Iterable
from typing import get_args

from xuanpin_contracts.crisis import Action
from xuanpin_contracts.handoff import Case
from xuanpin_risk.assessment.findings import Weighing


def required_actions(weighing: Weighing) -> tuple[Action, ...]:
    if weighing.hazards:
        return ("monitor", "pause_promotion", "stop_sale")
    return ("monitor",) if weighing.severity == "minor" else ("monitor", "pause_promotion")


def permitted_actions(case: Case, weighing: Weighing) -> tuple[Action, ...]:
    """Only a hazard stops sales, and unsafe goods are never cleared."""
    if weighing.hazards:
        return required_actions(weighing)
    if weighing.severity != "minor" and case.stock:
        return ("monitor", "pause_promotion", "discount")
    return ("monitor", "pause_promotion")


def in_order(actions: Iterable[Action]) -> tuple[Action, ...]:
    """Most urgent first."""
    chosen = set(actions)
    return tuple(action for action in reversed(get_args(Action)) if action in chosen)
