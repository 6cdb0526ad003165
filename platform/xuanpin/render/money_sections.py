"""The sections of a report that speak of money."""

from collections.abc import Iterator
from decimal import Decimal

from xuanpin.locales.words import UNKNOWN, Words
from xuanpin.render.answers import guessed
from xuanpin.render.page import Block, Bullets, Cell, Column, Fact, Paragraph, Step, Table, Tag, Tone, known, table
from xuanpin_contracts.decision import Gate
from xuanpin_contracts.money import Money
from xuanpin_contracts.profit import Basis, Profit
from xuanpin_contracts.report import Report

BASIS_TONES: dict[Basis, Tone] = {
    "measured": "good",
    "quoted": "good",
    "official": "good",
    "reported": "quiet",
    "assumed": "warn",
}
GATE_TONES: dict[str, Tone] = {"blocked": "bad", "unchecked": "warn", "passed": "good"}
GOODS_LINE = "goods"


def columns(words: Words, text: str, numbers: str = "", after: str = "") -> list[Column]:
    """Columns by their names in the catalogue: some of text, then some of numbers, then more of text."""
    groups = ((text, False), (numbers, True), (after, False))
    return [Column(words(f"column.{name}"), numeric) for names, numeric in groups for name in names.split()]


def gates(report: Report, words: Words) -> Iterator[Block]:
    """The gravest first. Markets where a rule reads the same share a row."""
    markets_of: dict[tuple[str, str, str], list[str]] = {}
    for gate in sorted(report.gates, key=lambda gate: list(GATE_TONES).index(gate.status)):
        markets_of.setdefault((gate.status, gate.rule, _gate_detail(gate, words)), []).append(gate.market)
    rows: list[list[Cell]] = [
        [
            Tag(words(f"gate_status.{status}"), GATE_TONES[status]),
            words.show(markets, "market"),
            words("cell.labelled", label=words.name("gate_rule", rule), value=detail),
        ]
        for (status, rule, detail), markets in markets_of.items()
    ]
    if rows:
        yield Table(columns(words, "status market rule"), rows)
        yield Paragraph(words("aside.gates"), aside=True)


def _gate_detail(gate: Gate, words: Words) -> str:
    """A bar overrides everything else, so the seller is told where to check it."""
    if gate.status == "blocked" and gate.source:
        return words("cell.sourced", text=words(gate.detail), source=gate.source, as_of=gate.as_of)
    return words(gate.detail)


def markets(report: Report, words: Words) -> Iterator[Block]:
    if not report.markets:
        return
    yield table(
        columns(words, "market", "price payout profit margin break_even max_cost", "basis"),
        [_market_row(report, market, words) for market in report.markets],
    )
    yield Paragraph(words("aside.before_tax"), aside=True)
    if not all(market.quoted for market in report.markets):
        yield Paragraph(words("aside.no_quote"), aside=True)
    if any(market.asking for market in report.markets):
        yield Paragraph(words("aside.price_that_sells"), aside=True)
    if len({market.assumed for market in report.markets}) > 1:
        yield Paragraph(words("aside.market_order"), aside=True)


def _market_row(report: Report, market: Profit, words: Words) -> list[Cell]:
    earnings = [amount_of(market.net_profit), words.show(market.net_profit_margin, "pct")]
    return [
        words("cell.market", card=market.card, currency=market.price.currency),
        amount_of(market.price),
        amount_of(market.payout),
        *([*earnings, amount_of(market.break_even_price)] if market.quoted else [UNKNOWN] * 3),
        words.show(market.max_cost, "money"),
        standing(report, market, words),
    ]


def comparison(before: Report, after: Report, words: Words) -> Table:
    """Each market's figures as they would be, after those that would change."""
    was = {market.card: _earnings(market, words) for market in before.markets}

    def row(market: Profit) -> list[Cell]:
        new = _earnings(market, words)
        shifts = (b if a == b else f"{a} → {b}" for a, b in zip(was.get(market.card, new), new, strict=True))
        return [
            words("cell.market", card=market.card, currency=market.price.currency),
            *shifts,
            standing(after, market, words),
        ]

    return table(columns(words, "market", "price profit margin max_cost", "basis"), [row(m) for m in after.markets])


def _earnings(market: Profit, words: Words) -> list[str]:
    margin, max_cost = words.show(market.net_profit_margin, "pct"), words.show(market.max_cost, "money")
    return [amount_of(market.price), amount_of(market.net_profit), margin, max_cost]


def standing(report: Report, market: Profit, words: Words) -> Tag:
    """How far a market's figures can be trusted."""
    if market.market in report.blocked_markets:
        return Tag(words("gate_status.blocked"), "bad")
    if market.real and market.price_sells is False:
        return Tag(words("cell.untried"), "warn")
    if market.real:
        return Tag(words("cell.real"), "good")
    return Tag(words("cell.assumed", inputs=market.assumed), "warn")


def amount_of(money: Money | None) -> str:
    return UNKNOWN if money is None else f"{money.amount:,f}"


def money(report: Report, words: Words) -> Iterator[Block]:
    if best := report.profit:
        yield Paragraph(words("aside.one_order", card=best.card, currency=best.price.currency), aside=True)
        yield waterfall(best, words)


def waterfall(profit: Profit, words: Words) -> Table:
    """From the price down to the profit or, without a quote, to what is left for both the goods and the profit."""
    price = left = profit.price.amount
    rows: list[list[Cell]] = []
    steps: list[Step] = []

    def add(label: str, amount: Decimal, basis: Cell, start: Decimal, tone: Tone) -> None:
        rows.append([label, f"{amount:,f}", words.show(amount / price, "pct"), basis])
        steps.append(Step(float(start / price), float((start + amount) / price), tone))

    if tax := profit.shelf_price.amount - price:
        add(words("column.shelf_price"), price + tax, "", Decimal(0), "info")
        add(words("cell.buyer_tax"), -tax, "", price + tax, "quiet")
    doubt = Tag(words("basis.assumed"), "warn") if "price" in profit.assumed else ""
    add(words("column.price"), price, doubt, Decimal(0), "info")
    for line in profit.lines:
        if line.amount.amount and (profit.quoted or line.name != GOODS_LINE):
            basis = Tag(words.name("basis", line.basis), BASIS_TONES[line.basis])
            tone: Tone = "warn" if line.basis == "assumed" else "quiet"
            add(words.name("line", line.name), -line.amount.amount, basis, left, tone)
            left -= line.amount.amount
    add(words("cell.net_profit" if profit.quoted else "cell.left"), left, "", Decimal(0), "bad" if left < 0 else "good")
    return Table(columns(words, "item", "amount share", "basis"), rows, steps)


def limits(report: Report, words: Words) -> Iterator[Block]:
    best = report.profit
    if best is None or not best.quoted:
        return
    yield known(*_limit_facts(best, words))
    yield Paragraph(words("aside.limits", target=report.target_margin), aside=True)
    if bad_case := report.bad_case:
        rows = [
            [
                words.name("scenario", scenario.name),
                words.show(scenario.net_profit, "money"),
                words.show(scenario.net_profit_margin, "pct"),
            ]
            for scenario in bad_case.scenarios
        ]
        yield Table(columns(words, "bad_case", "profit margin"), rows)
        if bad_case.first_to_flip:
            yield Paragraph(words(bad_case.first_to_flip))


def calculation(profit: Profit, target_margin: float, words: Words) -> Iterator[Block]:
    """One order on one card, with no product behind it."""
    yield Paragraph(words("aside.one_order", card=profit.card, currency=profit.price.currency))
    yield waterfall(profit, words)
    yield known(Fact(words("column.payout"), words.show(profit.payout, "money")), *_limit_facts(profit, words))
    yield Paragraph(words("aside.limits" if profit.quoted else "aside.limit", target=target_margin), aside=True)
    if inputs := guessed(profit):
        yield Paragraph(words("risk.assumed", inputs=inputs))


def _limit_facts(profit: Profit, words: Words) -> list[Fact]:
    facts = [Fact(words("column.max_cost"), words.show(profit.max_cost, "money"))]
    if not profit.quoted:
        return facts
    if profit.margin_before_reserve != profit.net_profit_margin:
        facts.append(Fact(words("column.margin_before_reserve"), words.show(profit.margin_before_reserve, "pct")))
    return [
        *facts,
        Fact(words("column.break_even"), words.show(profit.break_even_price, "money")),
        Fact(words("column.target_price"), words.show(profit.target_price, "money")),
        Fact(words("column.max_ad_spend"), words.show(profit.max_ad_spend, "money")),
        Fact(words("column.break_even_volume"), words.show(profit.break_even_volume, "number")),
        Fact(words("column.risk_level"), words(f"risk_grade.{profit.risk_level}")),
    ]


def trial_order(report: Report, words: Words) -> Iterator[Block]:
    """Release 0.1.0 stored an order under any verdict, and showed it under these two."""
    order = report.test_order
    if order is None or report.verdict not in ("test", "quote"):
        return
    yield known(
        Fact(words("column.quantity"), words.show(order.quantity, "number")),
        Fact(words("column.cash_needed"), words.show(order.cash_needed, "money")),
        Fact(words("column.max_loss"), words.show(order.max_loss, "money")),
    )
    yield Paragraph(words("aside.trial_order"), aside=True)
    if order.quit_when:
        yield Bullets([words(sign) for sign in order.quit_when], title=words("column.quit_when"))
