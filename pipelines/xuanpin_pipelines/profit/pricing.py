"""A plan's profit in full: its lines, and the limits on price, cost and ads."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from math import ceil
from typing import Literal

from pydantic import TypeAdapter

from xuanpin_contracts.money import Money
from xuanpin_contracts.profit import CostLine, PricePoint, Profit
from xuanpin_pipelines.profit.calculator import cost_lines, round_to, settle
from xuanpin_pipelines.profit.cards import CENT, ZERO, smallest_unit
from xuanpin_pipelines.profit.inputs import Inputs, Plan, exact
from xuanpin_pipelines.profit.solver import lowest_prices, price_behind, shelf_price

THIN_MARGIN = 0.05
PRICE_STEPS = {"VND": Decimal(1000), "MYR": Decimal("0.1"), "SGD": Decimal("0.1")}
_LINES = TypeAdapter(tuple[CostLine, ...])
"""A report has a hundred, and they cost a third less when made together."""


def price_plan(plan: Plan, inputs: Inputs) -> Profit:
    order, card = plan.order, plan.order.card
    statement = settle(order, order.price)
    net, target, per_cny = statement.net_profit, exact(inputs.policy.target_margin), inputs.rates.rate(card.currency)
    room_for_goods = statement.over(target) + statement.goods
    quoted = "cost" not in plan.assumed

    def money(amount: Decimal) -> Money:
        return Money(amount=amount, currency=card.currency)

    def limit(amount: Decimal | None) -> Money | None:
        return money(amount) if amount is not None and amount > 0 else None

    def shelf(price: Decimal) -> Money:
        return money(shelf_price(card, price, order.duty_rate))

    def point(price: Decimal | None) -> PricePoint | None:
        if not price:
            return None
        margin = settle(order, price).margin if quoted else None
        return PricePoint(price=money(price), shelf_price=shelf(price), net_profit_margin=margin)

    profit = Profit(
        card=plan.name,
        market=card.market,
        price=money(order.price),
        shelf_price=shelf(order.price),
        lines=_LINES.validate_python(
            {"name": line.name, "amount": {"amount": line.amount, "currency": card.currency}, "basis": line.basis}
            for line in cost_lines(order, statement)
        ),
        payout=money(statement.payout),
        max_cost=_max_cost(money(round_to(room_for_goods, card.unit, ROUND_FLOOR)), inputs),
        max_cost_share=statement.share(room_for_goods),
        risk_level=_risk_level(
            statement.margin, inputs.policy.target_margin, proven=plan.price.sells and not plan.assumed
        ),
        price_source=plan.price.source,
        price_sells=plan.price.sells,
        asking=point(plan.price.asking),
        assumed=plan.assumed,
        card_as_of=card.as_of,
        card_digest=card.digest,
        exchange_rate=per_cny,
        weight_g=float(order.grams) if order.grams else None,
    )
    if not quoted:
        return profit
    break_even, on_target = lowest_prices(order, ZERO, target)
    earnings = {
        "net_profit": money(net),
        "net_profit_cny": Money(amount=round_to(net / per_cny, CENT), currency="CNY"),
        "net_profit_margin": statement.margin,
        "margin_before_reserve": statement.share(net + statement.reserve),
        "break_even_price": limit(break_even),
        "break_even_shelf_price": shelf(break_even) if break_even else None,
        "suggested": point(_suggested_price(plan, on_target, target)),
        "break_even_volume": _break_even_volume(money(net), inputs),
        "target_price": limit(on_target),
        "max_ad_spend": limit(net + statement.ads),
    }
    return profit.model_copy(update=earnings)


def _suggested_price(plan: Plan, on_target: Decimal | None, target: Decimal) -> Decimal | None:
    """The rivals' middle price or, if that misses the target, the lowest that meets it while it still sells."""
    order, card = plan.order, plan.order.card
    sales = plan.rivals.sales if plan.rivals and plan.rivals.usable else None
    if not (sales and sales.price and sales.price_range and on_target):
        return None
    step, top = PRICE_STEPS.get(card.currency, Decimal(1)), sales.price_range[1].amount
    middle = round_to(price_behind(card, sales.price.amount, order.duty_rate), step, ROUND_FLOOR)
    for price in (middle, round_to(on_target, step, ROUND_CEILING)):
        if price and shelf_price(card, price, order.duty_rate) <= top and settle(order, price).over(target) >= 0:
            return price
    return None


def _max_cost(room: Money, inputs: Inputs) -> Money | None:
    """Rounded down, so that paying exactly this still earns the target."""
    currency = inputs.cost_currency
    amount = round_to(inputs.rates.convert(room, currency).amount, smallest_unit(currency), ROUND_FLOOR)
    return Money(amount=amount, currency=currency) if amount > 0 else None


def _break_even_volume(net_profit: Money, inputs: Inputs) -> int | None:
    if inputs.product.fixed_cost is None or net_profit.amount <= 0:
        return None
    return ceil(inputs.convert(inputs.product.fixed_cost, net_profit.currency) / net_profit.amount)


def _risk_level(margin: float, target: float, *, proven: bool) -> Literal["low", "medium", "high"]:
    if margin < min(THIN_MARGIN, target):
        return "high"
    return "low" if proven and margin >= target else "medium"
