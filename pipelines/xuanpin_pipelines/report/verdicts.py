"""The verdict table. Each rule gives its reasons, and the first rule that has any wins."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import Adjustment
from xuanpin_contracts.decision import Gate, ProfitFindings
from xuanpin_contracts.money import Money
from xuanpin_contracts.profit import Profit
from xuanpin_contracts.report import Verdict, VerdictPolicy, counted_negative_ratio
from xuanpin_contracts.results import Result
from xuanpin_contracts.sentiment import Sentiment
from xuanpin_pipelines.profit.gates import BANNED

LARGEST_MARKUP = 25
"""Over the goods, packing and freight. Rivals who charge more sell something else, or a figure was mistyped."""


@dataclass(frozen=True)
class Case:
    cost: Money | None
    sentiment: Sentiment | None
    profit: ProfitFindings
    adjustment: Adjustment | None
    policy: VerdictPolicy
    results: tuple[Result, ...]


def decide(case: Case) -> tuple[Verdict, tuple[Remark, ...]]:
    """The verdict and its reasons, the weightiest first."""
    if reasons := tuple(_stop(case)):
        return "stop", reasons
    best = case.profit.best
    if reasons := tuple(_reject(case)):
        return "reject", reasons
    if best is None:
        return "unknown", (_why_unpriced(case),)
    if reasons := tuple(reason for rule in WATCH_RULES for reason in rule(case, best)):
        return "watch", reasons
    if set(best.assumed) - {"price"}:
        return "quote", tuple(_find_out(case, best))
    if reasons := tuple(_unconfirmed(case, best)):
        return "check", reasons
    earns = remark("reason.sells_on_target", margin=best.net_profit_margin, target=case.policy.target_margin)
    return "test", (_at_the_price_that_sells(earns, best),)


def _at_the_price_that_sells(reason: Remark, market: Profit) -> Remark:
    if market.asking is None:
        return reason
    shelves = {"asked": market.asking.shelf_price, "sells": market.shelf_price}
    return remark("reason.price_too_high", **shelves, source=market.price_source, then=reason)


def _stop(case: Case) -> Iterator[Remark]:
    crisis = case.adjustment
    if crisis and crisis.stops_sales:
        yield crisis.reason


def _reject(case: Case) -> Iterator[Remark]:
    if case.profit.barred_everywhere:
        bars = _bars(case)
        banned = next((gate for gate in bars if gate.rule == BANNED), None)
        yield remark("reason.banned", cause=banned.detail) if banned else remark("reason.barred", cause=bars[0].detail)
    barred = {gate.market for gate in _bars(case)}
    real = [market for market in case.profit.markets if market.real and market.market not in barred]
    closest = max(real, key=lambda market: market.margin_before_reserve or 0, default=None)
    if closest and (closest.margin_before_reserve or 0) < 0:
        loss = remark("reason.loses_money", card=closest.card, margin=closest.margin_before_reserve)
        yield _at_the_price_that_sells(loss, closest)


def _bars(case: Case) -> list[Gate]:
    return [gate for gate in case.profit.gates if gate.status == "blocked"]


def _why_unpriced(case: Case) -> Remark:
    priced = {market.market for market in case.profit.markets}
    if bars := [gate for gate in _bars(case) if gate.market in priced]:
        return remark("reason.barred_where_priced", market=bars[0].market, cause=bars[0].detail)
    return remark("reason.no_price")


def _open_crisis(case: Case, best: Profit) -> Iterator[Remark]:
    if case.adjustment and case.adjustment.severity != "minor":
        yield case.adjustment.reason


def _poor_results(case: Case, best: Profit) -> Iterator[Remark]:
    """A forecast for another market never outweighs a real failure. Real success there does."""
    poor = [result for result in case.results if result.decision in ("reprice", "quit")]
    proven = (result for result in case.results if result not in poor and result.margin is not None)
    if not any(result.shop == best.card and (result.margin or 0) >= case.policy.target_margin for result in proven):
        yield from (remark("result.poor", card=result.shop, cause=result.reasons[0]) for result in poor)


def _weak_demand(case: Case, best: Profit) -> Iterator[Remark]:
    yield from case.profit.weak_demand.get(best.market, ())


def _poor_word_of_mouth(case: Case, best: Profit) -> Iterator[Remark]:
    """Notes about the product's kind only ever warn."""
    sentiment, crisis, policy = case.sentiment, case.adjustment, case.policy
    enough_of_its_own = sentiment and sentiment.scope == "product" and sentiment.counted >= policy.min_texts_to_judge
    negotiated = crisis and crisis.negative_ratio is not None
    ratio = counted_negative_ratio(sentiment, crisis)
    if (enough_of_its_own or negotiated) and ratio is not None and ratio > policy.poor_negative_ratio:
        yield remark("reason.poor_word_of_mouth", ratio=ratio, limit=policy.poor_negative_ratio)


def _thin_margin(case: Case, best: Profit) -> Iterator[Remark]:
    if (shortfall := _shortfall(case, best)) and not _turns_on_the_weight(case, best):
        yield _at_the_price_that_sells(shortfall, best)


def _shortfall(case: Case, best: Profit) -> Remark | None:
    target, least, margin = case.policy.target_margin, case.policy.min_cost_share, best.net_profit_margin
    if margin is not None and margin >= target:
        return None
    if best.real and margin is not None:
        # Shown to a tenth of a point, the two figures may be the same.
        close = round(margin, 3) == round(target, 3)
        return remark("reason.just_under_target" if close else "reason.under_target", margin=margin, target=target)
    if best.max_cost is None:
        return remark("reason.no_room", target=target)
    if case.cost:
        return remark("reason.quote_too_high", cost=case.cost, max_cost=best.max_cost)
    if best.max_cost_share < least:
        return remark("reason.little_room", max_cost=best.max_cost, share=best.max_cost_share, least=least)
    return None


def _turns_on_the_weight(case: Case, best: Profit) -> bool:
    """At a real price, a shortfall smaller than the guess at freight says nothing until the parcel is weighed."""
    if "freight" not in best.assumed or "price" in best.assumed or not _shortfall(case, best):
        return False
    freight = sum(line.amount.amount for line in best.lines if line.name == "freight") / best.price.amount
    if best.net_profit_margin is None:
        return best.max_cost_share + float(freight) >= case.policy.min_cost_share
    return best.net_profit_margin + float(freight) >= case.policy.target_margin


WATCH_RULES: tuple[Callable[[Case, Profit], Iterator[Remark]], ...] = (
    _open_crisis,
    _poor_results,
    _thin_margin,
    _weak_demand,
    _poor_word_of_mouth,
)


def _find_out(case: Case, best: Profit) -> Iterator[Remark]:
    if _turns_on_the_weight(case, best):
        yield remark("reason.weigh_first")
    elif case.cost is None:
        yield remark("reason.ask_supplier" if best.firm_ceiling else "reason.ask_roughly", max_cost=best.max_cost)
    else:
        yield remark("reason.still_assumed", inputs=[name for name in best.assumed if name != "price"])
    yield from _certificates(case, best)


def _unconfirmed(case: Case, best: Profit) -> Iterator[Remark]:
    yield from _certificates(case, best)
    if not best.price_sells:
        yield remark("reason.untried_price", margin=best.net_profit_margin, price=best.price, market=best.market)
    elif best.price_source != "sales":
        landed = sum(line.amount.amount for line in best.lines if line.name in ("goods", "handling", "freight"))
        if best.price.amount > LARGEST_MARKUP * landed:
            yield remark("reason.too_good", price=best.shelf_price, cost=case.cost)


def _certificates(case: Case, best: Profit) -> Iterator[Remark]:
    if holds := [gate.detail for gate in case.profit.gates if gate.holds and gate.market == best.market]:
        yield remark("reason.held", market=best.market, causes=holds)
