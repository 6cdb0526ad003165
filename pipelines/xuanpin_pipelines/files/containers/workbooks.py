"""XLSX and XLS workbooks as rows of text."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import lru_cache

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.files.containers.xlsx_pieces import pieces
from xuanpin_pipelines.files.containers.xlsx_survey import SheetSurvey, survey
from xuanpin_pipelines.files.packed import Packed
from xuanpin_pipelines.files.values.amounts import spell

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")  # The stream that a locked XLSX file is kept in.

Merged = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell, as row and column."""


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND_FILE))


def read_workbook(data: bytes) -> dict[str, Packed[list[str]]]:
    """The rows of each visible sheet, by its name."""
    if data.startswith(_COMPOUND_FILE) and _ENCRYPTED in data:
        raise BadInput("statement.locked")
    with _damage_named():
        surveys = survey(data) if data.startswith(_ZIP) else {}
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {
            sheet.name: _rows(_loaded(book, data, sheet.name, surveys.get(sheet.name)), surveys.get(sheet.name))
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        }


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except (BadInput, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    # Damage shows as any of a dozen zip and XML errors, or as a Rust panic, which is no `Exception`.
    except BaseException as error:
        raise BadInput("read.workbook") from error


def _loaded(book: CalamineWorkbook, data: bytes, name: str, surveyed: SheetSurvey | None) -> Iterator[CalamineSheet]:
    cut = False
    for piece in pieces(data, surveyed.part) if surveyed else ():
        cut = True
        yield CalamineWorkbook.from_filelike(io.BytesIO(piece)).get_sheet_by_name(name)
    if not cut:
        yield book.get_sheet_by_name(name)


def _rows(loaded: Iterator[CalamineSheet], surveyed: SheetSurvey | None) -> Packed[list[str]]:
    merged: list[Merged] = []  # A sheet lists them after its rows.
    text = lru_cache(maxsize=2**14, typed=True)(_text)

    def read() -> Iterator[list[str]]:
        count = 0
        for sheet in loaded:
            merged.extend(sheet.merged_cell_ranges or ())
            (first_row, first_column), filled = sheet.start or (0, 0), sheet.to_python()
            yield from ([""] * (first_column + sheet.width) for _ in range(count, first_row))
            yield from ([""] * first_column + list(map(text, row)) for row in filled)
            count = max(count, first_row) + len(filled)

    rows = Packed(surveyed.mend(read()) if surveyed else read())
    return Packed(_filled_down(rows, merged)) if any(top < bottom for (top, _), (bottom, _) in merged) else rows


def _filled_down(rows: Iterable[list[str]], merged: Iterable[Merged]) -> Iterator[list[str]]:
    """A cell merged down several rows speaks for each of them."""
    starting = defaultdict(list)
    for (top, column), (bottom, _) in merged:
        starting[top].append((column, bottom))
    spanning: dict[int, tuple[str, int]] = {}
    for number, row in enumerate(rows):
        spanning = {column: span for column, span in spanning.items() if number <= span[1]}
        cells = [spanning[column][0] if column in spanning else cell for column, cell in enumerate(row)]
        spanning |= {
            column: (cells[column], bottom) for column, bottom in starting.pop(number, ()) if column < len(row)
        }
        yield cells


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell.replace("\x00", "")
    if isinstance(cell, float):
        # Spreadsheets keep 15 digits: more would be binary noise, or an id that has lost its end.
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e15 else _fraction(cell)
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def _fraction(number: float) -> str:
    return spell(float(f"{number:.15g}")) if abs(number) < 1e15 else f"{number:.14E}"
