"""Finds the table in a Google Trends sheet, whatever the user has added, moved or removed around it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import BadInput, TooLarge
from xuanpin_contracts.evidence import Problem, fold
from xuanpin_pipelines.files.values.amounts import parse_number
from xuanpin_pipelines.files.values.places import country_of
from xuanpin_pipelines.files.values.times import starts_period

Rows = Sequence[Sequence[str]]
Row = tuple[int, list[str]]
"""A row's number in the spreadsheet, and its cells."""

MAX_POINTS = 20_000
MAX_VALUES = 200_000
TOP_ROWS = 40
BELOW_ONE = 0.5

TERM_AND_PLACE = re.compile(r"(.{1,300}?)\s?[:：]\s?[(（](.{1,200})[)）]")
GOOGLE_NAME = re.compile(r"(?i)multitimeline|geomap|(time_series|by_region)_[\w-]+_\d{8}")
NO_VALUE = {"", "-", "—", "n/a", "na", "#n/a", "nan", "null"}
TIME_HEADINGS = {"time", "week", "month", "day", "时间", "周", "月份", "天"}
REGION_HEADINGS = {"region", "subregion", "区域", "子区域"}
PARTIAL_HEADING = "ispartial"


@dataclass
class Table:
    """`key` is the column of dates or regions. `terms` has each column's term, and the words in brackets after it."""

    header: list[str]
    rows: list[Row]
    key: int
    dated: bool
    terms: dict[int, tuple[str, str]]
    problems: list[Problem] = field(default_factory=list)

    def complain(self, row: int | None, code: str, /, **params: object) -> None:
        self.problems.append(Problem(row=row, message=remark(code, **params)))

    def value(self, row: int, cell: str) -> float | None:
        value = index_of(cell)
        if value is None and fold(cell) not in NO_VALUE:
            self.complain(row, "read.not_an_index", text=cell[:40])
        return value


def index_of(cell: str) -> float | None:
    text = fold(cell[:40]).removesuffix("%")
    if text.lstrip("'") == "<1":
        return BELOW_ONE
    try:
        value = float(text if text.isdecimal() else parse_number(text, "," if "," in text else "."))
    except BadInput:
        return None
    return value if 0 <= value <= 100 else None


def top_rows(rows: Rows) -> list[Row]:
    return _filled(rows, 0, TOP_ROWS)


def find_table(name: str, rows: Rows) -> Table | None:
    """None unless the sheet has Google's marks or, with them edited away, plainly holds an index."""
    top = top_rows(rows)
    # A header in Google's own form beats any title above it.
    for place, (number, header) in sorted(enumerate(top), key=lambda row: not _bracketed(row[1][1])):
        table = _layout(header, top[place + 1 :])
        if table is None:
            continue
        table.rows = [row for row in _filled(rows, number, MAX_POINTS + 1, len(header)) if row[1] != header]
        if not (GOOGLE_NAME.search(name) or _is_marked(table) or _holds_an_index(table)):
            return None
        if len(table.rows) > MAX_POINTS or len(table.rows) * len(table.terms) > MAX_VALUES:
            raise TooLarge("read.trend_too_large", limit=MAX_POINTS, values=MAX_VALUES)
        for column in _named(header):
            if column != table.key and column not in table.terms:
                heading = header[column][:40]
                table.complain(number, "read.no_index_column", heading=heading)
        return table
    return None


def _filled(rows: Rows, after: int, most: int, width: int = 0) -> list[Row]:
    numbered = enumerate(islice(rows, after, None), after + 1)
    filled = ((number, [cell.strip() for cell in row]) for number, row in numbered if any(map(str.strip, row)))
    return [(number, cells + [""] * (width - len(cells))) for number, cells in islice(filled, most)]


def _named(header: Sequence[str]) -> list[int]:
    return [column for column, cell in enumerate(header) if fold(cell) not in {*NO_VALUE, PARTIAL_HEADING}]


def _bracketed(header: Sequence[str]) -> dict[int, tuple[str, str]]:
    return {i: (found[1], found[2]) for i, cell in enumerate(header) if (found := TERM_AND_PLACE.fullmatch(cell))}


def _layout(header: list[str], below: Sequence[Row]) -> Table | None:
    """How the columns would be used if this row were the header. None if it cannot be."""
    bracketed = _bracketed(header)
    headed = any(fold(cell) in TIME_HEADINGS | REGION_HEADINGS for cell in header)
    above_values = not below or any(index_of(cell) is not None for cell in below[0][1])
    if len(header) < 2 or not (bracketed or headed or above_values):
        return None
    columns = list(zip_longest(header, *(cells for _, cells in below[:10]), fillvalue=""))[: len(header)]
    numeric = [i for i in _named(header) if _mostly([index_of(c) is not None for c in columns[i][1:] if c])]
    keys = [i for i, cells in enumerate(columns) if i not in bracketed and i not in numeric and any(cells)]
    dates = [i for i in keys if _mostly([starts_period(cell) for cell in columns[i][1:]])]
    key = next(iter(dates or [i for i in keys if header[i]]), None)
    if key is None or starts_period(header[key]):
        return None
    empty = [i for i in _named(header) if i != key and not any(columns[i][1:])]
    terms = bracketed or {i: (header[i], "") for i in sorted(numeric + empty)}
    return Table(header, [], key, bool(dates) or fold(header[key]) in TIME_HEADINGS, terms) if terms else None


def _mostly(checks: Sequence[bool]) -> bool:
    return sum(checks) > len(checks) / 2


def _is_marked(table: Table) -> bool:
    """Google brackets a place or a period after each term. A seller's own sheet may bracket a unit."""
    return any(
        place and (table.dated or re.search(r"\d\d", place) or country_of(place)) for _, place in table.terms.values()
    )


def _holds_an_index(table: Table) -> bool:
    """A table of sales or prices can look the same, but an index is scaled to reach 100."""
    if not {*_named(table.header)} <= {table.key, *table.terms}:
        return False
    heading = fold(table.header[table.key])
    cells = [cells[column] for _, cells in table.rows for column in table.terms]
    values = [index_of(cell) for cell in cells[:MAX_VALUES] if fold(cell) not in NO_VALUE]
    if not values or values.count(None) > len(values) / 50:
        return False
    # The Explore layout, in a renamed file from which the biggest term may have been deleted.
    if table.header[table.key] == "Time" and None not in values:
        return True
    spelled_dates = table.dated and not table.rows[0][1][table.key].isdecimal()
    return 100 in values and (heading in TIME_HEADINGS | REGION_HEADINGS or spelled_dates)
