"""Finds the tables in a sheet: each header, with the title above it and the rows under it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

from xuanpin_pipelines.files.containers.sheets import Sheet
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.packed import Packed
from xuanpin_pipelines.files.tables.layouts import Layout, as_told, best_layout, header_key, unit_named
from xuanpin_pipelines.files.tables.rows import Table, is_unknown

_DEEPEST_HEADER = 50
_WIDEST_HEADER = 1000


def top_rows(sheet: Sheet) -> Iterator[tuple[int, list[str]]]:
    """The rows that could be the header, each with its number."""
    for number, cells in enumerate(sheet.rows[:_DEEPEST_HEADER], 1):
        if any(cells):
            yield number, cells[:_WIDEST_HEADER]


def find_tables(sheet: Sheet, layouts: Sequence[Layout], options: ReadOptions | None = None) -> list[Table]:
    """One table, or more where another with other columns was pasted under it."""
    found = _first_header(sheet, layouts, options or ReadOptions())
    if found is None:
        return []
    first, layout = found
    starts = [first, *_later_headers(sheet, first, layout), len(sheet.rows) + 1]
    table, *others = (_table(sheet, layout, start, end) for start, end in pairwise(starts))
    title = " ".join(cell for cells in sheet.rows[: first - 1] for cell in cells if cell)
    return [replace(table, title=title, problems=sheet.problems), *others]


def _first_header(sheet: Sheet, layouts: Sequence[Layout], options: ReadOptions) -> tuple[int, Layout] | None:
    """The first row that is some layout's header. A lone known word could be a title, so it waits."""
    lone = None
    for number, cells in top_rows(sheet):
        if found := best_layout(cells, as_told(layouts, cells, options)):
            layout, headings = found
            if len(headings) > 1:
                return number, layout
            lone = lone or (number, layout)
    return lone


def _later_headers(sheet: Sheet, first: int, layout: Layout) -> Iterator[int]:
    header = sheet.rows[first - 1]
    for number, cells in enumerate(sheet.rows[first:], first + 1):
        # Reading every row as a header would be slow, so its first cell must be a column's name.
        if header_key(next(filter(None, cells), "")[:40]) in layout.fields_by_key and cells != header:
            headings = layout.headings(cells[:_WIDEST_HEADER])
            if len(headings) > 1 and layout.fits(headings):
                header = cells
                yield number


def _table(sheet: Sheet, layout: Layout, start: int, end: int) -> Table:
    """From the header in row `start` to the row before `end`. A row of units under the header becomes part of it."""
    headers, rows = sheet.rows[start - 1], sheet.rows[start : end - 1]
    headings = layout.headings(headers[:_WIDEST_HEADER], usual=True)
    units = ["" if is_unknown(cell.strip()) else cell.strip() for cell in rows[0]] if rows else []
    if any(units) and all(map(unit_named, filter(None, units))) and len(headers) > 1:
        stated = {index: unit_named(unit) for index, unit in enumerate(units) if unit}
        headings = {
            field: [replace(each, unit=stated.get(each.index, each.unit)) for each in found]
            for field, found in headings.items()
        }
        rows = Packed(chain([[]], rows[1:]))
    return Table(layout, headers, headings, rows, start + 1, sheet.name, sheet.separator)
