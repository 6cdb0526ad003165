"""Finds one of the exports in a file's sheets, reads it, and adds it up."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal

from xuanpin_contracts.base import remark
from xuanpin_contracts.columns import Column
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import EvidenceKind, Reading, Record
from xuanpin_contracts.money import Money
from xuanpin_contracts.statements import AdSpend, OrderRow, Settlement, StatementSummary
from xuanpin_pipelines.files.containers.sheets import Sheet
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers.statements.ads import read_ads
from xuanpin_pipelines.files.readers.statements.cells import Export
from xuanpin_pipelines.files.readers.statements.layouts import LAYOUTS, ORDER_NUMBER, SHOPEE_ADJUSTMENTS
from xuanpin_pipelines.files.readers.statements.orders import read_orders
from xuanpin_pipelines.files.readers.statements.settlements import read_settlements
from xuanpin_pipelines.files.tables.headers import find_tables, top_rows
from xuanpin_pipelines.files.tables.layouts import header_key
from xuanpin_pipelines.files.tables.problems import Problems
from xuanpin_pipelines.files.tables.rows import Table

_READERS: dict[EvidenceKind, Callable[[Export], Iterable[Record]]] = {
    "orders": read_orders,
    "settlements": read_settlements,
    "ads": read_ads,
}
_KNOWN_HEADERS = {key for layout in LAYOUTS for key in layout.fields_by_key}
_ORDER_NUMBERS = set(map(header_key, ORDER_NUMBER.split("|")))


def read_export(name: str, sheets: Sequence[Sheet], options: ReadOptions) -> Reading | None:
    """None for a file of any other kind."""
    found = [
        table
        for sheet in sheets
        if options.columns or options.remembered or _may_hold_one(sheet)
        for table in find_tables(sheet, LAYOUTS, options)
    ]
    if not found:
        return None
    found.sort(key=lambda table: table.layout is SHOPEE_ADJUSTMENTS)
    layout, problems = found[0].layout, Problems(name_sheets=len(found) > 1)
    tables = [table for table in found if table.layout in (layout, SHOPEE_ADJUSTMENTS)]
    for table in found:
        if table not in tables:
            problems.add(None, remark("read.other_data"), sheet=table.sheet)
        for problem in table.problems:
            problems.add(problem.row, problem.message)
    export = Export(name, sheets, tables, options, problems)
    reading = problems.reading(layout, _READERS[layout.kind](export))
    return reading.model_copy(update={"tables": tuple(tuple(_described(table, export)) for table in tables)})


def _described(table: Table, export: Export) -> Iterator[Column]:
    """Without samples, which would be buyers' names."""
    for column in table.columns:
        field = column.field or ("amount" if (table, column.number - 1) in export.amount_columns else None)
        yield column.model_copy(update={"field": field, "samples": ()})


def _may_hold_one(sheet: Sheet) -> bool:
    """Spares other files the search for each layout's header."""
    return any(sum(header_key(cell[:100]) in _KNOWN_HEADERS for cell in cells) > 1 for _, cells in top_rows(sheet))


def refuse_orders(table: Table) -> None:
    """Orders in a layout that is not known also have SKUs, titles and prices. They must not pass for a list."""
    if table.layout.kind != "notes" and not _ORDER_NUMBERS.isdisjoint(map(header_key, table.headers)):
        raise BadInput("statement.unknown_layout")


def add_up(records: Sequence[Record]) -> StatementSummary:
    def total(rows: Sequence[Settlement] | Sequence[AdSpend]) -> Money | None:
        amounts = (row.amount for row in rows if row.currency == rows[0].currency)
        return Money(amount=sum(amounts, Decimal(0)), currency=rows[0].currency) if rows else None

    settlements = [row for row in records if isinstance(row, Settlement)]
    ads = [row for row in records if isinstance(row, AdSpend)]
    orders = {row.order_id for row in records if isinstance(row, OrderRow)}
    orders |= {row.order_id for row in settlements if row.sells}
    return StatementSummary(orders=None if ads else len(orders - {""}), payout=total(settlements), spend=total(ads))
