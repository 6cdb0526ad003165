"""The orders in which one product could be bought, and what each would take, risk and earn."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from math import inf
from typing import NamedTuple

from xuanpin_contracts.plan import Deal, Prospect
from xuanpin_pipelines.plan.suppliers import SALVAGE, best_deal, in_time

FEWEST_UNITS = 20
"""A smaller first order would sell out before it told anything."""
CHANCES = (0.2, 0.3, 0.5)
"""That the first month's sales fall below the low figure, from there to the likely one, and on to the high one."""
LAUNCH_MONTHS = 6
"""A launch is paid for at once, but earned back over this long."""

ROUND_QUANTITIES = (
    *range(5, 50, 5),
    *range(50, 200, 10),
    *range(200, 1000, 50),
    *(hundreds * 10**zeros for zeros in range(2, 6) for hundreds in range(10, 100, 5)),
)


class Order(NamedTuple):
    """Amounts are in fen."""

    cash: int
    loss: int
    profit: int
    units: int
    sold: float
    deal: Deal


def expected_sales(prospect: Prospect, units: int) -> float:
    """Of the units bought, after the stock at hand has gone. A reorder is already sized to sell."""
    if prospect.reorder:
        return min(units, prospect.units)
    if prospect.demand is None:
        return 0
    stock = prospect.stock
    return _sold(prospect.demand, stock + units) - (_sold(prospect.demand, stock) if stock else 0)


def _sold(demand: tuple[int, int, int], units: int) -> float:
    """The mean of the lesser of the units and the demand, which is even within each stretch of its range."""
    sold, start = 0.0, 0
    for end, chance in zip(demand, CHANCES, strict=True):
        if units <= start:
            sold += chance * units
        elif units >= end:
            sold += chance * (start + end) / 2
        else:
            sold += chance * (units - (units - start) ** 2 / (2 * (end - start)))
        start = end
    return sold


def priced(prospect: Prospect, deal: Deal, quantities: Iterable[int]) -> Iterator[Order]:
    """Cash and loss are counted as in the test order."""
    price, outlay, shipping, earns, launch = (
        float(yuan * 100) for yuan in (deal.yuan, prospect.outlay, prospect.shipping, prospect.earns, prospect.launch)
    )
    for units in quantities:
        sold, cash = expected_sales(prospect, units), units * (price + outlay) + launch
        profit = sold * (earns - price) - (units - sold) * price * (1 - SALVAGE) - launch / LAUNCH_MONTHS
        yield Order(round(cash), round(cash + units * shipping), round(profit), units, sold, deal)


def pinned_order(prospect: Prospect, wanted: int | None) -> Order:
    """Just so many if a supplier sells that quantity, and otherwise the best way to have at least so many."""
    units = wanted or prospect.units
    exactly = [deal for deal in prospect.deals if wanted and deal.size_for(units) == units]
    deal = best_deal(exactly or prospect.deals, units)
    return next(priced(prospect, deal, [deal.size_for(units)]))


def possible_orders(prospect: Prospect, most_fen: int) -> list[Order]:
    """Each deal's least order, and its round quantities up to what could sell or be paid for. Least cash first."""
    if prospect.reorder:
        fewest, most = min(FEWEST_UNITS, prospect.units), prospect.units
    else:
        _, likely, high = prospect.demand or (0, 0, 0)
        fewest, most = min(FEWEST_UNITS, prospect.units, max(1, likely)), high - prospect.stock
    deals = in_time(prospect.deals)
    deals = [deal for deal in deals if deal.yuan <= prospect.max_cost] or [best_deal(deals, prospect.units)]
    wanted = (*ROUND_QUANTITIES[: bisect_left(ROUND_QUANTITIES, most)], most)
    orders: list[Order] = []
    served = inf  # From this quantity up, a cheaper deal sells any number.
    for deal in deals:
        if (least := deal.size_for(fewest)) >= served:
            continue
        top = min(served - 1, most_fen / float(100 * (deal.yuan + prospect.outlay)))
        sizes: Iterable[int] = (least, *wanted[bisect_right(wanted, least) : bisect_right(wanted, top)])
        if deal.pack == 1:
            served = least
        else:
            sizes = {deal.size_for(size) for size in sizes}
        orders += priced(prospect, deal, sizes)
    return sorted(orders, key=lambda order: (order.cash, -order.profit))
