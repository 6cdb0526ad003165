"""The candidates sheet, written out so that it can be edited and imported again."""

import io
from collections.abc import Sequence
from typing import Literal

from xlsxwriter import Workbook

from xuanpin.infra.context import AppContext
from xuanpin.products import store as products
from xuanpin.render.csv import csv_bytes
from xuanpin_contracts.base import Language
from xuanpin_pipelines.files.readers.candidates import COLUMNS, candidate_cells


def candidates_sheet(
    ctx: AppContext, kind: Literal["csv", "xlsx"], language: Language, *, empty: bool = False
) -> bytes:
    rows = [list(COLUMNS.values() if language == "zh" else COLUMNS)]
    if not empty:
        with ctx.database.read() as connection:
            rows += [list(candidate_cells(sheet).values()) for sheet in products.active_sheets(connection)]
    return csv_bytes(rows) if kind == "csv" else _workbook(rows)


def _workbook(rows: Sequence[Sequence[str]]) -> bytes:
    """Every column is text, so that Excel keeps an ASIN's leading zeros and runs no name as a formula."""
    stream = io.BytesIO()
    with Workbook(stream, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}) as book:
        sheet, text = book.add_worksheet(), book.add_format({"num_format": "@"})
        for index, column in enumerate(COLUMNS):
            sheet.set_column(index, index, 36 if column == "name" else 15, text)
        sheet.write_row(0, 0, rows[0], book.add_format({"bold": True, "bottom": 1}))
        sheet.freeze_panes(1, 1)
        for number, row in enumerate(rows[1:], 1):
            sheet.write_row(number, 0, row)
    return stream.getvalue()
