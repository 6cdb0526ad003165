"""A first order small enough to lose, and the signs that it is time to quit."""

from decimal import Decimal
from math import ceil

from xuanpin_contracts.base import remark
from xuanpin_contracts.decision import ExpectedUnits, TrialOrder
from xuanpin_contracts.money import Money
from xuanpin_contracts.product import order_size
from xuanpin_contracts.profit import Profit
from xuanpin_pipelines.profit.calculator import Order, round_to, settle
from xuanpin_pipelines.profit.cards import smallest_unit
from xuanpin_pipelines.profit.inputs import Inputs

TRIAL_DAYS = 30
FEWEST_UNITS = 10


def trial_order(order: Order, profit: Profit, inputs: Inputs, expected: ExpectedUnits | None) -> TrialOrder:
    """Cash buys, packs and advertises every unit. At worst each is also shipped, taxed and then refunded."""
    statement, local, currency = settle(order, order.price), order.card.currency, inputs.cost_currency
    outlay = order.goods.value + order.handling.value + statement.ads
    freight_and_taxes = statement.freight + sum(tax.amount for tax in statement.taxes)
    launch = inputs.convert(inputs.product.fixed_cost, local) if inputs.product.fixed_cost else 0
    budget, most = inputs.test_budget(local), inputs.policy.test_order_units
    if expected:  # Two months' worth.
        most = min(most, max(FEWEST_UNITS, 2 * expected.likely))
    quantity = most if most * outlay <= budget else int(budget / outlay)
    quantity = order_size(quantity, inputs.product.moq, inputs.product.pack)
    too_slow = ceil(min(quantity, max(1, expected.likely) if expected else quantity) / 2)

    def in_cost_currency(amount: Decimal) -> Money:
        converted = inputs.rates.convert(Money(amount=amount, currency=local), currency).amount
        return Money(amount=round_to(converted, smallest_unit(currency)), currency=currency)

    return TrialOrder(
        quantity=quantity,
        cash_needed=in_cost_currency(quantity * outlay + launch),
        max_loss=in_cost_currency(quantity * (outlay + freight_and_taxes) + launch),
        quit_when=(
            remark("profit.quit_slow", units=too_slow, days=TRIAL_DAYS),
            remark("profit.quit_ads", limit=profit.max_ad_spend),
            remark("profit.quit_price", limit=profit.break_even_price),
            remark("profit.quit_hazard"),
        ),
    )
