"""The money that a course keeps over the stock's life. The rates are planning rules: docs/crises.md lists them."""

from dataclasses import dataclass
from decimal import Decimal

from xuanpin_contracts.crisis import Course, PricedCourse
from xuanpin_contracts.handoff import Case
from xuanpin_contracts.money import Money
from xuanpin_contracts.profit import Profit
from xuanpin_risk.assessment.findings import Weighing

MONTHS = 6
VALENCE_ELASTICITY = 0.417
PRICE_ELASTICITY = -2
UNITS_FROM_ADS = 0.3
UNITS_ELSEWHERE = 0.5
SALVAGE = 0.4
HOLDING_A_MONTH = 0.02
MONTHS_OF_STOCK = 3  # Stands in for monthly units that are not known.


def usual_units(case: Case) -> float:
    return case.monthly_units or (case.stock or 0) / MONTHS_OF_STOCK


def yuan(amount: float) -> Money:
    return Money(amount=Decimal(round(amount)), currency="CNY")


def _line(profit: Profit, name: str) -> float:
    return float(sum(line.amount.amount for line in profit.lines if line.name == name) / profit.exchange_rate)


def _an_order(profit: Profit) -> float:
    """Before the reserve: here bad word of mouth costs units, and must not be charged twice."""
    return (profit.margin_before_reserve or 0) * float(profit.price.amount / profit.exchange_rate)


def usual_monthly_profit(case: Case, profit: Profit) -> Money:
    return yuan(usual_units(case) * _an_order(profit))


@dataclass(frozen=True)
class Outlook:
    """A course, with what the calculator says of one order on it."""

    course: Course
    profit: Profit
    case: Case
    weighing: Weighing

    def priced(self) -> PricedCourse:
        cost, stock, monthly = _line(self.profit, "goods"), self.case.stock or 0, self._monthly_units()
        # In a minor crisis the seller goes on ordering, and one who holds no stock buys for each order.
        if not stock or self.weighing.severity == "minor":
            stock, sold, months = 0, monthly * MONTHS, 0.0
        else:
            sold = min(stock, monthly * MONTHS)
            months = sold / monthly if monthly else 0
        unsold = max(0, stock - sold)
        written_off = unsold * cost * (1 if self.course.name == "stop" else 1 - SALVAGE)
        holding = HOLDING_A_MONTH * months * cost * sold / 2  # What will not sell is sold off at the start.
        return PricedCourse(
            **dict(self.course),
            money=yuan(sold * self._order() - written_off - holding),
            units=round(sold),
            unsold=round(unsold),
            monthly_profit=yuan(monthly * self._order()),
        )

    @property
    def _without_ads(self) -> bool:
        return self.course.name in ("pause_ads", "discount")

    def _monthly_units(self) -> float:
        if self.course.name in ("clear", "stop"):
            return 0
        if self.course.name == "move":
            return usual_units(self.case) * UNITS_ELSEWHERE
        usual, now = self.case.usual_ratio or 0, self.weighing.negative_ratio or 0
        liked = (1 - now) / (1 - usual) if now > usual else 1
        units: float = (
            usual_units(self.case) * liked**VALENCE_ELASTICITY * (1 - (self.course.discount or 0)) ** PRICE_ELASTICITY
        )
        return units * (1 - UNITS_FROM_ADS * self._without_ads)

    def _order(self) -> float:
        """A returned order loses its payout. The fault goes wherever the goods do."""
        payout = float(self.profit.payout.amount / self.profit.exchange_rate)
        returned = max(0, (self.weighing.return_rate or 0) * payout - _line(self.profit, "lost_orders"))
        return _an_order(self.profit) + _line(self.profit, "ads") * self._without_ads - returned
