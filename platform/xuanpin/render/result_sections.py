"""Results, as blocks that the report, the results page and the terminal all draw."""

from collections.abc import Iterator, Sequence
from datetime import date

from xuanpin.locales.words import UNKNOWN, Words
from xuanpin.render.money_sections import amount_of, columns
from xuanpin.render.page import Block, Bullets, Column, Fact, Paragraph, Step, Table, Tag, Tone, known, table
from xuanpin_contracts.results import Decision, Result, ShopTotal, Unassigned

TONES: dict[Decision, Tone] = {"reorder": "good", "reprice": "warn", "quit": "bad", "wait": "quiet"}


def shop_label(shop: str, words: Words) -> str:
    """A shop needs no rate card, and so has no card's name."""
    platform, _, country = shop.partition("-")
    return words("result.shop", platform=platform, country=country.upper())


def decision_tag(result: Result, words: Words, today: date) -> Tag:
    if result.reorder_units and result.reorder_by:
        code = "result.do.reorder_by" if result.reorder_by > today else "result.do.reorder_now"
        text = words(code, units=result.reorder_units, by=result.reorder_by)
    elif result.reprice_to:
        text = words("result.do.reprice", price=result.reprice_to)
    else:
        text = words(f"decision.{result.decision}")
    return Tag(text, TONES[result.decision])


def results(items: Sequence[Result], words: Words, today: date) -> Iterator[Block]:
    for result in items:
        title = words("cell.labelled", label=shop_label(result.shop, words), value=decision_tag(result, words, today))
        yield from grounds(result, words, title)
        yield from details(result, words)


def grounds(result: Result, words: Words, title: str = "") -> Iterator[Block]:
    yield Bullets([words(reason) for reason in (*result.reasons, result.miss) if reason], title)
    yield known(
        Fact(words("column.units_sold"), words.show(result.units, "number")),
        Fact(words("column.units_settled"), words.show(result.settled_units, "number")),
        Fact(words("column.paid_out"), words.show(result.payout, "money")),
        Fact(words("column.earned"), words.show(result.net_profit, "money")),
    )


def details(result: Result, words: Words) -> Iterator[Block]:
    if any(line.actual for line in result.comparison):
        yield _comparison(result, words)
        if any(line.forecast for line in result.comparison):
            kept = result.forecast_kept_on
            yield Paragraph(words("result.of_plan" if kept else "result.of_card", day=kept), aside=True)
    yield _weeks(result, words)


def _comparison(result: Result, words: Words) -> Table:
    rows = [
        [
            words(f"compared.{line.line}"),
            amount_of(line.forecast),
            amount_of(line.actual),
            f"{line.actual.amount - line.forecast.amount:+,f}" if line.actual and line.forecast else UNKNOWN,
        ]
        for line in result.comparison
    ]
    expected, sold = result.forecast_units, result.monthly_units
    gap = UNKNOWN if expected is None else f"{sold - expected:+,}"
    rows.append([words("compared.units"), words.show(expected, "number"), words.show(sold, "number"), gap])
    first = Column(words("result.a_unit", currency=result.payout.currency))
    return table([first, *columns(words, "", "forecast actual gap")], rows)


def _weeks(result: Result, words: Words) -> Table:
    """A bar is the week's units, and its colour the week's profit or loss."""
    most = max(week.units for week in result.weeks) or 1
    steps = [
        Step(0, week.units / most, "quiet" if not week.net_profit else "bad" if week.net_profit.amount < 0 else "good")
        for week in result.weeks
    ]
    rows = [
        [str(w.start), words.show(w.units, "number"), amount_of(w.payout), amount_of(w.net_profit)]
        for w in result.weeks
    ]
    drawn = table(columns(words, "week", "units_sold paid_out earned"), rows)
    return Table(drawn.columns, drawn.rows, steps)


def overview(items: Sequence[Result], words: Words, today: date) -> Table:
    return table(
        columns(words, "product_id shop", "units_sold paid_out earned", "decision"),
        [
            [
                item.product_id,
                shop_label(item.shop, words),
                words.show(item.units, "number"),
                words.show(item.payout, "money"),
                words.show(item.net_profit, "money"),
                decision_tag(item, words, today),
            ]
            for item in items
        ],
    )


def unassigned_name(line: Unassigned, words: Words) -> str:
    return line.sku or words(f"result.holder.{line.holder}")


def unassigned(lines: Sequence[Unassigned], words: Words) -> Table:
    return table(
        columns(words, "sku shop", "units_sold paid_out ad_spend"),
        [
            [
                unassigned_name(line, words),
                shop_label(line.shop, words),
                words.show(line.units, "number"),
                words.show(line.payout, "money"),
                words.show(line.ad_spend if line.ad_spend.amount else None, "money"),
            ]
            for line in lines
        ],
    )


def shop_total(shop: ShopTotal, words: Words) -> str:
    return words("result.shop_total", shop=shop_label(shop.shop, words), payout=shop.payout, day=shop.last_day)


def shop_lines(shop: ShopTotal, words: Words) -> Table:
    rows = [[name or words("result.unexplained"), amount_of(amount)] for name, amount in shop.lines.items()]
    return Table(columns(words, "item", "amount"), rows)
