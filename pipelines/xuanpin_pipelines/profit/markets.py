"""The profit stage: one product priced on every card, and the market in which it does best."""

from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any, get_args

from xuanpin_contracts.base import Market, remark
from xuanpin_contracts.crisis import Adjustment
from xuanpin_contracts.decision import Competition, ProfitFindings
from xuanpin_contracts.demand import Trend
from xuanpin_contracts.evidence import Listing, Offer, Source, Sourced
from xuanpin_contracts.money import MARKET_CURRENCY
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.profit import OwnRates, Profit, ProfitPolicy
from xuanpin_contracts.sentiment import Sentiment
from xuanpin_pipelines.profit.bad_case import bad_case
from xuanpin_pipelines.profit.calculator import round_to
from xuanpin_pipelines.profit.competition import Survey, survey_market
from xuanpin_pipelines.profit.gates import check_gates, gate_warnings
from xuanpin_pipelines.profit.inputs import Inputs, Plan, exact, reserve_share
from xuanpin_pipelines.profit.local_sales import weak_demand
from xuanpin_pipelines.profit.notices import missing_inputs, old_terms, plan_warnings
from xuanpin_pipelines.profit.pricing import price_plan
from xuanpin_pipelines.profit.terms import Terms
from xuanpin_pipelines.profit.titles import names_of
from xuanpin_pipelines.profit.trial import trial_order


def assess_profit(
    product: Candidate,
    listing: Listing | None,
    sentiment: Sentiment | None,
    offers: Sequence[Sourced[Offer]],
    *,
    terms: Terms,
    policy: ProfitPolicy,
    today: date,
    trends: Sequence[Trend] = (),
    adjustment: Adjustment | None = None,
    own_rates: Sequence[OwnRates] = (),
) -> ProfitFindings:
    """`markets` come best first."""
    sold_on = {rates.card for rates in own_rates if rates.price and rates.card in terms.cards}
    looked_into = _markets_with(offer for offer in offers if offer.record.typed)
    cards = terms.cards_for((*markets_of(product, policy), *looked_into), policy.platforms) | {
        name: terms.cards[name] for name in sorted(sold_on)
    }
    markets = [market for market in get_args(Market) if any(card.market == market for card in cards.values())]
    kinds = terms.goods.screen(product, listing)
    reserve = _reserve(sentiment, adjustment, policy)
    inputs = Inputs(product, listing, terms.rates, policy, reserve, own_rates, terms.goods.duties(kinds))
    surveys = _surveys(inputs, offers, markets, today)
    rivals = {market: survey.competition for market, survey in surveys.items()}
    cards_in = {market: [name for name, card in cards.items() if card.market == market] for market in markets}
    gates = check_gates(product, listing, cards_in, kinds, terms)
    cards = {name: card for name, card in cards.items() if not any(name in gate.cards for gate in gates)}
    # Where the product itself sells, its own results speak, and not its rivals'.
    elsewhere = {m: found for m, found in rivals.items() if m not in {terms.cards[name].market for name in sold_on}}
    weak = {market: tuple(weak_demand(market, elsewhere.get(market), trends)) for market in markets}
    open_markets = [m for m in markets if not any(g.market == m and g.status == "blocked" for g in gates)]

    def merit(profit: Profit) -> tuple[Any, ...]:
        market = profit.market
        held = any(gate.holds and gate.market == market for gate in gates)
        thin = profit.net_profit_margin is not None and profit.net_profit_margin < policy.target_margin
        objection = thin or bool(weak[market])
        return market not in open_markets, *_merit(profit, rivals.get(market), objection=objection, held=held)

    plans = {name: plan for name, card in cards.items() if (plan := inputs.plan(name, card, rivals.get(card.market)))}
    profits = sorted((price_plan(plan, inputs) for plan in plans.values()), key=merit)
    best = next((profit for profit in profits if profit.market in open_markets), None)
    plan = plans[best.card] if best else None
    quoted = plan.order if plan and product.cost else None
    earns = best and best.net_profit and best.net_profit.amount > 0
    expected = plan.rivals.newcomer if plan and plan.rivals else None

    return ProfitFindings(
        markets=tuple(profits),
        best=best,
        gates=gates,
        barred_everywhere=bool(markets) and not open_markets,
        competition=tuple(rivals.values()),
        weak_demand=weak,
        bad_case=bad_case(quoted, exact(policy.target_margin)) if quoted else None,
        test_order=trial_order(quoted, best, inputs, expected) if quoted and best and earns else None,
        sources=(*(source for survey in surveys.values() for source in survey.sources), *_terms_used(plan, terms)),
        missing=tuple(missing_inputs(inputs, plan, open_markets)) if open_markets else (),
        warnings=(
            *([remark("terms.stand_in", cause=terms.mistake)] if terms.mistake else ()),
            *gate_warnings(gates),
            *terms.goods.doubts(product, listing),
            *(
                remark("profit.no_card", market=m)
                for m in product.prices
                if m not in markets and not terms.cards_picked
            ),
            *(
                remark("profit.other_market", market=m)
                for m in _markets_with(offer for offer in offers if offer.scope == "product")
                if m not in markets and not terms.cards_picked
            ),
            *(plan_warnings(plan, inputs, surveys.get(plan.order.card.market)) if plan else ()),
            *old_terms({name: cards[name] for name in plans}, terms.rates, policy, today),
        ),
    )


def markets_of(product: Candidate, policy: ProfitPolicy) -> tuple[Market, ...]:
    """The seller's markets, and any other that they typed a price for."""
    return tuple(dict.fromkeys((*policy.markets, *product.prices)))


def _markets_with(offers: Iterable[Sourced[Offer]]) -> list[Market]:
    currencies = {offer.record.price.currency for offer in offers}
    return [market for market, currency in MARKET_CURRENCY.items() if currency in currencies]


def _merit(profit: Profit, rivals: Competition | None, *, objection: bool, held: bool) -> tuple[Any, ...]:
    """Least is best. Those that earn a test go by the money expected in a month.

    The rest go by how much is known of them, so that a guess never hides a bad result.
    """
    margin = profit.max_cost_share if profit.net_profit_margin is None else profit.net_profit_margin
    if profit.real and profit.price_sells and profit.net_profit_cny and not (objection or held):
        units = rivals.newcomer.likely if rivals and rivals.newcomer else 0
        return 0, profit.price_source != "sales", -units * profit.net_profit_cny.amount, -margin, profit.card
    untried = not (profit.price_sells or (rivals and rivals.sales))
    return 1, len(profit.assumed) + untried, objection, -margin, profit.card


def price_proposal(
    product: Candidate,
    listing: Listing | None,
    offers: Sequence[Sourced[Offer]],
    *,
    terms: Terms,
    policy: ProfitPolicy,
    today: date,
    card: str,
    negative_ratio: float | None,
    baseline_ratio: float | None,
    discount: float = 0,
    own_rates: Sequence[OwnRates] = (),
) -> Profit | None:
    """One card at a given negative ratio, with `discount` off the price. None without that card, or without a price."""
    if card not in terms.cards:
        return None
    reserve = reserve_share(policy, negative_ratio, baseline_ratio)
    duties = terms.goods.duties(terms.goods.screen(product, listing))
    inputs = Inputs(product, listing, terms.rates, policy, reserve, own_rates, duties)
    survey = survey_market(terms.cards[card].market, offers, names_of(product, listing), today)
    plan = inputs.plan(card, terms.cards[card], survey.competition if survey else None)
    if plan is None:
        return None
    price = round_to(plan.order.price * (1 - exact(discount)), plan.order.card.unit)
    return price_plan(plan._replace(order=plan.order._replace(price=price)), inputs) if price > 0 else None


def _reserve(sentiment: Sentiment | None, adjustment: Adjustment | None, policy: ProfitPolicy) -> Decimal:
    if adjustment and adjustment.negative_ratio is not None:
        return reserve_share(policy, adjustment.negative_ratio, adjustment.baseline_ratio)
    if sentiment and sentiment.scope == "product" and sentiment.counted >= policy.reserve_min_texts:
        return reserve_share(policy, sentiment.negative_ratio)
    return Decimal(0)


def _surveys(
    inputs: Inputs, offers: Sequence[Sourced[Offer]], markets: Iterable[Market], today: date
) -> dict[Market, Survey]:
    names = names_of(inputs.product, inputs.listing)
    return {market: survey for market in markets if (survey := survey_market(market, offers, names, today))}


def _terms_used(plan: Plan | None, terms: Terms) -> list[Source]:
    if plan is None:
        return []
    card, rates = plan.order.card, terms.rates
    used = [
        ("rate_card", f"{plan.name}: {card.source}", card.as_of),
        ("exchange_rates", rates.source, rates.date_of(card.currency)),
    ]
    # Noon keeps the date the same in the reader's time zone.
    return [
        Source(kind=kind, origin=name, observed_at=datetime.combine(day, time(12), UTC)) for kind, name, day in used
    ]
