"""Tells what a file's sheets hold, and hands them to their reader."""

import re
from collections.abc import Sequence
from itertools import islice

from xuanpin_contracts.base import remark
from xuanpin_contracts.columns import Column
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Reading
from xuanpin_pipelines.files.containers.sheets import Sheet
from xuanpin_pipelines.files.kinds import KINDS, LAYOUTS
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers import candidate_columns, offers
from xuanpin_pipelines.files.readers.statements.exports import refuse_orders
from xuanpin_pipelines.files.tables.buyers import HIDDEN, is_contact, names_buyers
from xuanpin_pipelines.files.tables.headers import top_rows
from xuanpin_pipelines.files.tables.layouts import Layout, as_told, header_key
from xuanpin_pipelines.files.tables.problems import Problems
from xuanpin_pipelines.files.tables.rows import Table, columns_of, is_bare
from xuanpin_pipelines.files.tables.synonyms import COST
from xuanpin_pipelines.files.values.amounts import parse_asin, parse_money
from xuanpin_pipelines.files.values.spelling import shorten

_KEEPAS_HEADER = re.compile("Buy Box.{0,3}:|URL: Keepa")
_SELLERS_OWN = {"cost", "fixed_cost", "price_th", "price_vn", "price_my", "price_sg", "price_ph"}


def read_tables(tables: Sequence[Table], options: ReadOptions) -> Reading:
    """Every table of the same kind as the first."""
    problems = Problems(name_sheets=len({table.sheet for table in tables}) > 1)
    alike = []
    for table in tables:
        if table.layout.kind == tables[0].layout.kind:
            _check_header(table, problems)
            alike.append(table)
        else:
            problems.add(None, remark("read.other_data"), sheet=table.sheet)
        for problem in table.problems:
            problems.add(problem.row, problem.message)
    return _reading(alike, options, problems)


def read_headless(sheet: Sheet, options: ReadOptions) -> Reading | None:
    """The two tables that explain themselves: a list of ASINs or links, and titles with prices beside them."""
    rows = [cells for _, cells in top_rows(sheet)]
    problems = Problems()
    if rows and parse_asin(rows[0][0]) and not any(any(cells[1:]) for cells in rows):
        return _reading([_headed(sheet, candidate_columns.LAYOUT, ["asin"])], options, problems)
    if len(rows) >= 3 and all(_is_title_and_price(cells) for cells in rows[:10]):
        problems.add(None, remark("read.headless_offers"))
        return _reading([_headed(sheet, offers.LAYOUT, ["title", "price"])], options, problems)
    return None


class UnknownColumns(BadInput):
    """A table whose headers say too little. The seller can say what its `columns` are."""

    columns: tuple[Column, ...] = ()


def why_unknown(sheets: Sequence[Sheet], options: ReadOptions) -> UnknownColumns:
    """Names the column that is lacking for the layout that the likeliest header comes nearest to."""
    heads = [(sheet, number, cells) for sheet in sheets for number, cells in islice(top_rows(sheet), 10)]
    if not heads:
        return UnknownColumns("read.empty")
    if not (heads := [head for head in heads if not any(map(is_contact, head[2]))]):
        return UnknownColumns("read.no_known_header", seen=HIDDEN)
    sheet, number, cells = max(heads, key=lambda head: _likeness_to_header(head[2]))
    near = [(layout, layout.headings(cells)) for layout in as_told(LAYOUTS, cells, options)]
    layout, headings = max(near, key=lambda each: ("never" not in each[1], len(each[1]) - len(each[0].lacks(each[1]))))
    own = _sellers_own(cells)
    seen = [shorten(cell) for cell in cells if cell][:8]
    if own and len(candidate_columns.LAYOUT.headings(cells)) >= len(headings):
        error = UnknownColumns("read.no_id_column")
    elif len(headings) > 1 and (lacking := layout.lacks(headings)):
        error = UnknownColumns("read.column_lacking", kind=layout.kind, fields=lacking)
    else:
        error = UnknownColumns("read.no_known_header", seen=", ".join(seen))
    error.columns = columns_of(cells, sheet.rows[number:], {})
    return error


def _sellers_own(headers: Sequence[str]) -> list[str]:
    headings = candidate_columns.LAYOUT.headings(headers)
    return [found[0].text for field, found in headings.items() if field in _SELLERS_OWN]


def _likeness_to_header(cells: list[str]) -> tuple[bool, int]:
    words = sum(bool(cell) and not is_bare(cell) for cell in cells)
    return words > 2 and names_buyers(cells), words


def _reading(tables: Sequence[Table], options: ReadOptions, problems: Problems) -> Reading:
    layout = tables[0].layout
    records = KINDS[layout.kind].from_tables(tables, options, problems)
    return problems.reading(layout, records)


def _check_header(table: Table, problems: Problems) -> None:
    refuse_orders(table)
    own = _sellers_own(table.headers)
    months = sum(bool(re.match(r"20\d\d-\d\d", header)) for header in table.headers)
    if table.layout.kind == "candidates" and months >= 3 and not own:
        raise BadInput("read.sales_history")
    if table.layout.kind == "candidates" and any(map(_KEEPAS_HEADER.match, table.headers)) and not own:
        raise BadInput("read.keepa_columns")
    prices = [name for name in own if not COST.search(header_key(name))]  # Every table's notices name a cost.
    if table.layout.kind == "listings" and prices:
        names = shorten(", ".join(prices))
        problems.add(table.first_row - 1, remark("read.seller_columns_ignored", names=names), sheet=table.sheet)


def _headed(sheet: Sheet, layout: Layout, headers: list[str]) -> Table:
    return Table(layout, headers, layout.headings(headers), sheet.rows)


def _is_title_and_price(cells: list[str]) -> bool:
    try:
        parse_money(cells[1], "SGD")  # Any currency will do here. The reader asks for the real one.
    except (BadInput, IndexError):
        return False
    return sum(map(str.isalpha, cells[0])) >= 3 and not parse_asin(cells[0])
