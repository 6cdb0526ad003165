"""How grave a crisis is: each kind by its own measure."""

from typing import get_args

from xuanpin_contracts.crisis import STOPPING, CrisisEvent, CrisisPolicy, Severity

GRADES: tuple[Severity, ...] = get_args(Severity)
CRITICAL_POINTS = 6
FEWEST_RETURNS = 3  # One or two parcels say nothing of a rate.
MANY_RETURNS = 10
CRITICAL_RETURNS = 2.5  # Times the serious rate.


def grade(event: CrisisEvent, policy: CrisisPolicy) -> Severity:
    """Any hazard is critical, so a detected event lists only those that enough authors name."""
    if STOPPING.intersection(event.kinds) or (event.points or 0) >= CRITICAL_POINTS:
        return "critical"
    held = "unclear" in event.kinds or "penalty" in event.kinds
    return gravest("serious" if held else "minor", _by_complaints(event, policy), _by_returns(event, policy))


def _by_returns(event: CrisisEvent, policy: CrisisPolicy) -> Severity:
    if "returns" not in event.kinds:
        return "minor"
    if event.returns is None:
        return "serious"
    if not event.orders:
        return "serious" if event.returns >= MANY_RETURNS else "minor"
    rate = event.returns / event.orders
    if event.returns >= MANY_RETURNS and rate >= CRITICAL_RETURNS * policy.serious_return_rate:
        return "critical"
    return "serious" if event.returns >= FEWEST_RETURNS and rate >= policy.serious_return_rate else "minor"


def _by_complaints(event: CrisisEvent, policy: CrisisPolicy) -> Severity:
    severity = _by_volume_and_speed(event, policy)
    if (event.influencers or 0) >= policy.escalating_influencers:
        return "serious" if severity == "minor" else "critical"
    return severity


def gravest(*grades: Severity) -> Severity:
    return max(grades, key=GRADES.index, default="minor")


def _by_volume_and_speed(event: CrisisEvent, policy: CrisisPolicy) -> Severity:
    notes = event.negative_notes or 0
    hours = event.window_hours or 24
    a_day, an_hour = notes / max(1, hours / 24), notes / max(1, hours)
    if a_day >= policy.critical_notes:
        return "critical"
    if a_day >= policy.serious_notes or an_hour >= policy.serious_notes_an_hour or notes >= policy.critical_notes:
        return "serious"
    return "minor"
