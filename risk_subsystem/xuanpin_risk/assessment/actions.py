"""What a crisis's grade and kinds require and forbid, and what each course asks of the seller."""

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import STOPPING, Action, Course, CourseName
from xuanpin_risk.assessment.findings import Weighing

ACTIONS: dict[CourseName, tuple[Action, ...]] = {
    "carry_on": ("monitor",),
    "pause_ads": ("pause_promotion", "monitor"),
    "discount": ("discount", "pause_promotion", "monitor"),
    "move": ("move_market", "pause_promotion", "monitor"),
    "clear": ("clear_stock", "pause_promotion", "monitor"),
    "stop": ("stop_sale", "pause_promotion", "monitor"),
}


def least_course(weighing: Weighing) -> Course:
    """What the evidence requires, whatever the money says."""
    if STOPPING.intersection(weighing.kinds):
        return Course(name="stop")
    return Course(name="carry_on" if weighing.severity == "minor" else "pause_ads")


def limit_on(course: Course, weighing: Weighing) -> Remark | None:
    """Why the course is forbidden, if it is. Goods that may be unsafe are never pushed to more buyers."""
    least = least_course(weighing).name
    if course.name == least:
        return None
    if least == "stop":
        return remark("limit.must_stop", kinds=[kind for kind in weighing.kinds if kind in STOPPING])
    if course.name == "stop":
        return remark("limit.no_cause_to_stop")
    if course.name == "carry_on":
        return remark("limit.must_pause", severity=weighing.severity)
    if "unclear" in weighing.kinds:
        return remark("limit.unclear")
    return remark("limit.minor") if least == "carry_on" and course.name != "pause_ads" else None
