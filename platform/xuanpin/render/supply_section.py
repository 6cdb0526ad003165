"""A report's suppliers."""

from collections.abc import Iterator

from xuanpin.locales.words import UNKNOWN, Words
from xuanpin.render.money_sections import columns
from xuanpin.render.page import Block, Cell, Column, Paragraph, Tag, table
from xuanpin_contracts.report import Report


def suppliers(report: Report, words: Words) -> Iterator[Block]:
    """A lone price from no one in particular is already among the answers."""
    if len(report.deals) < 2 and not report.supplier:
        return
    used = next((deal for deal in report.deals if (deal.supplier, deal.cost) == (report.supplier, report.cost)), None)
    rows: list[list[Cell]] = [
        [
            deal.supplier or words("plan.unnamed"),
            words.show(deal.cost, "money"),
            words.show(deal.least, "number"),
            words.show(deal.pack, "number") if deal.pack > 1 else UNKNOWN,
            words.show(deal.lead_days, "number"),
            Tag(words("supply.used"), "good") if deal is used else "",
        ]
        for deal in report.deals
    ]
    yield table([*columns(words, "supplier", "unit_cost moq pack lead_days"), Column("")], rows)
    if len(rows) > 1:
        yield Paragraph(words("supply.method"), aside=True)
