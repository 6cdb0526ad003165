"""How grave a crisis is: by volume, speed, influencers and hazards."""

from typing import get_args

from xuanpin_contracts.crisis import CrisisEvent, CrisisPolicy, Severity

GRADES: tuple[Severity, ...] = get_args(Severity)


def grade(event: CrisisEvent, policy: CrisisPolicy) -> Severity:
    """Any hazard is critical, so a detected event lists only those that `stop_sale_authors` authors name."""
    if event.hazards:
        return "critical"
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
