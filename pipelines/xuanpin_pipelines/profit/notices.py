"""What the figures rest on: gaps that the seller can fill, and things to bear in mind."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from xuanpin_contracts.base import Market, Remark, remark
from xuanpin_contracts.money import Money
from xuanpin_contracts.profit import ProfitPolicy
from xuanpin_pipelines.profit.calculator import Order, settle, tax_rate
from xuanpin_pipelines.profit.cards import Card
from xuanpin_pipelines.profit.competition import Survey
from xuanpin_pipelines.profit.exchange import DatedRates
from xuanpin_pipelines.profit.inputs import ASSUMED_FREIGHT_USD, Inputs, Plan, has_rate, packed_grams
from xuanpin_pipelines.profit.solver import shelf_price


def missing_inputs(inputs: Inputs, best: Plan | None, markets: Sequence[Market]) -> Iterator[Remark]:
    """Most useful first. What depends on the market is said of the best one only."""
    product, listing = inputs.product, inputs.listing
    if best is None:
        yield remark("profit.no_price", columns=[price_column(market) for market in markets])
    if product.cost is None:
        yield remark("profit.no_cost")
    if best and not best.price.sells:
        yield remark("profit.no_rivals", market=best.order.card.market, source=best.price.source)
    if best and best.rivals and best.price.source != "sales" and (rate := _assumed_duty(best.order)):
        yield remark("profit.no_duty", market=best.order.card.market, rate=rate)
    if listing and listing.price and not has_rate(inputs.rates, listing.price):
        yield remark("profit.no_rate", currency=listing.price.currency)
    if packed_grams(product, listing) is None:
        yield remark("profit.no_weight", usd=float(ASSUMED_FREIGHT_USD))
    if best and "card" in best.assumed:
        yield remark("profit.stand_in_card", card=best.name)
    elif best and "freight" in best.assumed and best.order.card.freight is None:
        yield remark("profit.no_tariff", card=best.name, usd=float(ASSUMED_FREIGHT_USD))
    if not product.goods:
        yield remark("profit.no_goods")


def price_column(market: Market) -> str:
    return f"price_{market.lower()}"


def plan_warnings(plan: Plan, inputs: Inputs, survey: Survey | None) -> Iterator[Remark]:
    order, listing = plan.order, inputs.listing
    if survey and plan.price.source != "sales":
        yield from filter(None, [survey.doubt, *survey.cautions])
    if survey and not plan.price.sells and plan.price.source == "seller":
        top = survey.competition.quartiles[2]
        if (shelf := shelf_price(order.card, order.price, order.duty_rate)) > top.amount:
            price = Money(amount=shelf, currency=top.currency)
            yield remark("profit.dearer_than_rivals", market=order.card.market, shelf=price, upper=top)
    if (moq := inputs.product.moq) and moq * order.goods.value > inputs.test_budget(order.card.currency):
        yield remark("profit.large_moq", moq=moq, budget=inputs.policy.test_budget_cny)
    if order.freight.basis == "assumed" and "freight" not in plan.assumed:
        yield remark("profit.stand_in_freight", card=plan.name)
    if order.grams and not inputs.product.weight_g and listing and not listing.package_weight_g:
        yield remark("profit.unpacked_weight", grams=listing.item_weight_g)
    if threshold := _better_threshold(order):
        yield remark("profit.tax_threshold", card=plan.name, threshold=threshold)


def old_terms(cards: Mapping[str, Card], rates: DatedRates, policy: ProfitPolicy, today: date) -> Iterator[Remark]:
    """One remark for the old cards and one for the old rates, each with the oldest date."""
    card_dates = {name: card.as_of for name, card in cards.items()}
    if old := _older_than(card_dates, policy.card_max_age_days, today):
        yield remark("profit.old_cards", cards=list(old), as_of=min(old.values()))
    rate_dates = {card.currency: rates.date_of(card.currency) for card in cards.values()}
    if old := _older_than(rate_dates, policy.exchange_rate_max_age_days, today):
        yield remark("profit.old_rates", currencies=list(old), as_of=min(old.values()))


def is_old(as_of: date, max_age_days: int, today: date) -> bool:
    return (today - as_of).days > max_age_days


def _older_than(dates: dict[str, date], days: int, today: date) -> dict[str, date]:
    return {name: day for name, day in dates.items() if is_old(day, days, today)}


def _assumed_duty(order: Order) -> float | None:
    """The buyer pays it, so it is no cost line. Yet it decides how much of a rival's shelf price is the seller's."""
    for tax in order.card.taxes:
        rate, basis = tax_rate(tax, order.card, order.duty_rate)
        if (tax.name, tax.payer, basis) == ("duty", "buyer", "assumed") and tax.applies(order.price):
            return float(rate)
    return None


def _better_threshold(order: Order) -> Money | None:
    """A tax threshold under the price at which the seller would keep more."""
    for threshold in order.card.thresholds:
        if threshold < order.price and settle(order, threshold).net_profit > settle(order, order.price).net_profit:
            return Money(amount=threshold, currency=order.card.currency)
    return None
