"""What the three agents say to one another."""

from xuanpin_contracts.base import Contract, Ratio, Remark
from xuanpin_contracts.crisis import Course, PricedCourse
from xuanpin_contracts.money import Money
from xuanpin_risk.assessment.findings import Strike, Weighing


class Speech(Contract):
    """`says` is the message in words, for the transcript; `model_says` is what a language model decided."""

    round: int
    says: tuple[Remark, ...] = ()
    model_says: tuple[Remark, ...] = ()


class Proposal(Speech):
    """Courses to be priced or, to end the negotiation, the one that is `chosen`."""

    courses: tuple[Course, ...] = ()
    chosen: PricedCourse | None = None


class Audit(Speech):
    """The notes that should not count."""

    strikes: tuple[Strike, ...]


class Answer(Contract):
    """A course with its money, or with the limit that forbids it."""

    course: PricedCourse
    refusal: Remark | None = None
    max_discount: Ratio | None = None


class Ruling(Speech):
    """`weighing` is of the audited evidence, and `answers` are all that have been given so far."""

    weighing: Weighing
    answers: tuple[Answer, ...]
    usual_monthly_profit: Money | None

    @property
    def ranked(self) -> list[PricedCourse]:
        """The permitted courses, best first. Of two that keep the same, or that have no price, the milder leads."""
        permitted = [answer.course for answer in self.answers if not answer.refusal]
        return sorted(permitted, key=lambda course: (not course.money, -course.money.amount if course.money else 0))
