"""One product's results in each shop that sells it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import get_args

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import Adjustment
from xuanpin_contracts.decision import ProfitFindings
from xuanpin_contracts.money import MARKET_CURRENCY, ExchangeRates, Money
from xuanpin_contracts.plan import Deal
from xuanpin_contracts.product import Candidate, order_size
from xuanpin_contracts.profit import Profit, ProfitPolicy
from xuanpin_contracts.results import Compared, Comparison, Forecast, Result, Sales, ShopBook, Week
from xuanpin_pipelines.profit.cards import ZERO
from xuanpin_pipelines.profit.inputs import exact, has_rate
from xuanpin_pipelines.results.comparison import Lines, Outlay, actual_lines, forecast_lines, largest_miss
from xuanpin_pipelines.results.decision import Advice, Standing, decide
from xuanpin_pipelines.results.rates import ads_known
from xuanpin_pipelines.results.tally import Tally, by_day, recent, total

PACE_DAYS, SHORTEST_PACE_DAYS, WEEKS = 28, 7, 26
UNTRIED_RISE = Decimal("1.2")

Days = Mapping[date, Tally]


@dataclass(frozen=True)
class Setting:
    """All that results are judged against. `expected` prices a card as if nothing had been sold."""

    product: Candidate
    profit: ProfitFindings
    expected: Callable[[str], Profit | None]
    adjustment: Adjustment | None
    rates: ExchangeRates
    policy: ProfitPolicy
    now: datetime
    """In the shop's time zone."""
    deals: Sequence[Deal]


def assess_results(sales: Sales, setting: Setting) -> tuple[Result, ...]:
    """The busiest shop first. The shops draw on one stock, each at its own pace."""
    names = sorted({account.shop for account in sales.accounts})
    days = {name: by_day(account.days for account in sales.accounts if account.shop == name) for name in names}
    paces = {name: _pace(days[name], sales.shops[name].last_day) for name in names}
    stock, basis = _stock(setting, sales, by_day(days.values()))
    whole = sum(paces.values())
    results = []
    for name in sorted(names, key=lambda each: -paces[each]):
        its_stock = stock * paces[name] / whole if stock and whole else stock
        forecast = _held_to(sales.shops[name], sales.forecasts) or _forecast(name, setting)
        result = _result(sales.shops[name], days[name], paces[name], its_stock, forecast, setting)
        results.append(result.model_copy(update={"stock": stock, "reasons": (*result.reasons, *basis)}))
    return _as_the_supplier_sells(results, setting.product)


def stock_of(product: Candidate, results: Iterable[Result]) -> int | None:
    """As the seller gave it, until sales move it."""
    return next((result.stock for result in results), product.stock)


def _stock(setting: Setting, sales: Sales, days: Days) -> tuple[int | None, tuple[Remark, ...]]:
    """What is at hand or on its way, and how that was worked out if the seller did not say it."""
    if (given := setting.product.stock) is None:
        left = _left_of_orders(sales.forecasts, days)
        return (left, (remark("result.stock_from_plans", units=left),)) if left else (None, ())
    at = sales.counted_at.get(given)
    counted = at.astimezone(setting.now.tzinfo).date() if at else date.max
    # What was ordered on the day of the count was not on the shelf yet.
    bought = sum(plan.units for plan in sales.forecasts if plan.kept_on and plan.kept_on >= counted)
    left = max(0, given + bought - int(sum(tally["units"] for day, tally in days.items() if day > counted)))
    return left, (remark("result.stock_since", given=given, day=counted, units=left),) if left != given else ()


def _left_of_orders(plans: Sequence[Forecast], days: Days) -> int:
    """What was ordered from some plan on, less what has sold since: at least so many are at hand or on their way."""
    left = bought = 0
    for plan in reversed(plans):
        assert plan.kept_on
        bought += plan.units
        left = max(left, bought - int(sum(tally["units"] for day, tally in days.items() if day >= plan.kept_on)))
    return left


def _days_on_sale(days: Days, last_day: date) -> int:
    return (last_day - min((day for day, tally in days.items() if tally["units"]), default=last_day)).days + 1


def _pace(days: Days, last_day: date) -> float:
    span = max(min(_days_on_sale(days, last_day), PACE_DAYS), SHORTEST_PACE_DAYS)
    return float(sum(tally["units"] for day, tally in days.items() if (last_day - day).days < span)) / span


def _held_to(shop: ShopBook, kept: Sequence[Forecast]) -> Forecast | None:
    """The last that was made before the shop's newest order: a later one foretold none of these sales."""
    made = (one for one in reversed(kept) if one.profit and one.profit.card == shop.shop)
    return next((one for one in made if one.kept_on and one.kept_on < shop.last_day), None)


def _forecast(card: str, setting: Setting) -> Forecast | None:
    if (profit := setting.expected(card)) is None:
        return None
    likely = (c.newcomer.likely for c in setting.profit.competition if c.market == profit.market and c.newcomer)
    return Forecast(profit=profit, monthly_units=setting.product.monthly_units or next(likely, None))


def _result(
    shop: ShopBook, days: Days, pace: float, stock: float | None, forecast: Forecast | None, setting: Setting
) -> Result:
    cost = _cost(forecast, setting)
    outlay, ever, lately = _outlay(cost, shop.currency, setting), total(days.values()), recent(days)
    actual, expected = actual_lines(lately, outlay), forecast_lines(forecast) if forecast else {}
    counted, doubts = _counted_on(actual, lately, shop, setting)
    standing = Standing(
        lines=counted,
        outlay=outlay,
        orders=int(lately["orders"]),
        daily_units=pace,
        days_on_sale=_days_on_sale(days, shop.last_day),
        last_day=shop.last_day,
        stock=stock,
        lead_days=setting.product.lead_days,
        ceiling=_ceiling(shop, actual.get("price", ZERO), setting),
        target=exact(setting.policy.target_margin),
        today=setting.now.date(),
    )
    advice = _overruled(decide(standing), shop, setting)
    units = (forecast.monthly_units if forecast else None, round(pace * 30))

    def money(amount: Decimal | None) -> Money | None:
        return None if amount is None else outlay.money(amount)

    return Result(
        product_id=setting.product.product_id,
        shop=shop.shop,
        units=int(ever["units"]),
        settled_units=int(ever["settled"]),
        payout=Money(amount=ever.payout, currency=shop.currency),
        net_profit=money(_net_profit(ever, outlay)),
        unit_cost=cost,
        unit_profit=money(counted.get("profit")),
        margin=float(standing.margin) if "profit" in counted else None,
        forecast_units=units[0],
        monthly_units=units[1],
        forecast_kept_on=forecast.kept_on if forecast else None,
        decision=advice.decision,
        reorder_units=advice.units,
        reorder_by=advice.by,
        reprice_to=advice.price,
        reasons=(*advice.reasons, *doubts),
        miss=largest_miss(expected, actual, units, outlay),
        comparison=tuple(
            Comparison(line=line, forecast=money(expected.get(line)), actual=money(actual.get(line)))
            for line in get_args(Compared)
        ),
        weeks=tuple(
            Week(
                start=start,
                units=int(week["units"]),
                payout=outlay.money(week.payout),
                net_profit=money(_net_profit(week, outlay)),
            )
            for start, week in _weeks(days, shop.last_day)
        ),
    )


def _cost(forecast: Forecast | None, setting: Setting) -> Money | None:
    """The price that was ordered, while it is still quoted: a corrected quote must correct the results too."""
    ordered = forecast.deal if forecast else None
    if ordered and any((deal.supplier, deal.cost) == (ordered.supplier, ordered.cost) for deal in setting.deals):
        return ordered.cost
    return setting.product.cost


def _outlay(cost: Money | None, currency: str, setting: Setting) -> Outlay:
    rates, policy = setting.rates, setting.policy
    if not (cost and has_rate(rates, cost) and has_rate(rates, Money(amount=ZERO, currency=currency))):
        return Outlay(currency, None, ZERO, ZERO)
    handling = exact(policy.handling_cny) * rates.rate(currency)
    return Outlay(currency, rates.convert(cost, currency).amount, handling, exact(policy.withdrawal_rate))


def _net_profit(tally: Tally, outlay: Outlay) -> Decimal | None:
    return outlay.net_profit(tally) if tally["settled"] or tally.payout or tally.ads else None


def _counted_on(actual: Lines, tally: Tally, shop: ShopBook, setting: Setting) -> tuple[Lines, list[Remark]]:
    """Ads that no export shows are not taken to be free."""
    doubts = [remark("result.units_guessed", units=int(tally["guessed"]))] if tally["guessed"] else []
    if "profit" not in actual or ads_known(tally, shop, setting.policy):
        return actual, doubts
    rate = setting.policy.ad_rate if setting.product.ad_rate is None else setting.product.ad_rate
    unseen = exact(rate) * actual["price"] - tally.ads / tally.sent
    if unseen <= 0:
        return actual, doubts
    counted: Lines = {**actual, "ads": actual["ads"] + unseen, "profit": actual["profit"] - unseen}
    return counted, [remark("result.ads_assumed", rate=rate), *doubts]


def _ceiling(shop: ShopBook, price: Decimal, setting: Setting) -> Decimal:
    """Three quarters of the rivals sell for less than this. Without rivals, a fifth more is as far as a guess goes."""
    for market in setting.profit.markets:
        for rivals in setting.profit.competition:
            if market.card == shop.shop and rivals.market == market.market and rivals.usable:
                return max(price, rivals.quartiles[2].amount * market.price.amount / market.shelf_price.amount)
    return price * UNTRIED_RISE


def _overruled(advice: Advice, shop: ShopBook, setting: Setting) -> Advice:
    """Good figures are no reason to buy goods that may not be sold."""
    crisis = setting.adjustment
    if crisis and crisis.stops_sales:
        return Advice("quit", (remark("result.stopped"),))
    for gate in setting.profit.gates:
        blocked = gate.status == "blocked" and MARKET_CURRENCY[gate.market] == shop.currency
        if (blocked or shop.shop in gate.cards) and advice.decision != "quit":
            return Advice("wait", (remark("result.barred", cause=gate.detail),))
    if crisis and crisis.severity != "minor" and advice.decision == "reorder":
        return Advice("wait", (remark("result.in_crisis"),))
    return advice


def _weeks(days: Days, last_day: date) -> Iterator[tuple[date, Tally]]:
    weeks = by_day({day - timedelta(days=day.weekday()): tally} for day, tally in days.items())
    last = max(*weeks, last_day - timedelta(days=last_day.weekday()))
    mondays = (last - timedelta(weeks=back) for back in reversed(range(WEEKS)))
    return ((monday, weeks.get(monday, Tally())) for monday in mondays if monday >= min(weeks))


def _as_the_supplier_sells(results: list[Result], product: Candidate) -> tuple[Result, ...]:
    """The shops' reorders make one purchase. The busiest takes what the least order and whole packs add to it."""
    wanted = sum(result.reorder_units or 0 for result in results)
    extra = order_size(wanted, product.moq, product.pack) - wanted
    for index, result in enumerate(results):
        if result.reorder_units and extra:
            reasons = (*result.reasons, remark("result.rounded_up", units=extra))
            results[index] = result.model_copy(
                update={"reorder_units": result.reorder_units + extra, "reasons": reasons}
            )
            break
    return tuple(results)
