"""One unit, line by line: what was forecast, what happened, and where they differ most."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.money import Money
from xuanpin_contracts.results import Compared, Forecast
from xuanpin_pipelines.profit.calculator import round_to
from xuanpin_pipelines.profit.cards import ZERO, smallest_unit
from xuanpin_pipelines.results.tally import Tally

Lines = dict[Compared, Decimal]
"""Costs are above zero. Without the cost of the goods there is no `goods` and no `profit`."""

COSTS: tuple[Compared, ...] = ("fees", "freight", "ads", "returns", "goods")
_NOTICEABLE = Decimal("0.01")
_OF_FORECAST: dict[str, Compared] = {
    "vouchers": "price",
    "freight": "freight",
    "ads": "ads",
    "affiliates": "ads",
    "lost_orders": "returns",
    "reserve": "returns",
    "goods": "goods",
    "handling": "goods",
    "withdrawal": "goods",
}


@dataclass(frozen=True)
class Outlay:
    """What no statement shows, in the shop's currency: a unit's cost if it is known, its handling, and withdrawal."""

    currency: str
    cost: Decimal | None
    handling: Decimal
    withdrawal_rate: Decimal

    def money(self, amount: Decimal) -> Money:
        return Money(amount=round_to(amount, smallest_unit(self.currency)) + 0, currency=self.currency)

    def net_profit(self, tally: Tally) -> Decimal | None:
        """Returned and refused goods are lost, as in the calculator: they do not come back across the border."""
        if self.cost is None:
            return None
        before_ads = tally.payout - tally["ads"] + tally["overhead"]
        withdrawal = max(tally.payout, ZERO) * self.withdrawal_rate
        return before_ads - tally.ads - (self.cost + self.handling) * tally.sent - withdrawal


def actual_lines(tally: Tally, outlay: Outlay) -> Lines:
    """For each unit that was sent. Empty until a sale has settled."""
    paid = tally.price + tally["voucher"]
    if not tally["settled"] or paid <= 0:
        return {}
    refused = paid * tally["refused"] / tally["settled"]
    lines: Lines = {
        "price": paid + refused,
        "fees": -tally["fee"] - tally["tax"] - tally["overhead"],
        "freight": -tally["freight"],
        "ads": tally.ads - tally["affiliate"],
        "returns": refused - tally["refund"] - tally["adjustment"],
    }
    if (profit := outlay.net_profit(tally)) is not None:
        lines["goods"] = lines["price"] - sum(lines.get(cost, ZERO) for cost in COSTS) - profit
        lines["profit"] = profit
    return {line: amount / tally.sent for line, amount in lines.items()}


def forecast_lines(forecast: Forecast) -> Lines:
    if (profit := forecast.profit) is None:
        return {}
    lines: Lines = defaultdict(Decimal, dict.fromkeys(COSTS, ZERO))
    for line in profit.lines:
        lines[_OF_FORECAST.get(line.name, "fees")] += line.amount.amount
    lines["price"] = profit.price.amount - lines["price"]
    if profit.net_profit is None:
        return {line: amount for line, amount in lines.items() if line != "goods"}
    quoted = sum(line.amount.amount for line in profit.lines if line.name == "goods")
    saved = quoted - forecast.deal.yuan * profit.exchange_rate if forecast.deal else ZERO
    return {**lines, "goods": lines["goods"] - saved, "profit": profit.net_profit.amount + saved}


def largest_miss(forecast: Lines, actual: Lines, units: tuple[int | None, int], outlay: Outlay) -> Remark | None:
    """The line that costs most in a month. `units` are a month's, as forecast and as sold."""
    if not (forecast and actual):
        return None
    worse = {line: actual[line] - forecast[line] for line in COSTS if line in actual and line in forecast}
    worse["price"] = forecast["price"] - actual["price"]
    line, (expected, sold) = max(worse, key=lambda each: worse[each]), units
    unsold = (expected - sold) * max(actual.get("profit", ZERO), ZERO) if expected else ZERO
    if unsold > max(worse[line], ZERO) * sold:
        return remark("result.miss_units", forecast=expected, actual=sold)
    if worse[line] < _NOTICEABLE * forecast["price"]:
        return remark("result.no_miss")
    was, came, gap = (outlay.money(amount) for amount in (forecast[line], actual[line], worse[line]))
    return remark("result.miss", line=line, forecast=was, actual=came, gap=gap)
