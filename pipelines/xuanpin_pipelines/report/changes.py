"""What differs between two versions of a report, in a seller's terms."""

from collections.abc import Iterator
from decimal import Decimal

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.evidence import fold
from xuanpin_contracts.money import Money
from xuanpin_contracts.profit import Profit
from xuanpin_contracts.report import Report

NOTICEABLE_RATIO_CHANGE = 0.005


def what_changed(before: Report, after: Report) -> tuple[Remark, ...]:
    """`change.verdict` comes first when the verdict flipped; the causes follow, and last their effect on profit."""
    parts = (_verdict, _crisis, _gates, _cost, _market, _demand, _word_of_mouth, _outcome)
    changes = [change for part in parts for change in part(before, after)]
    return tuple(change for i, change in enumerate(changes) if change not in changes[:i])


def _verdict(before: Report, after: Report) -> Iterator[Remark]:
    if before.verdict != after.verdict:
        yield remark("change.verdict", before=before.verdict, after=after.verdict)


def _crisis(before: Report, after: Report) -> Iterator[Remark]:
    old, new = before.reassessment, after.reassessment
    if new is None:
        if old:
            yield remark("change.crisis_closed" if after.kind == "recovery" else "change.crisis_withdrawn")
    elif old is None or old.crisis_id != new.crisis_id:
        yield remark("change.crisis_opened", severity=new.severity)
    elif old.corrections < new.corrections:
        yield remark("change.crisis_corrected")
    elif old.severity != new.severity:
        yield remark("change.crisis_graded", before=old.severity, after=new.severity)
    elif set(old.actions) != set(new.actions):
        yield remark("change.crisis_actions", actions=new.actions)


def _gates(before: Report, after: Report) -> Iterator[Remark]:
    old, new = ({g.market: g for g in report.gates if g.status == "blocked"} for report in (before, after))
    for market in sorted(new.keys() - old.keys()):
        yield remark("change.blocked", market=market, cause=new[market].detail)
    for market in sorted(old.keys() - new.keys()):
        yield remark("change.unblocked", market=market)
    was, now = ({(g.market, g.rule) for g in report.gates if g.holds} for report in (before, after))
    for code, changed in (("change.held", now - was), ("change.cleared", was - now)):
        if rules := sorted({rule for market, rule in changed if market not in new}):
            yield remark(code, rules=rules)


def _cost(before: Report, after: Report) -> Iterator[Remark]:
    if before.cost != after.cost:
        yield remark("change.cost", before=before.cost, after=after.cost)
    if before.target_margin != after.target_margin:
        yield remark("change.target", before=before.target_margin, after=after.target_margin)


def _market(before: Report, after: Report) -> Iterator[Remark]:
    """Compares the best market with itself, and both when the best is now another."""
    was, now = (report.profit.card if report.profit else None for report in (before, after))
    if was != now:
        yield remark("change.market", before=was, after=now)
    old, new = ({market.card: market for market in report.markets} for report in (before, after))
    for card in dict.fromkeys((was, now)):
        if card in old and card in new:
            causes = list(_terms(old[card], new[card]))
            yield from causes
            if not causes and before.cost == after.cost:
                yield from _cost_lines(old[card], new[card])


def _terms(old: Profit, new: Profit) -> Iterator[Remark]:
    if old.price != new.price:
        yield remark("change.price", card=new.card, before=old.price, after=new.price)
    if new.price_sells and not old.price_sells:
        yield remark("change.price_sells", card=new.card)
    if old.price_sells and not new.price_sells:
        yield remark("change.price_untried", card=new.card)
    if old.weight_g != new.weight_g:
        yield remark("change.weight", before=old.weight_g, after=new.weight_g)
    if old.card_digest != new.card_digest:
        yield remark("change.fees", card=new.card)
    if old.exchange_rate != new.exchange_rate:
        rates = {"before": float(old.exchange_rate), "after": float(new.exchange_rate)}
        yield remark("change.exchange_rate", currency=new.price.currency, **rates)
    if confirmed := [name for name in old.assumed if name not in new.assumed and name != "cost"]:
        yield remark("change.confirmed", card=new.card, inputs=confirmed)
    if doubted := [name for name in new.assumed if name not in old.assumed and name != "cost"]:
        yield remark("change.assumed", card=new.card, inputs=doubted)


def _cost_lines(old: Profit, new: Profit) -> Iterator[Remark]:
    """With all the terms as they were, a line moves only with the reserve or a setting."""
    was, now = ({line.name: line.amount for line in profit.lines} for profit in (old, new))
    nothing = Money(amount=Decimal(0), currency=new.price.currency)
    for name in was | now:
        if was.get(name) != now.get(name):
            yield remark("change.line", name=name, before=was.get(name, nothing), after=now.get(name, nothing))


def _demand(before: Report, after: Report) -> Iterator[Remark]:
    was = {(fold(trend.term), trend.country): trend.direction for trend in before.trends}
    for trend in after.trends:
        direction = was.get((fold(trend.term), trend.country), "unknown")
        if direction != trend.direction:
            yield remark("change.trend", term=trend.term, before=direction, after=trend.direction)
    old, new = (report.listing.monthly_sales if report.listing else None for report in (before, after))
    if old != new:
        yield remark("change.sales", before=old, after=new)
    old, new = (report.expected_units.likely if report.expected_units else None for report in (before, after))
    if old != new and before.profit and after.profit and before.profit.market == after.profit.market:
        yield remark("change.expected_units", before=old, after=new)
    if before.stars.trend != after.stars.trend:
        yield remark("change.demand", before=before.stars.trend, after=after.stars.trend)


def _word_of_mouth(before: Report, after: Report) -> Iterator[Remark]:
    old, new = before.negative_ratio, after.negative_ratio
    if moved(old, new) or (old != new and before.verdict != after.verdict):
        yield remark("change.word_of_mouth", before=old, after=new)
    was, now = ({h.kind for h in report.sentiment.hazards} if report.sentiment else set() for report in (before, after))
    if now - was:
        yield remark("change.hazards", hazards=sorted(now - was))


def _outcome(before: Report, after: Report) -> Iterator[Remark]:
    old, new = before.profit, after.profit
    if old is None or new is None:
        return
    if before.cost and after.cost and old.net_profit_margin is not None and new.net_profit_margin is not None:
        if round(old.net_profit_margin, 3) != round(new.net_profit_margin, 3):
            yield remark("change.margin", before=old.net_profit_margin, after=new.net_profit_margin)
    elif old.max_cost != new.max_cost and before.cost == after.cost:
        yield remark("change.max_cost", before=old.max_cost, after=new.max_cost)


def moved(old: float | None, new: float | None) -> bool:
    """Whether a negative share has changed enough to notice."""
    if old is None or new is None:
        return old != new
    return abs(new - old) >= NOTICEABLE_RATIO_CHANGE
