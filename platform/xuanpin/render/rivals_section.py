"""The section of a report on local rivals: what they charge and sell, and where the seller's price stands."""

from collections.abc import Iterator

from xuanpin.locales.words import UNKNOWN, Words
from xuanpin.render.money_sections import columns
from xuanpin.render.page import Block, Fact, Mark, Paragraph, PriceChart, Tone, known, table
from xuanpin_contracts.decision import Competition
from xuanpin_contracts.money import Money
from xuanpin_contracts.profit import Profit
from xuanpin_contracts.report import Report


def competition(report: Report, words: Words) -> Iterator[Block]:
    if not report.competition:
        return
    yield table(
        columns(words, "market", "shelf_price median selling_range offers sold monthly_units sales_growth top_three"),
        [_row(report, rivals, words) for rivals in report.competition],
    )
    for rivals in report.competition:
        if rivals.accessories or rivals.outliers:
            yield Paragraph(words("aside.offers_set_aside", **dict(rivals)), aside=True)
    for rivals in report.competition:
        if report.profit and report.profit.market == rivals.market:
            yield from _position(report.profit, rivals, words)


def _row(report: Report, rivals: Competition, words: Words) -> list[str]:
    sales = rivals.sales
    own = next(((m.asking or m).shelf_price for m in report.markets if m.market == rivals.market), None)
    low, high = sales.price_range if sales and sales.price_range else rivals.quartiles[::2]
    return [
        words.name("market", rivals.market),
        words.show(own, "money"),
        words.show(sales.price if sales and sales.price else rivals.quartiles[1], "money"),
        f"{low.amount:,f} ~ {high.amount:,f}",
        words.show(rivals.offers, "number"),
        words.show(rivals.sold, "number"),
        words.show(sales.monthly_units, "number") if sales else UNKNOWN,
        words.show(sales.growth, "change") if sales else UNKNOWN,
        words.show(rivals.top_three_share, "pct"),
    ]


def _position(best: Profit, rivals: Competition, words: Words) -> Iterator[Block]:
    sales, newcomer = rivals.sales, rivals.newcomer
    if not (sales and sales.price_range and newcomer):
        return
    typed = best.asking or (best if best.price_source == "seller" else None)
    prices: list[tuple[str, Money | None, Tone]] = [
        ("yours", typed.shelf_price if typed else None, "info"),
        ("break_even", best.break_even_shelf_price, "bad"),
        ("suggested", best.suggested.shelf_price if best.suggested else None, "good"),
    ]
    low, high = sales.price_range
    marks = [Mark(words(f"mark.{name}", price=at), float(at.amount), tone) for name, at, tone in prices if at]
    title = words("mark.title", market=rivals.market, low=low, high=high)
    yield PriceChart(title, sales.points, (float(low.amount), float(high.amount)), marks)
    yield known(
        Fact(words("column.suggested"), _suggestion(best, words) if rivals.usable else UNKNOWN),
        Fact(words("column.newcomer"), words("cell.units_range", **dict(newcomer))),
    )
    yield Paragraph(words(newcomer.reasoning), aside=True)


def _suggestion(best: Profit, words: Words) -> str:
    if best.suggested:
        return words("cell.price_point", **dict(best.suggested))
    return words("cell.no_price_works") if best.net_profit else UNKNOWN
