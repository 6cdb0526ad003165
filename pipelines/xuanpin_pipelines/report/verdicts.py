"""The verdict table. Each rule gives its reasons, and the first rule that has any wins."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import Adjustment
from xuanpin_contracts.decision import Gate, ProfitFindings
from xuanpin_contracts.demand import Trend
from xuanpin_contracts.money import Money
from xuanpin_contracts.profit import Profit
from xuanpin_contracts.report import Verdict, VerdictPolicy, counted_negative_ratio
from xuanpin_contracts.sentiment import Sentiment


@dataclass(frozen=True)
class Case:
    cost: Money | None
    trends: tuple[Trend, ...]
    sentiment: Sentiment | None
    profit: ProfitFindings
    adjustment: Adjustment | None
    policy: VerdictPolicy


def decide(case: Case) -> tuple[Verdict, tuple[Remark, ...]]:
    """The verdict and its reasons, the weightiest first."""
    if reasons := tuple(_stop(case)):
        return "stop", reasons
    if reasons := tuple(_reject(case)):
        return "reject", reasons
    best = case.profit.best
    if best is None:
        return "unknown", (_why_unpriced(case),)
    if reasons := tuple(reason for rule in WATCH_RULES for reason in rule(case, best)):
        return "watch", reasons
    if not best.real:
        return "quote", tuple(_find_out(case, best))
    return "test", (remark("reason.on_target", margin=best.net_profit_margin, target=case.policy.target_margin),)


def _stop(case: Case) -> Iterator[Remark]:
    crisis = case.adjustment
    if crisis and "stop_sale" in crisis.actions:
        if crisis.hazards:
            yield remark("reason.stop_for_hazard", hazards=crisis.hazards)
        else:
            yield remark("reason.stop", severity=crisis.severity)


def _reject(case: Case) -> Iterator[Remark]:
    if case.profit.barred_everywhere:
        yield remark("reason.barred", cause=_bars(case)[0].detail)
    barred = {gate.market for gate in _bars(case)}
    real = [market for market in case.profit.markets if market.real and market.market not in barred]
    margin, card = max(((market.margin_before_reserve or 0, market.card) for market in real), default=(0, ""))
    if margin < 0:
        yield remark("reason.loses_money", card=card, margin=margin)


def _bars(case: Case) -> list[Gate]:
    return [gate for gate in case.profit.gates if gate.status == "blocked"]


def _why_unpriced(case: Case) -> Remark:
    if case.profit.markets:
        return remark("reason.no_open_market", markets=sorted({gate.market for gate in _bars(case)}))
    return remark("reason.no_price")


def _open_crisis(case: Case, best: Profit) -> Iterator[Remark]:
    if case.adjustment and case.adjustment.severity != "minor":
        yield remark("reason.crisis", severity=case.adjustment.severity)


def _falling_demand(case: Case, best: Profit) -> Iterator[Remark]:
    """A series that names no country speaks for a market that has none of its own."""
    judged = [trend for trend in case.trends if trend.direction != "unknown"]
    here = [trend for trend in judged if trend.country == best.market]
    here = here or [trend for trend in judged if trend.country is None]
    if here and all(trend.direction == "falling" for trend in here):
        yield remark("reason.falling_demand", terms=[trend.term for trend in here])


def _poor_word_of_mouth(case: Case, best: Profit) -> Iterator[Remark]:
    """Notes about the product's kind only ever warn."""
    sentiment, crisis, policy = case.sentiment, case.adjustment, case.policy
    enough_of_its_own = sentiment and sentiment.scope == "product" and sentiment.counted >= policy.min_texts_to_judge
    negotiated = crisis and crisis.negative_ratio is not None
    ratio = counted_negative_ratio(sentiment, crisis)
    if (enough_of_its_own or negotiated) and ratio is not None and ratio > policy.poor_negative_ratio:
        yield remark("reason.poor_word_of_mouth", ratio=ratio, limit=policy.poor_negative_ratio)


def _thin_margin(case: Case, best: Profit) -> Iterator[Remark]:
    target, limit, quote = case.policy.target_margin, best.max_cost, case.cost
    if best.real and best.net_profit_margin is not None:
        if best.net_profit_margin < target:
            # Shown to a tenth of a point, the two figures may be the same.
            close = round(best.net_profit_margin, 3) == round(target, 3)
            yield remark(
                "reason.just_under_target" if close else "reason.under_target",
                margin=best.net_profit_margin,
                target=target,
            )
    elif limit is None:
        yield remark("reason.no_room", target=target)
    elif quote and limit.amount < quote.amount:
        yield remark("reason.quote_too_high", cost=quote, max_cost=limit)
    elif best.max_cost_share < case.policy.min_cost_share:
        least = case.policy.min_cost_share
        yield remark("reason.little_room", max_cost=limit, share=best.max_cost_share, least=least)


WATCH_RULES: tuple[Callable[[Case, Profit], Iterator[Remark]], ...] = (
    _open_crisis,
    _thin_margin,
    _falling_demand,
    _poor_word_of_mouth,
)


def _find_out(case: Case, best: Profit) -> Iterator[Remark]:
    code = "reason.ask_supplier" if case.cost is None else "reason.quote_fits"
    yield remark(code, max_cost=best.max_cost)
    yield remark("reason.find_out", inputs=best.assumed)
