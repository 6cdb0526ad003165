"""Bytes in, rows of text out: CSV with any separator, XLSX and XLS."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import BadInput, TooLarge
from xuanpin_contracts.evidence import Problem
from xuanpin_pipelines.files.containers.databases import is_database, read_database
from xuanpin_pipelines.files.containers.texts import Text
from xuanpin_pipelines.files.containers.workbooks import is_workbook, read_workbook
from xuanpin_pipelines.files.options import MAX_CELLS, MAX_FILE_BYTES, MAX_ROWS, ReadOptions, check_size, too_many_rows
from xuanpin_pipelines.files.packed import Packed

_SEPARATORS = ",\t;|，"
_MOST_STRAY_QUOTES = 50
_BLANKS_KEPT = 1000
_STRAY_QUOTE = remark("read.stray_quotes")


@dataclass(frozen=True)
class Sheet:
    """Rows may differ in length. Empty ones are kept, so `rows[0]` is the spreadsheet's row 1."""

    rows: Sequence[list[str]]
    name: str = ""
    separator: str | None = None
    problems: tuple[Problem, ...] = ()


def has_sheets(data: bytes) -> bool:
    return is_workbook(data) or is_database(data)


def read_sheets(data: bytes, options: ReadOptions) -> list[Sheet]:
    """Each visible sheet of a workbook, each table of a database, or the one sheet of a text file."""
    check_size(len(data))
    if has_sheets(data):
        named = read_database(data) if is_database(data) else read_workbook(data)
        return [Sheet(rows, name) for name, rows in named.items()]
    return [split_text(Text(data, options))]


def split_text(text: Text) -> Sheet:
    declared = re.match(r'"?sep=([^\r\n"])"?(\r\n?|\n)', text.start, re.IGNORECASE)
    csv.field_size_limit(MAX_FILE_BYTES)
    separator = declared[1] if declared else max(_SEPARATORS, key=lambda each: _regularity(text.start, each))
    read = length = cells = 0
    spaced = False
    for piece in text.pieces():
        # Spreadsheets can save a million empty rows after the last real one. DOS ends a file with Ctrl-Z.
        if filled := piece.rstrip(separator + " \r\n\x1a"):
            length = read + len(filled) + _BLANKS_KEPT
            if cells + filled.count(separator) > MAX_CELLS:
                raise TooLarge("read.too_many_cells", limit=MAX_CELLS)
        read, cells, spaced = read + len(piece), cells + piece.count(separator), spaced or f'{separator} "' in piece
    problems: list[Problem] = []
    found = _rows(islice(_lines(text, length), bool(declared), None), separator, spaced, length, problems)
    rows = Packed(islice(found, MAX_ROWS + 1))
    if any(number > _BLANKS_KEPT or any(map(str.strip, row)) for number, row in enumerate(found)):
        raise too_many_rows()
    return Sheet(rows, separator=separator, problems=tuple(problems))


def _regularity(sample: str, separator: str) -> tuple[float, int]:
    """How well a separator makes a table: the share of rows it splits and of those as wide as most, then that width."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    widths = [len(row) for row in islice(filter(None, reader), 100)]
    split = Counter(width for width in widths if width > 1)
    if not split:
        return 0, 0
    width, count = split.most_common(1)[0]
    return (split.total() + count) / len(widths), width


def _lines(text: Text, length: int) -> Iterator[str]:
    for piece in text.pieces():
        yield from io.StringIO(piece[:length].rstrip("\x1a").replace("\x00", ""), newline="")
        if (length := length - len(piece)) <= 0:
            return


def _rows(
    lines: Iterable[str], separator: str, spaced: bool, length: int, problems: list[Problem]
) -> Iterator[list[str]]:
    """A stray quotation mark would swallow the rows after it, so its line is split plainly and reading goes on."""
    taken: list[str] = []

    def noting() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    count = read_twice = 0
    while True:
        try:
            for row in csv.reader(noting(), delimiter=separator, skipinitialspace=spaced, strict=True):
                count += 1
                taken.clear()
                yield row
            return
        except csv.Error:
            count, read_twice = count + 1, read_twice + sum(map(len, taken))
            problems.append(Problem(row=count, message=_STRAY_QUOTE))
        if len(problems) > _MOST_STRAY_QUOTES or read_twice > 3 * length + 2**20:
            raise BadInput("read.many_stray_quotes", row=problems[0].row)
        yield taken[0].rstrip("\r\n").split(separator)
        lines, taken = chain(taken[1:], lines), []
