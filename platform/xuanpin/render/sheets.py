"""A workbook of tables, written row by row in constant memory.

XlsxWriter makes the file, with its styles and headers. It is too slow for millions of cells, so the rows are written
here and put into its sheets afterwards.
"""

import io
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from functools import lru_cache
from html import escape
from tempfile import SpooledTemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from xuanpin.locales.words import Words
from xuanpin.render.page import Tag
from xuanpin.render.text import plain

Value = str | Tag | int | float | Decimal | None
Columns = Mapping[str, tuple[int, str]]
"""Each column's name in the catalogue, its width (autofit misjudges Chinese) and its number format."""

ROWS_A_SHEET, LONGEST_TEXT, FROZEN_COLUMNS = 1_048_575, 32_767, 2
TEXT, WHOLE, MONEY, PERCENT = "@", "#,##0", "#,##0.00;[Red]-#,##0.00", "0.0%;[Red]-0.0%"
INKS = {"good": "#137A4B", "info": "#1D5FBF", "warn": "#94600A", "bad": "#BE2B2B", "quiet": "#5F6B7A"}
_HEADER = {"bold": True, "bg_color": "#1F2A37", "font_color": "white", "text_wrap": True, "valign": "vcenter"}
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


class Book:
    def __init__(self, words: Words, scratch: ExitStack) -> None:
        self.words, self._scratch, self._draft = words, scratch, io.BytesIO()
        self.writer = Workbook(self._draft, {"in_memory": True})
        self.sheets: list[Sheet] = []
        self._rows: dict[str, IO[bytes]] = {}

    def style(self, **properties: str) -> int:
        return int(self.writer.add_format(properties)._get_xf_index())

    def spool(self, page_index: int) -> IO[bytes]:
        rows = self._scratch.enter_context(SpooledTemporaryFile(2**20))  # noqa: SIM115
        self._rows[f"xl/worksheets/sheet{page_index + 1}.xml"] = rows
        return rows

    def save(self, stream: IO[bytes]) -> None:
        for sheet in self.sheets:
            sheet.finish_page()
        self.writer.close()
        with ZipFile(self._draft) as draft, ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name in draft.namelist():
                xml = draft.read(name)
                with archive.open(name, "w") as member:
                    if rows := self._rows.get(name):
                        member.write(b"".join(xml.partition(b"</row>")[:2]))
                        rows.seek(0)
                        shutil.copyfileobj(rows, member)
                        xml = xml[xml.index(b"</sheetData>") :]
                    member.write(xml)


@contextmanager
def new_book(stream: IO[bytes], words: Words) -> Iterator[Book]:
    with ExitStack() as scratch:
        yield (book := Book(words, scratch))
        book.save(stream)


class Sheet:
    """One table. Past Excel's last row it carries on in another sheet."""

    def __init__(self, book: Book, title: str, columns: Columns) -> None:
        self._book, self._title, self._columns = book, title, columns
        styles = enumerate(book.style(num_format=spec) for _, spec in columns.values())
        self._cells = [(f'<c r="{xl_col_to_name(i)}', style, f'" s="{style}"><v>') for i, style in styles]
        self._inks = {tone: book.style(font_color=ink) for tone, ink in INKS.items()}
        self._pages = 0
        self._start_page()
        book.sheets.append(self)

    def _start_page(self) -> None:
        self._pages += 1
        self._row = 0
        self._page = self._book.writer.add_worksheet(f"{self._title} {self._pages}" if self._pages > 1 else self._title)
        self._rows, self._header = self._book.spool(self._page.index), self._book.writer.add_format(_HEADER)
        self._page.set_row(0, 32)
        for i, (name, (width, _)) in enumerate(self._columns.items()):
            self._page.set_column(i, i, width)
            self._page.write_string(0, i, self._book.words(f"column.{name}"), self._header)
        self._page.freeze_panes(1, FROZEN_COLUMNS)

    def write(self, rows: Iterable[Sequence[Value]]) -> None:
        xml: list[str] = []
        for row in rows:
            if self._row == ROWS_A_SHEET:
                self._rows.write("".join(xml).encode())
                xml.clear()
                self.finish_page()
                self._start_page()
            self._row += 1
            xml.append(f'<row r="{(number := str(self._row + 1))}">')
            for value, (start, style, figure) in zip(row, self._cells, strict=False):
                if isinstance(value, str):
                    xml += start, number, _text(value, style)
                elif isinstance(value, Tag):
                    xml += start, number, _text(value.text, self._inks[value.tone])
                elif value is not None:
                    xml += start, number, figure, str(value), "</v></c>"
            xml.append("</row>")
        self._rows.write("".join(xml).encode())

    def finish_page(self) -> None:
        corner = self._row, len(self._columns) - 1
        self._page.autofilter(0, 0, *corner)
        if self._row:
            self._page.write_blank(*corner, None, self._header)  # It gives the sheet its size, and is then left out.


@lru_cache(1024)
def _text(text: str, style: int) -> str:
    """The rest of a cell that can only be text. Excel would read `_x0041_` as `A`."""
    inert = _LIKE_AN_ESCAPE.sub("_x005F_", escape(plain(text)[:LONGEST_TEXT], quote=False))
    return f'" s="{style}" t="inlineStr"><is><t>{inert}</t></is></c>'
