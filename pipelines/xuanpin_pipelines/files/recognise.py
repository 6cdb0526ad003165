"""Tells what a file's sheets hold, and hands them to their reader."""

import re
from collections.abc import Sequence

from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Reading
from xuanpin_pipelines.files.containers.sheets import Sheet
from xuanpin_pipelines.files.kinds import KINDS
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers import candidate_columns, offers
from xuanpin_pipelines.files.tables.headers import top_rows
from xuanpin_pipelines.files.tables.layouts import Layout
from xuanpin_pipelines.files.tables.problems import Problems
from xuanpin_pipelines.files.tables.rows import Table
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


def why_unknown(sheets: Sequence[Sheet]) -> BadInput:
    rows = [cells for sheet in sheets for _, cells in top_rows(sheet)]
    if any(candidate_columns.LAYOUT.headings(cells).keys() & _SELLERS_OWN for cells in rows):
        return BadInput("read.no_id_column")
    widest: list[str] = max(rows[:5], key=len, default=[])
    seen = shorten(", ".join(filter(None, widest)))
    return BadInput("read.no_known_header", seen=seen)


def _reading(tables: Sequence[Table], options: ReadOptions, problems: Problems) -> Reading:
    layout = tables[0].layout
    records = KINDS[layout.kind].from_tables(tables, options, problems)
    return Reading(kind=layout.kind, format=layout.format, records=tuple(records), problems=problems.listed())


def _check_header(table: Table, problems: Problems) -> None:
    own = [
        found[0].text
        for field, found in candidate_columns.LAYOUT.headings(table.headers).items()
        if field in _SELLERS_OWN
    ]
    months = sum(bool(re.match(r"20\d\d-\d\d", header)) for header in table.headers)
    if table.layout.kind == "candidates" and months >= 3 and not own:
        raise BadInput("read.sales_history")
    if table.layout.kind == "candidates" and any(map(_KEEPAS_HEADER.match, table.headers)) and not own:
        raise BadInput("read.keepa_columns")
    if table.layout.kind == "listings" and own:
        names = shorten(", ".join(own))
        problems.add(table.first_row - 1, remark("read.seller_columns_ignored", names=names), sheet=table.sheet)


def _headed(sheet: Sheet, layout: Layout, headers: list[str]) -> Table:
    return Table(layout, headers, layout.headings(headers), sheet.rows)


def _is_title_and_price(cells: list[str]) -> bool:
    try:
        parse_money(cells[1], "SGD")  # Any currency will do here. The reader asks for the real one.
    except (BadInput, IndexError):
        return False
    return sum(map(str.isalpha, cells[0])) >= 3 and not parse_asin(cells[0])
