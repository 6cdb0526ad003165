"""What an order earns when things go wrong, and which of them changes the verdict soonest."""

from collections.abc import Callable
from decimal import Decimal
from typing import Literal

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.decision import BadCase, Scenario
from xuanpin_contracts.money import Money
from xuanpin_pipelines.profit.calculator import Order, round_to, settle, settle_exactly
from xuanpin_pipelines.profit.cards import ZERO
from xuanpin_pipelines.profit.solver import crossing

Setback = Literal["price", "ads", "weight", "returns", "currency"]


def _lower_price(order: Order, change: Decimal) -> Order:
    return order._replace(price=order.price * (1 - change))


def _dearer_ads(order: Order, change: Decimal) -> Order:
    return order._replace(ad_rate=order.ad_rate.times(1 + change))


def _heavier_parcel(order: Order, change: Decimal) -> Order:
    grams = None if order.grams is None else order.grams * (1 + change)
    return order._replace(grams=grams, flat_freight=order.flat_freight.times(1 + change))


def _more_returns(order: Order, change: Decimal) -> Order:
    return order._replace(lost_order_rate=order.lost_order_rate.times(1 + change))


def _weaker_currency(order: Order, change: Decimal) -> Order:
    """What is paid in yuan or dollars takes more of the local money."""
    dearer = 1 / (1 - change)
    return order._replace(
        goods=order.goods.times(dearer),
        handling=order.handling.times(dearer),
        flat_freight=order.flat_freight.times(dearer),
    )


SETBACKS: dict[Setback, tuple[Callable[[Order, Decimal], Order], Decimal]] = {
    "price": (_lower_price, Decimal("0.1")),
    "ads": (_dearer_ads, Decimal(1)),
    "weight": (_heavier_parcel, Decimal("0.2")),
    "returns": (_more_returns, Decimal(1)),
    "currency": (_weaker_currency, Decimal("0.05")),
}


def bad_case(order: Order, target_margin: Decimal) -> BadCase:
    scenarios, worst = [], order
    for name, (worsen, change) in SETBACKS.items():
        scenarios.append(_scenario(name, worsen(order, change)))
        worst = worsen(worst, change)
    return BadCase(scenarios=(*scenarios, _scenario("all", worst)), first_to_flip=_first_to_flip(order, target_margin))


def _scenario(name: Setback | Literal["all"], order: Order) -> Scenario:
    statement = settle(order, round_to(order.price, order.card.unit))
    profit = Money(amount=statement.net_profit, currency=order.card.currency)
    return Scenario(name=name, net_profit=profit, net_profit_margin=statement.margin)


def _first_to_flip(order: Order, target_margin: Decimal) -> Remark | None:
    """The setback that crosses the next bar (the target, or else zero) in the smallest part of its bad-case size."""
    statement = settle(order, order.price)
    if statement.net_profit < 0:
        return None
    bar = target_margin if statement.over(target_margin) >= 0 else ZERO
    parts = {name: part for name in SETBACKS if (part := _part_that_flips(order, name, bar)) is not None}
    if not parts:
        return None
    first = min(parts, key=lambda name: parts[name])
    change = parts[first] * SETBACKS[first][1]
    if first == "currency":
        # Costs grow by this much, which takes a smaller fall of the currency.
        change /= 1 + change
    cause = remark(f"profit.setback_{first}", change=round(float(change), 3))
    if bar:
        return remark("profit.flips_under_target", cause=cause, target=float(bar))
    return remark("profit.flips_to_loss", cause=cause)


def _part_that_flips(order: Order, name: Setback, bar: Decimal) -> Decimal | None:
    worsen, change = SETBACKS[name]

    def surplus(part: Decimal) -> Decimal:
        worse = worsen(order, change * part)
        return settle_exactly(worse, worse.price).over(bar)

    # A small step stays on this side of a tax threshold, but freight rises in steps and would not feel it.
    found = crossing(surplus, ZERO, Decimal(1) if name == "weight" else Decimal("0.001"))
    return max(ZERO, found[0]) if found and found[1] < 0 else None
