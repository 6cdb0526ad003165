"""Bytes in, rows of text out: CSV with any separator, XLSX and XLS."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from math import inf

from charset_normalizer import from_bytes

from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import BadInput, TooLarge
from xuanpin_contracts.evidence import Problem
from xuanpin_pipelines.files.containers.databases import is_database, read_database
from xuanpin_pipelines.files.containers.workbooks import is_workbook, read_workbook
from xuanpin_pipelines.files.options import MAX_CELLS, MAX_FILE_BYTES, MAX_ROWS, ReadOptions, check_size, too_many_rows
from xuanpin_pipelines.files.values.spelling import unreadable

_ENCODINGS = {"utf_8": -inf, "utf_16": -inf, "gb18030": 0, "cp950": 0.01, "cp874": 0.07, "cp1252": 0.07}
"""Each with its handicap. A few words can look as tidy in another encoding, and then the commoner one must win."""
_SEPARATORS = ",\t;|，"
_MOST_STRAY_QUOTES = 50
_STRAY_QUOTE = remark("read.stray_quotes")


@dataclass(frozen=True)
class Sheet:
    """Rows may differ in length. Empty ones are kept, so `rows[0]` is the spreadsheet's row 1."""

    rows: list[list[str]]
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
    return [split_text(decode(data, options))]


def decode(data: bytes, options: ReadOptions) -> str:
    if options.encoding:
        try:
            return data.decode(options.encoding).lstrip("\ufeff")
        except (LookupError, ValueError):
            raise unreadable(options.encoding, "read.wrong_encoding") from None
    found = from_bytes(data, steps=20, threshold=inf, cp_isolation=list(_ENCODINGS), preemptive_behaviour=False)
    match = min(found, key=lambda each: each.chaos + _ENCODINGS[each.encoding], default=None)
    if match is None:
        raise BadInput("read.not_text")
    return str(match).lstrip("\ufeff")


def split_text(text: str) -> Sheet:
    declared = re.match(r'"?sep=([^\r\n"])"?(\r\n?|\n)', text, re.IGNORECASE)
    if declared:
        text = text[declared.end() :]
    csv.field_size_limit(MAX_FILE_BYTES)
    separator = declared[1] if declared else max(_SEPARATORS, key=lambda each: _regularity(text[:200_000], each))
    # Spreadsheets can save a million empty rows after the last real one. DOS ends a file with Ctrl-Z.
    text = text[: len(text.rstrip(separator + " \r\n\x1a")) + 1000].rstrip("\x1a").replace("\x00", "")
    if text.count(separator) > MAX_CELLS:
        raise TooLarge("read.too_many_cells", limit=MAX_CELLS)
    rows, problems = _rows(text, separator)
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


def _rows(text: str, separator: str) -> tuple[list[list[str]], list[Problem]]:
    """A stray quotation mark would swallow the rows after it, so its line is split plainly and reading goes on."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=f'{separator} "' in text, strict=True)
    rows: list[list[str]] = []
    problems: list[Problem] = []
    read_twice, shared = 0, lru_cache(maxsize=2**14)(str)  # One copy of a value that repeats.
    while len(rows) <= MAX_ROWS:
        start = lines.tell()
        try:
            row = next(reader)
        except StopIteration:
            return rows, problems
        except csv.Error:
            read_twice += lines.tell() - start
            lines.seek(start)
            row = lines.readline().rstrip("\r\n").split(separator)
            problems.append(Problem(row=len(rows) + 1, message=_STRAY_QUOTE))
        if len(problems) > _MOST_STRAY_QUOTES or read_twice > 3 * len(text) + 2**20:
            raise BadInput("read.many_stray_quotes", row=problems[0].row)
        rows.append(list(map(shared, row)))
    if lines.read().strip(separator + " \r\n"):
        raise too_many_rows()
    return rows, problems
