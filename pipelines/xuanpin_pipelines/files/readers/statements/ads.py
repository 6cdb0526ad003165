"""Ads exports: what was spent, on which listing, over which days."""

import re
from collections.abc import Iterator
from datetime import date

from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.statements import AdSpend, Goods
from xuanpin_pipelines.files.readers.statements.cells import ZERO, Cells, Export, name_of
from xuanpin_pipelines.files.tables.layouts import header_key
from xuanpin_pipelines.files.tables.rows import is_unknown
from xuanpin_pipelines.files.values.times import parse_time

LONGEST_PERIOD_DAYS = 731
_DAY = r"(\d\d?[/.-]\d\d?[/.-]20\d\d|20\d\d[/._-]?\d\d[/._-]?\d\d)"
_PERIOD = re.compile(rf"{_DAY}(?:[ T]\d\d(?:[:_]\d\d)*)?[ _]*(?:[-~–_]|to)[ _]*{_DAY}")
_ONE_PRODUCT = {header_key(label) for label in ("Product ID", "No. Produk")}


def read_ads(export: Export) -> Iterator[AdSpend]:
    currency = export.known_currency()
    titled = (cells for cells in export.outside_tables() if header_key(cells[0]) in _ONE_PRODUCT and len(cells) > 1)
    listing = next((name_of(cells[1]) for cells in titled), "")
    for table in export.tables:
        cells, spent = Cells(table), ZERO
        period = None if cells.heading("day") else _period(export)
        for row in table.each_row(export.problems):
            cost = cells.amount(row, "cost")
            if period is None and is_unknown(row.text("day")):
                export.check_total(spent, cost, currency)
                continue
            day = cells.day(row, "day")
            days = period or (day and (day, day))
            if row.faults or not days:
                row.leave_out("statement.no_amount")
                continue
            spent += cost or ZERO
            goods = cells.goods(row)
            # A shop's or a group's ad has a name, which is no product's.
            of = None if period is None else goods if goods.listing else Goods(listing=listing)
            yield AdSpend.lean(
                platform=export.platform,
                row=row.number,
                currency=currency,
                first_day=days[0],
                last_day=days[1],
                amount=abs(cost or ZERO),
                goods=of,
            )


def _period(export: Export) -> tuple[date, date]:
    """Shopee writes it above the table, day first. TikTok Shop writes it in the file's name."""
    texts = [*(cell for cells in export.outside_tables() for cell in cells), export.name]
    if found := next(filter(None, map(_PERIOD.search, texts)), None):
        first, last = (parse_time(day.replace("_", "-"), "UTC", "dmy").date() for day in found.groups())
        if 0 <= (last - first).days < LONGEST_PERIOD_DAYS:
            return first, last
    raise BadInput("statement.no_period")
