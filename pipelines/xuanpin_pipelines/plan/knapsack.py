"""At most one option from each menu, for the most profit within two limits: a multiple-choice knapsack.

Each limit gets a shadow price (Lagrangian relaxation). At any such prices, what a partial choice could still earn has a
ceiling, and the search drops those that cannot beat the best choice found. That is exact while they fit its width.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Option = tuple[int, int, int]
"""Cash, loss and profit, all above zero."""

EFFORT = (200_000, 1_500_000)
"""The partial choices that each pass may weigh. A count and not a time, so that every machine gives the same answer."""
NARROWINGS = 16


class Choice(NamedTuple):
    """`picks` maps a menu to its option. No choice earns more than `ceiling`, which is `profit` once that is proved."""

    picks: dict[int, int]
    profit: float
    ceiling: float


class _Menu(NamedTuple):
    place: int
    options: NDArray[np.intp]
    figures: Floats
    regrets: Floats
    """By how much each option lowers the ceiling. The last of a menu is to take none."""


def choose(menus: Sequence[Sequence[Option]], cash: int, loss: int) -> Choice:
    """No menu may be empty. Of equal menus, the earlier is taken."""
    if not menus:
        return Choice({}, 0, 0)
    limits = np.array([cash, loss], dtype=float)
    figures = np.array([option for menu in menus for option in (*menu, (0, 0, 0))], dtype=float)
    starts = np.cumsum([0, *(len(menu) + 1 for menu in menus)])
    prices = _shadow_prices(figures, starts[:-1], limits)
    gains = _gains(figures, prices)
    tops = np.maximum.reduceat(gains, starts[:-1])
    ceiling = float(np.ceil(tops.sum() + prices @ limits))
    # The surest come first, so that those on the margin are left to fill what remains.
    appeal = np.maximum.reduceat(np.where(figures[:, 0] > 0, gains, -np.inf), starts[:-1])
    best = Choice({}, 0, ceiling)
    for effort in EFFORT:
        gap, open_menus = ceiling - best.profit, []
        for place in np.argsort(-appeal, kind="stable").tolist():
            rows = slice(starts[place], starts[place + 1])
            regrets = np.floor((tops[place] - gains[rows]) * 256) / 256  # Which add up exactly, so ties stay ties.
            kept = np.flatnonzero(regrets <= gap)
            if kept[0] < len(menus[place]):
                open_menus.append(_Menu(place, kept, figures[rows][kept], regrets[kept]))
        width = max(1, effort // (1 + sum(len(menu.options) for menu in open_menus)))
        picks, profit, complete = _search(open_menus, limits, ceiling, best.profit, width)
        if profit > best.profit:
            best = Choice(picks, profit, ceiling)
        if complete:
            return best._replace(ceiling=best.profit)
    return best


def _gains(figures: Floats, prices: Floats) -> Floats:
    gains: Floats = figures[:, 2] - prices[0] * figures[:, 0] - prices[1] * figures[:, 1]
    return gains


def _shadow_prices(figures: Floats, starts: NDArray[np.intp], limits: Floats) -> Floats:
    """Those that make the ceiling about as low as it can be. Rougher ones would only slow the search."""
    columns = np.asfortranarray(figures)
    dearest = (figures[:, 2:] / np.maximum(figures[:, :2], 1)).max(axis=0)

    def ceiling(*prices: float) -> float:
        return float(np.maximum.reduceat(_gains(columns, np.array(prices)), starts).sum() + limits @ prices)

    def of_cash(of_loss: float) -> float:
        return _lowest(lambda price: ceiling(price, of_loss), dearest[0])

    of_loss = _lowest(lambda price: ceiling(of_cash(price), price), dearest[1])
    return np.array([of_cash(of_loss), of_loss])


def _lowest(convex: Callable[[float], float], end: float) -> float:
    """Where it is lowest between zero and `end`, by golden section."""
    shrink, start = (5**0.5 - 1) / 2, 0.0
    inner = end * shrink
    value = convex(inner)
    for _ in range(NARROWINGS):
        other = start + end - inner
        if (there := convex(other)) < value:
            inner, other, value = other, inner, there
        start, end = (other, end) if other < inner else (start, other)
    return 0.0 if convex(0.0) <= value else inner


def _search(
    menus: Sequence[_Menu], limits: Floats, ceiling: float, floor: float, width: int
) -> tuple[dict[int, int], float, bool]:
    """The best choice found above `floor`, its profit, and whether every hopeful one was weighed."""
    totals, ceilings = np.zeros((1, 3)), np.array([ceiling])
    trail: list[NDArray[np.intp]] = []
    found, complete = (-1, 0), True
    for step, menu in enumerate(menus):
        grown = (totals[:, None] + menu.figures).reshape(-1, 3)
        ceilings = (ceilings[:, None] - menu.regrets).ravel()
        alive = np.flatnonzero((grown[:, 0] <= limits[0]) & (grown[:, 1] <= limits[1]) & (ceilings > floor))
        if not len(alive):
            break
        richest = alive[grown[alive, 2].argmax()]
        if grown[richest, 2] > floor:
            floor, found = grown[richest, 2], (step, richest)
        alive = alive[np.argsort(-ceilings[alive], kind="stable")]
        # Of those that took the same cash and loss, the first has the most profit.
        _, firsts = np.unique(grown[alive, 0] + 1j * grown[alive, 1], return_index=True)
        complete &= len(firsts) <= width
        alive = np.sort(alive[np.sort(firsts)[:width]])
        totals, ceilings = grown[alive], ceilings[alive]
        trail.append(alive)
    picks, (last, index) = {}, found
    for step in range(last, -1, -1):
        before, option = divmod(int(index), len(menus[step].options))
        if menus[step].figures[option, 0]:
            picks[menus[step].place] = int(menus[step].options[option])
        index = trail[step - 1][before] if step else 0
    return picks, float(floor), complete
