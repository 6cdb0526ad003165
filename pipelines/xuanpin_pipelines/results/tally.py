"""Adding figures up, and dividing money without losing a cent."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from decimal import ROUND_DOWN, Decimal
from typing import get_args

from xuanpin_contracts.results import Measure
from xuanpin_contracts.statements import LineKind
from xuanpin_pipelines.profit.cards import ZERO

ENOUGH_ORDERS = 30
RECENT = timedelta(days=90)

Figures = Mapping[Measure, Decimal]


class Tally(dict[Measure, Decimal]):
    """What is not in it is zero."""

    def __missing__(self, measure: Measure) -> Decimal:
        return ZERO

    def add(self, figures: Figures) -> None:
        for measure, amount in figures.items():
            if amount:
                self[measure] += amount

    @property
    def payout(self) -> Decimal:
        return sum((self[kind] for kind in get_args(LineKind)), ZERO)

    @property
    def price(self) -> Decimal:
        """Of all that has settled, before vouchers."""
        return self["sales"] + self["discount"]

    @property
    def sent(self) -> Decimal:
        """The units whose fate is known."""
        return self["settled"] + self["refused"]

    @property
    def ads(self) -> Decimal:
        """The settled units' part of the ads: the rest sold what has yet to be paid for."""
        return self["ad_spend"] * self["settled"] / self["units"] if self["units"] else self["ad_spend"]


def total(figures: Iterable[Figures]) -> Tally:
    tally = Tally()
    for each in figures:
        tally.add(each)
    return tally


def by_day(accounts: Iterable[Mapping[date, Figures]]) -> dict[date, Tally]:
    days: dict[date, Tally] = {}
    for account in accounts:
        for day, figures in account.items():
            days.setdefault(day, Tally()).add(figures)
    return dict(sorted(days.items()))


def recent(days: Mapping[date, Tally]) -> Tally:
    """The 90 days up to the newest settled order, and as many more as it takes to have enough orders."""
    newest = max((day for day, tally in days.items() if tally["orders"]), default=date.min + RECENT)
    tally = Tally()
    for day in sorted(days, reverse=True):
        if day <= newest - RECENT and tally["orders"] >= ENOUGH_ORDERS:
            break
        tally.add(days[day])
    return tally


def share(amount: Decimal, weights: Sequence[Decimal], unit: Decimal) -> list[Decimal]:
    """Parts in whole units that add up to the amount. The odd units go to those that rounding cut most."""
    if len(weights) == 1:
        return [amount]
    whole = sum(weights)
    exact = [amount * weight / whole if whole else amount / len(weights) for weight in weights]
    parts = [part.quantize(unit, ROUND_DOWN) for part in exact]
    left = amount - sum(parts)
    for index in sorted(range(len(parts)), key=lambda i: -abs(exact[i] - parts[i])):
        odd = min(unit, abs(left)).copy_sign(left)
        parts[index] += odd
        left -= odd
    return parts
