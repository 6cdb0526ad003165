"""Income statements. The platform's own total of a row is its payout; the lines only explain it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import filterfalse, takewhile
from typing import NamedTuple

from xuanpin_contracts.base import remark
from xuanpin_contracts.statements import Goods, Item, Line, LineKind, Settlement
from xuanpin_pipelines.files.readers.statements import layouts
from xuanpin_pipelines.files.readers.statements.cells import (
    ZERO,
    Cells,
    Export,
    currency_named,
    last_amount,
    name_of,
)
from xuanpin_pipelines.files.readers.statements.line_kinds import kind_of
from xuanpin_pipelines.files.tables.layouts import Heading, header_key
from xuanpin_pipelines.files.tables.problems import Problems
from xuanpin_pipelines.files.tables.rows import Row, Table

_SOLD_ITEM = re.compile(r"(\d{6,30}) ?\* ?(\d{1,6})")
_NO_AMOUNT = re.compile(r"\b(code|kode|rate)\b|^mã voucher|^โค้ดส่วนลด$|优惠码|^$", re.IGNORECASE)
_PART_OF_A_FEE = re.compile(r"before|sebelum|\bpit\b|income tax|dari belanja iklan|税前|所得税|PIT", re.IGNORECASE)
_line = lru_cache(maxsize=2**14)(Line)


class Column(NamedTuple):
    heading: Heading
    kind: LineKind


def read_settlements(export: Export) -> Iterator[Settlement]:
    readers = {
        layouts.SHOPEE_INCOME.format: _shopee_income,
        layouts.SHOPEE_ADJUSTMENTS.format: _shopee_adjustments,
        layouts.LAZADA_INCOME.format: _lazada,
        layouts.TIKTOK_INCOME.format: _tiktok,
    }
    currency, summed, unexplained = None, ZERO, 0
    for table in export.tables:
        for entry in readers[table.layout.format](export, Cells(table)):
            currency = currency or entry.currency
            if table.layout is not layouts.SHOPEE_ADJUSTMENTS:  # Shopee's summary leaves them out.
                summed += entry.amount
            unexplained += sum(line.name == "" for line in entry.lines)
            yield entry
    if currency:
        export.check_total(summed, _stated_total(export), currency)
    for sheet in export.sheets:
        unread = sheet.name.lower() == "adjustment" and all(table.sheet != sheet.name for table in export.tables)
        if unread and any(map(last_amount, sheet.rows)):
            export.problems.add(None, remark("statement.adjustments_unread"))
    if unexplained:
        export.problems.add(None, remark("statement.lines_differ", rows=unexplained))


def _stated_total(export: Export) -> Decimal | None:
    """The third heading of Shopee's summary, the total in TikTok Shop's report, or the row above the header."""
    table = export.tables[0]
    total = next(iter(table.headings.get("total", ())), None)
    above = None
    for cells in export.outside_tables():
        label = next(filter(None, cells))
        if label.startswith("3. ") or (total and header_key(label) == header_key(total.text)):
            return last_amount(cells)
        if total and total.index < len(cells) and len(cells) > 10:
            above = above or last_amount([cells[total.index]])
    return above if len(export.tables) == 1 else None


def _rows(export: Export, cells: Cells) -> Iterator[Row]:
    """The rows of entries. One with an amount but no date or order is the table's own total, and is checked."""
    summed = ZERO
    for row in filterfalse(_is_an_item, cells.table.each_row(export.problems)):
        total = cells.amount(row, "total")
        if row.text("settled") or row.text("order"):
            summed += total or ZERO
            yield row
        else:
            export.check_total(summed, total, export.known_currency())


def _entry(
    export: Export, cells: Cells, row: Row, order_id: str, lines: Sequence[Line], items: Sequence[Item] = ()
) -> Iterator[Settlement]:
    """The row's entry, unless a cell that it needs cannot be read."""
    explained = sum((line.amount for line in lines), ZERO)
    payout = cells.amount(row, "total") if cells.heading("total") else explained
    settled_on, unit_id = cells.day(row, "settled"), cells.id(row, "unit")
    if row.faults or payout is None or settled_on is None:
        row.leave_out("statement.no_amount")
        return
    yield Settlement.lean(
        platform=export.platform,
        row=row.number,
        currency=(row.text("currency") and currency_named(row.text("currency"))) or export.known_currency(),
        order_id=order_id,
        unit_id=unit_id if order_id else "",
        ordered_on=cells.day(row, "ordered"),
        settled_on=settled_on,
        amount=payout,
        lines=(*lines, Line("fee", "", payout - explained)) if payout != explained else tuple(lines),
        items=tuple(items),
    )


def _lines(cells: Cells, row: Row, columns: Sequence[Column]) -> list[Line]:
    return [_line(kind, heading.text, amount) for heading, kind in columns if (amount := cells.amount(row, heading))]


def _named_line(cells: Cells, row: Row, field: str, otherwise: LineKind) -> list[Line]:
    """For a row that names its own amount."""
    name, amount = name_of(row.text("name")) or "-", cells.amount(row, field)
    if not amount:
        return []
    kind = kind_of(name, otherwise)
    return [_line("refund" if kind == "sales" and amount < 0 else kind, name, amount)]


def _columns(table: Table, start: int, end: int) -> list[Column]:
    headings = (Heading(index, name_of(table.headers[index])) for index in range(start, end))
    return [Column(heading, kind_of(heading.text)) for heading in headings if not _NO_AMOUNT.search(heading.text)]


def _shopee_income(export: Export, cells: Cells) -> Iterator[Settlement]:
    """Where an order also stands once for each of its items, those rows tell only what it held."""
    items: dict[str, list[Item]] = defaultdict(list)
    for row in filter(_is_an_item, cells.table.each_row(Problems()) if cells.heading("level") else ()):
        value = sum((cells.amount(row, field) or ZERO for field in ("sales", "discount")), ZERO)
        items[cells.id(row, "order")].append(Item(cells.goods(row), None, max(value, ZERO)))
    columns = _shopee_columns(export, cells)
    export.amount_columns.update((cells.table, column.heading.index) for column in columns)
    for row in _rows(export, cells):
        order_id = cells.id(row, "order")
        yield from _entry(export, cells, row, order_id, _lines(cells, row, columns), items.get(order_id, ()))


def _is_an_item(row: Row) -> bool:
    return row.text("level").lower() == "sku"


def _shopee_columns(export: Export, cells: Cells) -> list[Column]:
    """From the price to the total or, by item, to the end of that group of columns. The rest is for reference."""
    table, start = cells.table, cells.table.headings["sales"][0].index
    ends = [heading.index for field in ("total", "buyer") for heading in table.headings.get(field, ())]
    if "level" in table.headings and table.first_row > 3:
        groups = next(sheet for sheet in export.sheets if sheet.name == table.sheet).rows[table.first_row - 4]
        ends += [index for index, group in enumerate(groups) if group]
    end = min((index for index in ends if index > start), default=len(table.headers))
    markdowns = {heading.index for heading in table.headings.get("discount", ())}
    price, *rest = _columns(table, start, end)
    others = (Column(heading, "discount" if heading.index in markdowns else kind) for heading, kind in rest)
    return [Column(price.heading, "sales"), *others]


def _shopee_adjustments(export: Export, cells: Cells) -> Iterator[Settlement]:
    for row in _rows(export, cells):
        yield from _entry(export, cells, row, cells.id(row, "order"), _named_line(cells, row, "total", "adjustment"))


def _lazada(export: Export, cells: Cells) -> Iterator[Settlement]:
    """A row is one fee of one unit. One that names no goods is the shop's."""
    held: dict[Goods, list[Item]] = {}
    for row in _rows(export, cells):
        goods, lines = cells.goods(row), _named_line(cells, row, "total", "fee")
        if goods.sku or goods.listing:
            items = held.setdefault(goods, [Item(goods, 1)])
            yield from _entry(export, cells, row, cells.id(row, "order"), lines, items)
        else:
            yield from _entry(export, cells, row, "", lines)


def _tiktok(export: Export, cells: Cells) -> Iterator[Settlement]:
    columns = _tiktok_columns(cells)
    export.amount_columns.update((cells.table, column.heading.index) for column in columns)
    for row in _rows(export, cells):
        lines = _lines(cells, row, columns)
        is_order = bool(lines) or not cells.amount(row, "total")
        order_id = cells.id(row, "related") or (cells.id(row, "order") if is_order else "")
        lines += _named_line(cells, row, "adjustment" if is_order else "total", "adjustment")
        items = [Item(Goods(listing=sku), int(count)) for sku, count in _SOLD_ITEM.findall(row.text("items"))]
        yield from _entry(export, cells, row, order_id, lines, items)


def _tiktok_columns(cells: Cells) -> list[Column]:
    """Its columns are a tree of subtotals. Each amount is taken at one level of it."""
    table = cells.table
    revenue: dict[str, LineKind] = {"sales": "sales", "discount": "discount", "refund": "refund"}
    if "sales" not in table.headings:
        revenue = {"revenue": "sales"}
    columns = [Column(heading, kind) for field, kind in revenue.items() if (heading := cells.heading(field))]
    first, last, shipping = (cells.heading(field) for field in ("fees", "adjustment", "freight"))
    if not (first and last):
        return [*columns, Column(first, "fee")] if first else columns
    fees = _columns(table, first.index + 1, last.index)
    after = [column for column in fees if shipping and column.heading.index > shipping.index]
    if any(column.kind == "affiliate" for column in after):
        of_shipping = list(takewhile(lambda column: column.kind != "affiliate", after))
    else:
        of_shipping = list(takewhile(lambda column: column.kind == "freight", after))
    return columns + [fee for fee in fees if fee not in of_shipping and not _PART_OF_A_FEE.search(fee.heading.text)]
