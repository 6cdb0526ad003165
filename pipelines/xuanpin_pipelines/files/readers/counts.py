"""A `timestamp,value` table: how many negative notes there were in each interval."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from xuanpin_contracts.base import remark
from xuanpin_contracts.detection import Counts
from xuanpin_contracts.errors import BadInput, TooLarge
from xuanpin_contracts.evidence import Problem, fold
from xuanpin_pipelines.files.containers.sheets import Sheet, read_sheets
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.values.amounts import decimal_mark, parse_count
from xuanpin_pipelines.files.values.times import date_order, parse_time

_STAMPS = {"timestamp", "时间", "时间戳", "日期"}
_VALUES = {"value", "count", "数量", "篇数", "负面笔记数"}
_ROWS_ABOVE_HEADER = 20
_MOST_YEARS = 20


def read_counts(data: bytes, options: ReadOptions) -> Counts | None:
    """None for any other file. A row that cannot be read becomes a problem."""
    try:
        sheets = read_sheets(data, options)
    except TooLarge:
        raise
    except BadInput:  # It may be JSON. If it is a damaged table, `read_file` will name the cause.
        return None
    for sheet in sheets:
        for index, row in enumerate(sheet.rows[:_ROWS_ABOVE_HEADER]):
            names = [fold(cell) for cell in row]
            stamps = [column for column, name in enumerate(names) if name in _STAMPS]
            values = [column for column, name in enumerate(names) if name in _VALUES]
            if not (stamps and values) or "text" in names:
                continue
            if len(stamps + values) > 2:
                raise BadInput("read.twin_count_columns")
            return _read(sheet, index, stamps[0], values[0], options.timezone)
    return None


def _read(sheet: Sheet, header: int, stamp_column: int, value_column: int, timezone: str) -> Counts:
    width = len(sheet.rows[header])
    rows = {
        number: [cell.strip() for cell in row] + [""] * (width - len(row))
        for number, row in enumerate(sheet.rows[header + 1 :], header + 2)
        if any(row) and row != sheet.rows[header]
    }
    order = date_order({row[stamp_column].partition(" ")[0] for row in rows.values()})
    mark = decimal_mark({row[value_column] for row in rows.values()})
    counts: dict[datetime, int] = {}
    problems = list(sheet.problems)
    for number, row in rows.items():
        try:
            if any(row[width:]):
                raise BadInput("read.extra_cells")
            at = parse_time(row[stamp_column], timezone, order).astimezone(UTC)
            count = parse_count(row[value_column], mark)
        except BadInput as error:
            if any(row):
                problems.append(Problem(row=number, message=error.remark))
            continue
        if counts.setdefault(at, count) != count:
            raise BadInput("read.repeated_time", number=number)
    if len(counts) < 2:
        cause = problems[0].message if problems else remark("read.add_rows")
        raise BadInput("read.too_few_rows", cause=cause)
    return Counts(_interval(sorted(counts)), sorted(counts.items()), tuple(problems))


def _interval(stamps: list[datetime]) -> timedelta:
    """The commonest step between rows, and the shortest of those that tie."""
    if stamps[-1] - stamps[0] > timedelta(days=366 * _MOST_YEARS):
        raise TooLarge("read.too_many_years", limit=_MOST_YEARS)
    steps = Counter(later - earlier for earlier, later in pairwise(stamps))
    interval = min(steps, key=lambda step: (-steps[step], step))
    if interval > timedelta(days=1):
        raise BadInput("read.too_coarse")
    return interval
