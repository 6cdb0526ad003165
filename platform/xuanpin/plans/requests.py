"""What a seller asks of a plan, as it is typed at any door."""

import re
from decimal import ROUND_FLOOR

from pydantic import ConfigDict, Field

from xuanpin_contracts.base import Contract
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.money import ExchangeRates, Money
from xuanpin_contracts.plan import Wishes
from xuanpin_pipelines.files.values.amounts import parse_count, parse_money, parse_ratio
from xuanpin_pipelines.profit.calculator import round_to
from xuanpin_pipelines.profit.cards import CENT

USUAL_SHARE = 0.4
LARGEST_BUDGET = 10**9
MOST_UNITS = 10**7

_PIN = re.compile(r"(.+)=([^=]*)")


class PlanRequest(Contract):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    budget: str = Field(description="A bare number is in yuan", examples=["4000"])
    max_share: str = Field("", description=f"Of the budget, for one product. By default {USUAL_SHARE:.0%}")
    max_loss: str = Field("", description="The most that may be lost. By default the budget")
    pin: list[str] = Field([], description="Products to buy in any case, each `ID` or `ID=UNITS`")
    strike: list[str] = Field([], description="Products not to buy")


def wishes_of(request: PlanRequest, rates: ExchangeRates) -> Wishes:
    budget = _yuan(request.budget, rates)
    share = parse_ratio(request.max_share) if request.max_share else USUAL_SHARE
    if not share:
        raise BadInput("plan.no_share")
    pinned = dict(map(_pin, request.pin))
    if both := sorted(pinned.keys() & request.strike):
        raise BadInput("plan.pinned_and_struck", product_id=both[0])
    loss = _yuan(request.max_loss, rates) if request.max_loss else budget
    return Wishes(budget=budget, max_share=share, max_loss=loss, pinned=pinned, struck=tuple(request.strike))


def _yuan(text: str, rates: ExchangeRates) -> Money:
    amount = rates.convert(parse_money(text, "CNY"), "CNY").amount
    if not 1 <= amount <= LARGEST_BUDGET:
        raise BadInput("plan.sum_out_of_range", text=text, most=LARGEST_BUDGET)
    return Money(amount=round_to(amount, CENT, ROUND_FLOOR), currency="CNY")


def _pin(text: str) -> tuple[str, int | None]:
    product_id, typed = found.groups() if (found := _PIN.fullmatch(text)) else (text, "")
    units = parse_count(typed) if typed else None
    if units is not None and not 0 < units <= MOST_UNITS:
        raise BadInput("plan.units_out_of_range", product_id=product_id, most=MOST_UNITS)
    return product_id, units
