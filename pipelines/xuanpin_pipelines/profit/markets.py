"""The profit stage: one product priced on every card, and the market in which it does best."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import get_args

from xuanpin_contracts.base import Market
from xuanpin_contracts.crisis import Adjustment
from xuanpin_contracts.decision import ProfitFindings
from xuanpin_contracts.evidence import Listing, Offer, Source, Sourced
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.profit import OwnRates, Profit, ProfitPolicy
from xuanpin_contracts.sentiment import Sentiment
from xuanpin_pipelines.profit.bad_case import bad_case
from xuanpin_pipelines.profit.calculator import round_to
from xuanpin_pipelines.profit.competition import Survey, survey_market
from xuanpin_pipelines.profit.gates import check_gates, gate_warnings
from xuanpin_pipelines.profit.inputs import Inputs, Plan, exact, reserve_share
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
    adjustment: Adjustment | None = None,
    own_rates: Sequence[OwnRates] = (),
) -> ProfitFindings:
    """`markets` come best first: open before blocked, then by fewest assumed inputs, then by margin."""
    cards = terms.cards_for(policy.markets)
    markets = [market for market in get_args(Market) if any(card.market == market for card in cards.values())]
    inputs = Inputs(product, listing, terms.rates, policy, _reserve(sentiment, adjustment, policy), own_rates)
    surveys = _surveys(inputs, offers, markets, today)
    gates = check_gates(product, listing, markets, terms.gates)
    blocked = {gate.market for gate in gates if gate.status == "blocked"}

    plans = {name: plan for name in cards if (plan := _plan(inputs, name, terms, surveys))}
    profits = sorted(
        (price_plan(plan, inputs) for plan in plans.values()),
        key=lambda profit: (
            profit.market in blocked,
            len(profit.assumed),
            -(profit.net_profit_margin or profit.max_cost_share),
            profit.card,
        ),
    )
    best = next((profit for profit in profits if profit.market not in blocked), None)
    plan = plans[best.card] if best else None
    open_markets = [market for market in markets if market not in blocked]
    # Without a quote, a bad case or a test order would only dress up the assumed cost.
    quoted = plan.order if plan and product.cost else None
    in_trouble = adjustment is not None and (adjustment.severity != "minor" or "stop_sale" in adjustment.actions)

    return ProfitFindings(
        markets=tuple(profits),
        best=best,
        gates=gates,
        barred_everywhere=not open_markets,
        competition=tuple(survey.competition for survey in surveys.values()),
        bad_case=bad_case(quoted, exact(policy.target_margin)) if quoted else None,
        test_order=(
            trial_order(quoted, best, inputs)
            if quoted and best and best.net_profit and best.net_profit.amount > 0 and not in_trouble
            else None
        ),
        sources=(*(source for survey in surveys.values() for source in survey.sources), *_terms_used(plan, terms)),
        missing=tuple(missing_inputs(inputs, plan, open_markets)) if open_markets else (),
        warnings=(
            *gate_warnings(gates),
            *(plan_warnings(plan, inputs, surveys.get(plan.order.card.market)) if plan else ()),
            *old_terms({name: cards[name] for name in plans}, terms.rates, policy, today),
        ),
    )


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
    inputs = Inputs(product, listing, terms.rates, policy, reserve, own_rates)
    plan = _plan(inputs, card, terms, _surveys(inputs, offers, [terms.cards[card].market], today))
    if plan is None:
        return None
    price = round_to(plan.order.price * (1 - exact(discount)), plan.order.card.unit)
    return price_plan(plan._replace(order=replace(plan.order, price=price)), inputs) if price > 0 else None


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


def _plan(inputs: Inputs, name: str, terms: Terms, surveys: dict[Market, Survey]) -> Plan | None:
    card = terms.cards[name]
    survey = surveys.get(card.market)
    return inputs.plan(name, card, survey.competition if survey else None)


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
