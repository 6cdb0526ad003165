"""A plan's profit in full: its lines, and the limits on price, cost and ads."""

from decimal import ROUND_FLOOR, Decimal
from math import ceil
from typing import Literal

from xuanpin_contracts.money import Money
from xuanpin_contracts.profit import CostLine, Profit
from xuanpin_pipelines.profit.calculator import cost_lines, round_to, settle
from xuanpin_pipelines.profit.cards import CENT, ZERO, smallest_unit
from xuanpin_pipelines.profit.inputs import Inputs, Plan, exact
from xuanpin_pipelines.profit.solver import lowest_price, shelf_price

THIN_MARGIN = 0.05


def price_plan(plan: Plan, inputs: Inputs) -> Profit:
    order, card = plan.order, plan.order.card
    statement = settle(order, order.price)
    net, target, per_cny = statement.net_profit, exact(inputs.policy.target_margin), inputs.rates.rate(card.currency)
    room_for_goods = statement.over(target) + statement.goods

    def money(amount: Decimal) -> Money:
        return Money(amount=amount, currency=card.currency)

    def limit(amount: Decimal | None) -> Money | None:
        return money(amount) if amount is not None and amount > 0 else None

    profit = Profit(
        card=plan.name,
        market=card.market,
        price=money(order.price),
        shelf_price=money(shelf_price(card, order.price, order.duty_rate)),
        lines=tuple(
            CostLine(name=line.name, amount=money(line.amount), basis=line.basis)
            for line in cost_lines(order, statement)
        ),
        payout=money(statement.payout),
        max_cost=_max_cost(money(round_to(room_for_goods, card.unit, ROUND_FLOOR)), inputs),
        max_cost_share=float(room_for_goods / order.price),
        risk_level=_risk_level(statement.margin, inputs.policy.target_margin, real=not plan.assumed),
        price_source=plan.price.source,
        assumed=plan.assumed,
        card_as_of=card.as_of,
        card_digest=card.digest,
        exchange_rate=per_cny,
        weight_g=float(order.grams) if order.grams else None,
    )
    if "cost" in plan.assumed:
        return profit
    earnings = {
        "net_profit": money(net),
        "net_profit_cny": Money(amount=round_to(net / per_cny, CENT), currency="CNY"),
        "net_profit_margin": statement.margin,
        "margin_before_reserve": float((net + statement.reserve) / order.price),
        "break_even_price": limit(lowest_price(order, ZERO)),
        "break_even_volume": _break_even_volume(money(net), inputs),
        "target_price": limit(lowest_price(order, target)),
        "max_ad_spend": limit(net + statement.ads),
    }
    return profit.model_copy(update=earnings)


def _max_cost(room: Money, inputs: Inputs) -> Money | None:
    """Rounded down, so that paying exactly this still earns the target."""
    currency = inputs.cost_currency
    amount = round_to(inputs.rates.convert(room, currency).amount, smallest_unit(currency), ROUND_FLOOR)
    return Money(amount=amount, currency=currency) if amount > 0 else None


def _break_even_volume(net_profit: Money, inputs: Inputs) -> int | None:
    if inputs.product.fixed_cost is None or net_profit.amount <= 0:
        return None
    return ceil(inputs.convert(inputs.product.fixed_cost, net_profit.currency) / net_profit.amount)


def _risk_level(margin: float, target: float, *, real: bool) -> Literal["low", "medium", "high"]:
    if margin < min(THIN_MARGIN, target):
        return "high"
    return "low" if real and margin >= target else "medium"
