"""The workbook: ranking, markets, cost lines, complaints and results."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import IO

from xuanpin.locales.words import Words
from xuanpin.render.answers import verdict_tag
from xuanpin.render.money_sections import GOODS_LINE, standing
from xuanpin.render.page import Tag
from xuanpin.render.result_sections import TONES, shop_label
from xuanpin.render.sheets import MONEY, PERCENT, TEXT, WHOLE, Sheet, Value, new_book
from xuanpin.render.word_of_mouth import advice
from xuanpin_contracts.base import Language
from xuanpin_contracts.money import Money
from xuanpin_contracts.profit import Profit
from xuanpin_contracts.report import Report
from xuanpin_pipelines.report.ranking import family, ranking_row

PRODUCT = {"product_id": (15, TEXT), "product": (44, TEXT)}
MARKET = {
    "market": (19, TEXT),
    "currency": (10, TEXT),
    "price": (14, MONEY),
    "shelf_price": (14, MONEY),
    "payout": (14, MONEY),
    "profit": (14, MONEY),
    "margin": (11, PERCENT),
    "break_even": (14, MONEY),
    "max_cost": (13, MONEY),
    "cost": (11, MONEY),
    "cost_currency": (13, TEXT),
    "basis": (26, TEXT),
}
SHEETS = {
    "ranking": {
        **PRODUCT,
        "rank": (8, "0"),
        "verdict": (16, TEXT),
        "score": (12, "0.00"),
        "stars_trend": (11, '0"★"'),
        "stars_sentiment": (11, '0"★"'),
        "stars_profit": (11, '0"★"'),
        **MARKET,
        "negative_ratio": (13, PERCENT),
        "amazon_sales": (16, WHOLE),
        "brand": (16, TEXT),
        "parent": (15, TEXT),
        "evidence_date": (14, TEXT),
        "reason": (70, TEXT),
    },
    "markets": {**PRODUCT, **MARKET},
    "cost_lines": {
        **PRODUCT,
        "market": (19, TEXT),
        "item": (26, TEXT),
        "amount": (14, MONEY),
        "currency": (10, TEXT),
        "share": (12, PERCENT),
        "basis": (12, TEXT),
    },
    "complaints": {
        **PRODUCT,
        "about": (16, TEXT),
        "complaint": (22, TEXT),
        "count": (10, WHOLE),
        "quotes": (80, TEXT),
        "ask_supplier": (60, TEXT),
    },
    "results": {
        **PRODUCT,
        "shop": (22, TEXT),
        "decision": (11, TEXT),
        "units_sold": (11, WHOLE),
        "units_settled": (12, WHOLE),
        "currency": (10, TEXT),
        "paid_out": (16, MONEY),
        "earned": (16, MONEY),
        "margin": (11, PERCENT),
        "reorder_units": (12, WHOLE),
        "reorder_by": (13, TEXT),
        "reprice_to": (13, MONEY),
        "reason": (70, TEXT),
        "miss": (70, TEXT),
    },
}


def workbook(stream: IO[bytes], reports: Iterable[Report], language: Language, timezone: str) -> None:
    """Every product, in the order given. Variants keep their own rows, and a column names their parent.

    The reports need not hold their trends.
    """
    words = Words(language, timezone)
    with new_book(stream, words) as book:
        sheets = [Sheet(book, words(f"sheet.{name}"), columns) for name, columns in SHEETS.items()]
        ranks: dict[tuple[str, str], int] = {}
        for report in reports:
            rank = ranks.setdefault(family(ranking_row(report)), len(ranks) + 1)  # As on the page, variants share one.
            tables: list[Iterable[list[Value]]] = [
                [_ranking_row(rank, report, words)],
                (_market_row(report, market, words) for market in report.markets),
                _cost_rows(report, words),
                _complaint_rows(report, words),
                _result_rows(report, words),
            ]
            for sheet, rows in zip(sheets, tables, strict=True):
                sheet.write([(report.product_id, report.name, *row) for row in rows])


def _amount(money: Money | None) -> Decimal | None:
    return money.amount if money else None


def _ranking_row(rank: int, report: Report, words: Words) -> list[Value]:
    listing = report.listing
    return [
        rank,
        verdict_tag(report.verdict, words),
        report.score,
        *(count for _, count in report.stars),
        *(_market_row(report, report.profit, words) if report.profit else [None] * len(MARKET)),
        report.negative_ratio,
        *((listing.monthly_sales, listing.brand, listing.parent_asin) if listing else [None] * 3),
        words.show(report.as_of, "day") if report.as_of else None,
        words(report.reasons[0]) if report.reasons else None,
    ]


def _market_row(report: Report, market: Profit, words: Words) -> list[Value]:
    earnings = (_amount(market.net_profit), market.net_profit_margin, _amount(market.break_even_price))
    cost = report.cost or market.max_cost
    return [
        words.name("card", market.card),
        market.price.currency,
        market.price.amount,
        market.shelf_price.amount,
        market.payout.amount,
        *(earnings if market.quoted else [None] * len(earnings)),
        _amount(market.max_cost),
        _amount(report.cost),
        cost.currency if cost else None,
        standing(report, market, words),
    ]


def _cost_rows(report: Report, words: Words) -> Iterator[list[Value]]:
    """Of the best market and of those with a local price: the rest would be a million rows of guesses."""
    best = report.profit and report.profit.card
    for market in report.markets:
        if market.price_source == "amazon" and market.card != best:
            continue
        card, price = words.name("card", market.card), float(market.price.amount)
        for line in market.lines:
            if market.quoted or line.name != GOODS_LINE:
                yield [
                    card,
                    words.name("line", line.name),
                    line.amount.amount,
                    line.amount.currency,
                    round(float(line.amount.amount) / price, 6),
                    words.name("basis", line.basis),
                ]


def _complaint_rows(report: Report, words: Words) -> Iterator[list[Value]]:
    if (sentiment := report.sentiment) is None:
        return
    about = words(f"cell.about_{sentiment.scope}")
    for hazard in sentiment.hazards:
        yield [about, Tag(words("cell.hazard", kind=hazard.kind), "bad"), hazard.authors, " / ".join(hazard.quotes)]
    for complaint in sentiment.top_complaints:
        quotes = " / ".join(complaint.quotes)
        yield [about, words.name("topic", complaint.topic), complaint.count, quotes, words(complaint.question)]
    if rivals := sentiment.rivals:
        about = words("reviews.about_rivals")
        for hazard in rivals.hazards:
            yield [about, words("cell.hazard", kind=hazard.kind), hazard.authors, " / ".join(hazard.quotes)]
        for complaint in rivals.complaints:
            topic, quotes = words.name("topic", complaint.topic), " / ".join(complaint.quotes)
            yield [about, topic, complaint.count, quotes, advice(complaint, words)]


def _result_rows(report: Report, words: Words) -> Iterator[list[Value]]:
    for result in report.results:
        yield [
            shop_label(result.shop, words),
            Tag(words(f"decision.{result.decision}"), TONES[result.decision]),
            result.units,
            result.settled_units,
            result.payout.currency,
            result.payout.amount,
            _amount(result.net_profit),
            result.margin,
            result.reorder_units,
            str(result.reorder_by) if result.reorder_by else None,
            _amount(result.reprice_to),
            " ".join(map(words, result.reasons)),
            words(result.miss) if result.miss else None,
        ]
