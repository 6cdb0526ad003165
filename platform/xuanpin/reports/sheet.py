"""The candidates sheet, written out so that it can be edited and imported again."""

import io
import secrets
import sys
from collections.abc import Iterator, Sequence
from typing import Literal

from xlsxwriter import Workbook

from xuanpin.infra.context import AppContext
from xuanpin.locales.words import Words
from xuanpin.products import store as products
from xuanpin.products.stamps import stamp
from xuanpin.render.csv import csv_bytes
from xuanpin.reports.browse import RankingSearch, search_ranking
from xuanpin_contracts.base import Language
from xuanpin_pipelines.files.readers.candidate_columns import FYI, HEADERS, header_of
from xuanpin_pipelines.files.readers.candidates import COLUMNS, candidate_cells

_NAMING = ("asin", "site", "sku", "name")


def candidates_sheet(
    ctx: AppContext, kind: Literal["csv", "xlsx"], language: Language, *, empty: bool = False
) -> bytes:
    # What tells the product comes before the cells to fill in.
    order = list(dict.fromkeys([*_NAMING, *COLUMNS] if empty else [*_NAMING, *FYI, *HEADERS]))
    table = [[header_of(column, language) for column in order]]
    table += [] if empty else [[row.get(column, "") for column in order] for row in _rows(ctx, Words(language))]
    return csv_bytes(table) if kind == "csv" else _workbook(order, table)


def _rows(ctx: AppContext, words: Words) -> Iterator[dict[str, str]]:
    """The stamps of one download end alike, so that two people's sheets are told apart."""
    ranked = search_ranking(ctx, RankingSearch(unfolded=True), size=sys.maxsize).page.items
    by_id, download = {one.row.product_id: one for one in ranked}, secrets.token_hex(3)
    with ctx.database.read() as connection:
        sheets = products.active_sheets(connection)
    for sheet in sheets:
        cells = candidate_cells(sheet) | {"stamp": stamp(sheet, download)}
        if sheet.asin:
            cells["FYI link"] = f"https://www.{sheet.site or 'amazon.com'}/dp/{sheet.asin}"
        if sheet.product_id in by_id:
            rank, row = by_id[sheet.product_id]
            cells |= {"FYI title": row.name, "FYI rank": str(rank), "FYI verdict": words.name("verdict", row.verdict)}
        yield cells


def _workbook(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> bytes:
    """A form, unlike the tables of `render.sheets`: each cell reads back as it was, line breaks and all.

    Whole columns are text, so that in what is typed later Excel keeps an ASIN's leading zeros and runs no formula.
    """
    stream = io.BytesIO()
    with Workbook(stream, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}) as book:
        sheet, text = book.add_worksheet(), book.add_format({"num_format": "@"})
        grey = book.add_format({"num_format": "@", "font_color": "#667085"})
        for index, column in enumerate(columns):
            sheet.set_column(
                index, index, 36 if column in ("name", "FYI title") else 15, text if column in COLUMNS else grey
            )
        sheet.write_row(0, 0, rows[0], book.add_format({"bold": True, "bottom": 1}))
        sheet.freeze_panes(1, 1)
        for number, row in enumerate(rows[1:], 1):
            sheet.write_row(number, 0, row)
    return stream.getvalue()
