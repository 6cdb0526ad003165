"""The first lines of a report: sell or not, where, at what price, paying at most what, and what could go wrong."""

from collections.abc import Iterator
from itertools import islice

from xuanpin.locales.words import Words
from xuanpin.render.crisis_plan import crisis_plan
from xuanpin.render.page import VERDICT_TONES, Fact, Tag
from xuanpin_contracts.crisis import Reassessment
from xuanpin_contracts.profit import Profit, ProfitInput
from xuanpin_contracts.report import Report, Verdict

RISKS_UP_FRONT = 2
LONGEST_TEST_MONTHS = 6


def answers(report: Report, words: Words) -> list[Fact]:
    crisis, best = report.reassessment, report.profit
    reason = words(report.reasons[0]) if report.reasons else ""
    facts = [Fact(words("answer.sell"), reason, verdict_tag(report.verdict, words))]
    if crisis:
        facts += _crisis(report, crisis, words)
    if best:
        facts += [
            Fact(words("answer.where"), _where(report, best, words)),
            Fact(words("answer.price"), _price(report, best, words)),
            _max_cost(report, best, words),
        ]
    elif report.verdict == "unknown" and report.missing:
        facts.append(Fact(words("answer.next"), words(report.missing[0])))
    if up_front := clauses(words, *islice(risks(report, words), RISKS_UP_FRONT)):
        facts.append(Fact(words("answer.risk"), up_front[0].upper() + up_front[1:]))
    return facts


def narrative(report: Report, words: Words) -> str:
    """A model's prose if it wrote some in this language, and otherwise the answers as sentences."""
    if report.narrative and report.narrative_language == words.language:
        return report.narrative
    sell, *others = answers(report, words)
    told = [Fact(words.name("verdict", report.verdict), sell.value), *others]
    sentences = (words("narrative.fact", label=fact.label, value=fact.value.rstrip("。.")) for fact in told)
    return words("narrative.gap").join(sentences)


def verdict_tag(verdict: Verdict, words: Words) -> Tag:
    return Tag(words.name("verdict", verdict), VERDICT_TONES[verdict])


def guessed(profit: Profit) -> list[ProfitInput]:
    """The assumptions behind the figures that are shown. An assumed cost is behind none."""
    return [name for name in profit.assumed if name != "cost"]


def clauses(words: Words, *parts: str) -> str:
    return words("punctuation.clauses").join(parts)


def what_to_do(crisis: Reassessment, words: Words) -> str:
    today = [words.show(crisis.actions, "action")]
    if crisis.discount and "discount" in crisis.actions:
        today.append(words("answer.discount", discount=crisis.discount))
    return clauses(words, *today)


def shift(verdict: str, margin: float | None, report: Report, words: Words) -> str:
    """From an earlier verdict and margin to the report's."""
    parts = [words("answer.verdict_shift", before=verdict, after=report.verdict)]
    if (now := report.margin) is not None:
        parts.append(words("answer.margin_shift", before=margin, after=now))
    return clauses(words, *parts)


def _crisis(report: Report, crisis: Reassessment, words: Words) -> list[Fact]:
    at_risk = words("answer.at_risk_known" if crisis.money_at_risk else "answer.at_risk_unknown", **dict(crisis))
    return [
        Fact(words("answer.today"), what_to_do(crisis, words)),
        *crisis_plan(crisis, words),
        Fact(words("answer.at_risk"), at_risk),
        Fact(words("answer.shift"), shift(crisis.previous_verdict, crisis.previous_margin, report, words)),
    ]


def _where(report: Report, best: Profit, words: Words) -> str:
    turned_away = report.verdict in ("reject", "stop")
    parts = [words("answer.nowhere", card=best.card) if turned_away else words.name("card", best.card)]
    if blocked := report.blocked_markets:
        parts.append(words("answer.blocked", markets=blocked))
    return clauses(words, *parts)


def _price(report: Report, best: Profit, words: Words) -> str:
    unconfirmed = best.price_source == "competitors" and "price" in best.assumed
    parts = [words("answer.price_from." + ("few_competitors" if unconfirmed else best.price_source), price=best.price)]
    if best.shelf_price != best.price:
        parts.append(words("answer.shelf_price", price=best.shelf_price))
    if best.quoted and (profit := best.net_profit_cny):
        size = profit.model_copy(update={"amount": abs(profit.amount)})
        parts.append(words("answer.loses" if profit.amount < 0 else "answer.earns", profit=size))
    if asking := best.asking:
        parts.append(words("answer.asking" if best.quoted else "answer.asking_unquoted", **dict(asking)))
    short = (best.net_profit_margin or 0) < (report.target_margin or 0)
    if short and best.suggested and best.price_source == "seller" and best.suggested.price.amount > best.price.amount:
        parts.append(words("answer.could_ask", **dict(best.suggested)))
    return clauses(words, *parts)


def _max_cost(report: Report, best: Profit, words: Words) -> Fact:
    """A limit that rests on a guess is no advice on what to pay."""
    whose = "supply.quote" if report.supplier else "answer.quote"
    quote = words(whose, cost=report.cost, supplier=report.supplier) if report.cost else words("answer.no_quote")
    firm = best.firm_ceiling
    code = "answer.pay_nothing" if best.max_cost is None else "answer.pay_at_most" if firm else "answer.pay_roughly"
    guesses = list(dict.fromkeys([*(["price"] if best.price_sells is False else []), *guessed(best)]))
    limit = words(code, max_cost=best.max_cost, target=report.target_margin, inputs=guesses)
    return Fact(words("answer.max_cost" if firm else "answer.rough_ceiling"), clauses(words, limit, quote))


def risks(report: Report, words: Words) -> Iterator[str]:
    """The gravest first."""
    best, sentiment = report.profit, report.sentiment
    if report.reassessment and report.reassessment.hazards:
        yield words("risk.reported_hazards", hazards=report.reassessment.hazards)
    elif sentiment and sentiment.hazards:
        yield words(f"risk.hazards_{sentiment.scope}", hazards=[hazard.kind for hazard in sentiment.hazards])
    if best is None:
        return
    unchecked = [gate for gate in report.gates if (gate.market, gate.status) == (best.market, "unchecked")]
    if doubts := [gate.rule for gate in unchecked if not gate.is_a_mere_gap]:
        yield words("risk.unchecked", rules=doubts)
    yield from _slow_returns(report, best, words)
    yield from _guesses(best, words)
    if report.bad_case and best.quoted:
        for scenario in report.bad_case.scenarios:
            if scenario.name == "all":
                yield words("risk.bad_case", margin=scenario.net_profit_margin)
    if sentiment and sentiment.top_complaints:
        yield words(f"risk.complaint_{sentiment.scope}", topic=sentiment.top_complaints[0].topic)
    elif sentiment and sentiment.rivals and sentiment.rivals.complaints:
        yield words("reviews.top_of_rivals", topic=sentiment.rivals.complaints[0].topic)
    if sentiment is None:
        yield words("risk.no_notes")
    if unchecked and not doubts:
        yield words("risk.unchecked", rules=[gate.rule for gate in unchecked])


def _slow_returns(report: Report, best: Profit, words: Words) -> Iterator[str]:
    order, expected = report.test_order, report.expected_units
    if not (order and expected) or report.results:
        return
    pace = max(1, expected.likely)
    if (months := order.quantity // pace) > LONGEST_TEST_MONTHS:
        yield words("risk.overstock", units=order.quantity, cash=order.cash_needed, months=months)
    if (months := (best.break_even_volume or 0) // pace) > LONGEST_TEST_MONTHS:
        yield words("risk.slow_launch", units=best.break_even_volume, months=months)


def _guesses(best: Profit, words: Words) -> Iterator[str]:
    if best.price_sells is False and "price" not in best.assumed:
        yield words("risk.untried_price")
    if inputs := guessed(best):
        yield words("risk.assumed", inputs=inputs)
