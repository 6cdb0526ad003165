"""Dates and times as people and programs write them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from statistics import median
from zoneinfo import ZoneInfo

from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.numerals import PART_OF_DAY, hours_since_midnight
from xuanpin_pipelines.files.values.spelling import tidy, tidy_value, unreadable

_YEARS = range(1990, 2100)
_ORDERS = ("ymd", "dmy", "mdy")
_BUDDHIST_YEAR = re.compile(r"(?<![\d:])25[4-9]\d(?![\d:])")
_BUDDHIST_ERA = 543
_SPREADSHEET_DAY_ZERO = date(1899, 12, 30)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_EPOCH = re.compile(r"1(\d{9}|\d{12})(\.\d+)?")
_SERIAL = re.compile(r"\d{5}([.,]\d+)?")
_ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+?\d+")
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b,?|(星期|周)[一二三四五六日天]")
_CLOCK = re.compile(
    rf"(?P<half>{PART_OF_DAY})? ?"
    r"(?<![\d:])(?P<hour>\d\d?)[:时点](?P<minute>\d\d?)分?"
    r"(?::?(?P<second>\d\d?)(?:[.,](?P<fraction>\d+))?秒?)? ?(?P<latin>[ap]m)?"
    r" ?(?P<zone>(?:z|utc|gmt)? ?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?)$"
)
_IN_FIGURES = re.compile(r"(\d{1,4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d{1,4})(?![\d:]) ?[日号]?")
_MONTH_FIRST = re.compile(r"(?P<month>[a-z]{3})[a-z]*\.?[ -](?P<day>\d\d?)(?:st|nd|rd|th)?,?[ -](?P<year>\d{4})")
_DAY_FIRST = re.compile(r"(?P<day>\d\d?)(?:st|nd|rd|th)?[ /-](?P<month>[a-z]{3})[a-z]*[.,]?[ /-](?P<year>\d{4}|\d\d)")
_WHOLE_MONTHS = {
    re.compile(r"(\d{4}) ?[-/.年 ] ?(\d\d?) ?月?"): r"\1-\2-1",
    re.compile(r"(\d\d?)[-/. ](\d{4})"): r"\2-\1-1",
    re.compile(r"([a-z]{3,9})[-/., ]+(\d{4}|\d\d)"): r"1 \1 \2",
    re.compile(r"(\d\d)[-/ ]([a-z]{3})"): r"1 \2 \1",
}
"""The spellings of a month with no day, and how each becomes its first day."""


def parse_time(text: str, timezone: str, order: str | None = None) -> datetime:
    """ISO 8601, `2026/5/2 23:07`, `2026年5月2日`, `May 2, 2026`, epoch seconds or milliseconds, a spreadsheet's serial.

    A time that names no zone is in `timezone`. `order` (see `date_order`) settles `01/02/2026`, else it is refused.
    """
    try:
        zone = ZoneInfo(timezone)
    except (LookupError, ValueError, OSError):
        raise unreadable(timezone, "read.time_zone") from None
    with suppress(ValueError, OverflowError, OSError):
        moment = _moment(tidy_value(text), zone, order)
        if moment.year in _YEARS:
            return moment if moment.tzinfo else moment.replace(tzinfo=zone)
    raise unreadable(text, "read.date")


def is_future(moment: datetime) -> bool:
    """With a day's grace, for a time that was written in another zone."""
    return moment > datetime.now(UTC) + timedelta(days=1)


def date_order(cells: Iterable[str]) -> str | None:
    """Which of `ymd`, `dmy` and `mdy` reads more of a column's dates than the others do, if one does."""
    days = {found[0] for cell in cells if not cell.isdigit() and (found := _IN_FIGURES.search(tidy(cell[:60])))}
    best = Counter(order for day in days for order in _readings(day)).most_common(2)
    return best[0][0] if len(best) == 1 or (best and best[0][1] > best[1][1]) else None


def starts_period(cell: str) -> bool:
    return any(_period_start(cell, "UTC", order) for order in _ORDERS)


def parse_periods(cells: Sequence[str], timezone: str) -> list[datetime | date | None]:
    """A timeline's hours, days, weeks or months, in the order that spaces them evenly. Unreadable cells give None."""
    readings = {tuple(_period_start(cell, timezone, order) for cell in cells) for order in _ORDERS}
    best, *others = sorted(readings, key=_evenness, reverse=True)
    if others and _evenness(others[0]) == _evenness(best):
        cell = next(cell for cell, one, other in zip(cells, best, others[0], strict=True) if one != other)
        raise unreadable(cell, "read.month_or_day")
    whole_days = all(moment.time() == time.min for moment in best if moment)
    return [moment.date() if moment and whole_days else moment for moment in best]


def _period_start(cell: str, timezone: str, order: str) -> datetime | None:
    text = tidy(cell[:60]).split(" - ")[0].lstrip("'")  # Old downloads give a week as a range.
    for month, first_day in _WHOLE_MONTHS.items():
        if found := month.fullmatch(text.lower()):
            text = found.expand(first_day)
    with suppress(BadInput):
        return parse_time(text, timezone, order)
    return None


def _evenness(moments: Sequence[datetime | None]) -> tuple[int, int]:
    """How many cells were read, then how many follow at one step of up to a month. Months differ in length."""
    days = [moment.toordinal() for moment in moments if moment]
    gaps = [later - earlier for earlier, later in pairwise(days) if later != earlier]
    step = median(gaps) if gaps else 0
    return len(days), sum(abs(gap) <= 31 and abs(gap - step) <= abs(step) / 9 for gap in gaps)


def _moment(text: str, zone: ZoneInfo, order: str | None) -> datetime:
    if _EPOCH.fullmatch(text):
        stamp = float(text)
        return datetime.fromtimestamp(stamp / 1000 if stamp > 1e11 else stamp, zone)
    if _SERIAL.fullmatch(text):
        since = timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
        return datetime.combine(_SPREADSHEET_DAY_ZERO, time()) + since
    if _ROUNDED.fullmatch(text):
        raise unreadable(text, "read.rounded_time")
    if text.isdigit() and len(text) > 8:
        text = f"{text[:8]}T{text[8:]}"
    text = _BUDDHIST_YEAR.sub(lambda year: str(int(year[0]) - _BUDDHIST_ERA), text)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = _WEEKDAY.sub("", text.lower()).strip()
    clock = _CLOCK.search(text)
    if clock is None:
        return datetime.combine(_day(text, order), time())
    day = _day(text[: clock.start()].removesuffix(" at").rstrip(" ,_t"), order)
    hour = int(clock["hour"])
    days, hour = divmod(hours_since_midnight(hour, clock["half"] or clock["latin"]), 24) if hour <= 12 else (0, hour)
    return datetime.combine(day + timedelta(days=days), _time(hour, clock))


def _day(text: str, order: str | None) -> date:
    named = _MONTH_FIRST.fullmatch(text) or _DAY_FIRST.fullmatch(text)
    if named:
        return date(_full_year(named["year"]), _MONTHS.index(named["month"]) + 1, int(named["day"]))
    readings = _readings(text)
    if order in readings:
        return readings[order]
    days = set(readings.values())
    if len(days) > 1:
        raise unreadable(text, "read.month_or_day")
    if not days:
        raise ValueError(text)
    return days.pop()


def _readings(text: str) -> dict[str, date]:
    """The date that three figures make in each order that is possible."""
    found = _IN_FIGURES.fullmatch(text)
    if found is None:
        return {}
    readings = {}
    for order in ("ymd",) if "年" in text else _ORDERS:
        part = dict(zip(order, found.groups(), strict=True))
        with suppress(ValueError):
            readings[order] = date(_full_year(part["y"]), int(part["m"]), int(part["d"]))
    return readings


def _full_year(figures: str) -> int:
    if len(figures) == 4:
        return int(figures)
    if len(figures) == 2 and 2000 + int(figures) <= datetime.now(UTC).year + 1:
        return 2000 + int(figures)
    raise ValueError(figures)


def _time(hour: int, clock: re.Match[str]) -> time:
    offset = f"{clock['sign'] or '+'}{int(clock['hours'] or 0):02}:{clock['minutes'] or '00'}" if clock["zone"] else ""
    return time.fromisoformat(
        f"{hour:02}:{int(clock['minute']):02}:{int(clock['second'] or 0):02}.{clock['fraction'] or 0}{offset}"
    )
