"""The proxy's rules: price each course with the backbone's calculator, or name the limit that forbids it."""

import math
from collections.abc import Callable, Iterator
from functools import cache

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import Course, CrisisPolicy, PricedCourse
from xuanpin_contracts.handoff import Calculator, Case, PriceAnswer, PriceQuestion, autogen_to_crew, receive
from xuanpin_contracts.profit import Profit
from xuanpin_risk.assessment.actions import limit_on
from xuanpin_risk.assessment.findings import Weighing
from xuanpin_risk.assessment.judgement import describe_ratio
from xuanpin_risk.assessment.weighing import weigh
from xuanpin_risk.negotiation.messages import Answer, Audit, Proposal, Ruling
from xuanpin_risk.negotiation.outlook import MONTHS, MONTHS_OF_STOCK, Outlook, usual_monthly_profit, usual_units
from xuanpin_risk.negotiation.proposing import describe_grade


class Pricer:
    """One case, on its audited evidence."""

    def __init__(self, case: Case, audit: Audit, calculator: Calculator, policy: CrisisPolicy) -> None:
        self._case, self._calculator, self._recounted = case, calculator, bool(audit.strikes)
        self._weighing: Weighing = weigh(case, audit.strikes, policy)
        self._answers: list[Answer] = []
        self._price: Callable[[str | None, float], Profit | None] = cache(self._ask)

    def rule(self, proposal: Proposal) -> Ruling:
        opening = () if self._answers else tuple(self._opening())
        answers = [self._answer(course) for course in proposal.courses]
        self._answers += answers
        profit = self._price(None, 0)
        return Ruling(
            round=proposal.round,
            weighing=self._weighing,
            answers=tuple(self._answers),
            usual_monthly_profit=usual_monthly_profit(self._case, profit) if profit and self._can_price else None,
            says=(*opening, *map(_describe, answers)),
        )

    def _ask(self, card: str | None, discount: float) -> Profit | None:
        """None without a price or a quote."""
        if not self._case.cards:
            return None
        ratio = self._weighing.negative_ratio
        question = PriceQuestion(card=card or self._case.cards[0], negative_ratio=ratio, discount=discount)
        profit = receive(self._calculator(autogen_to_crew(question)), PriceAnswer).profit
        return profit if profit and profit.net_profit else None

    @property
    def _can_price(self) -> bool:
        return bool(self._price(None, 0) and usual_units(self._case))

    def _answer(self, course: Course) -> Answer:
        unpriced = PricedCourse(**dict(course))
        if limit := limit_on(course, self._weighing):
            return Answer(course=unpriced, refusal=limit)
        profit = self._price(course.card, course.discount or 0)
        if not (profit and profit.net_profit and self._can_price):
            blind = course.name in ("discount", "clear", "move")
            return Answer(course=unpriced, refusal=remark("limit.unpriced") if blind else None)
        if course.discount and profit.net_profit.amount < 0:
            deepest = self._deepest_discount(course.discount)
            return Answer(course=unpriced, refusal=remark("limit.break_even", discount=deepest), max_discount=deepest)
        return Answer(course=Outlook(course, profit, self._case, self._weighing).priced())

    def _deepest_discount(self, refused: float) -> float:
        """In whole points. Near a tax threshold the break-even price can mislead, so it is priced like any other."""
        full = self._price(None, 0)
        room = 1 - full.break_even_price.amount / full.price.amount if full and full.break_even_price else 0
        return max(0, min(math.floor(room * 100), round(refused * 100) - 1)) / 100

    def _opening(self) -> Iterator[Remark]:
        case, profit = self._case, self._price(None, 0)
        if self._recounted:
            yield from (remark("crisis.recounted"), describe_grade(self._weighing), describe_ratio(self._weighing))
        if profit is None:
            yield remark("crisis.unquoted")
            return
        code = "crisis.priced" if profit.real else "crisis.priced_assumed"
        margin = profit.net_profit_margin
        yield remark(code, card=profit.card, before=case.previous_margin, margin=margin, profit=profit.net_profit)
        if self._weighing.return_rate:
            yield remark("crisis.basis_returns", rate=self._weighing.return_rate)
        if case.monthly_units:
            yield remark("crisis.basis", units=case.monthly_units, months=MONTHS)
        else:
            yield remark("crisis.basis_stock" if case.stock else "crisis.no_basis", lasts=MONTHS_OF_STOCK)


def _describe(answer: Answer) -> Remark:
    course = answer.course
    if answer.refusal:
        return remark("crisis.course_refused", course=course.label, limit=answer.refusal)
    code = "crisis.course_priced" if course.money else "crisis.course_allowed"
    return remark(code, course=course.label, money=course.money, units=course.units, unsold=course.unsold)
