"""What one Google Trends series says. These are descriptions of the past, not forecasts."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from datetime import date, datetime
from itertools import combinations, groupby, pairwise
from math import exp, hypot, log
from operator import mul, sub
from statistics import median

from xuanpin_contracts.demand import Direction, Trend
from xuanpin_contracts.evidence import TrendPoint, TrendSeries

Values = Sequence[float]

QUARTER = 90
YEAR = 365
FLAT_WITHIN = 0.15
READABLE_LEVEL = 3
"""The index is whole numbers, so below this a change of one is mostly rounding."""
HOLE_EDGE = 10
"""Searches do not go from this level to none in one step."""
SEASON_YEARS = 5
SEASON_SWING = 1.3
SEASON_LIKENESS = 0.6
FAD_MONTHS = 9
FAD_REMAINDER = 0.3


def day_of(point: TrendPoint) -> date:
    return point.at.date() if isinstance(point.at, datetime) else point.at


def judge_series(series: TrendSeries) -> Trend:
    """Judged at its last complete point. Whatever the series is too short or too thin to tell stays unknown."""
    trend = Trend(term=series.term, country=series.country, points=series.points)
    days, values = _complete(series)
    if 0 in values:
        days, values = _complete(series, without=set(holes(series)))
    if not any(values):
        return trend
    timeline = _Timeline(days, values)
    recent, year_ago = timeline.window(0, QUARTER), timeline.window(YEAR, QUARTER)
    monthly = _monthly(days, values) if timeline.step < 32 else []
    seasonal, months_to_peak = _season(monthly)
    return trend.model_copy(
        update={
            "mean_90d": None if recent is None else round(_mean(recent), 2),
            "change_90d": _quarter_change(timeline, recent),
            "change_yoy": _change(year_ago, recent),
            "peak_date": days[values.index(max(values))],
            "direction": _direction(year_ago, recent),
            "seasonal": seasonal,
            "peak_month": (days[-1].month + months_to_peak) % 12 + 1 if seasonal else None,
            "fad": _fad(monthly, seasonal),
        }
    )


def holes(series: TrendSeries) -> list[date]:
    """The days of zeros that steady interest drops into and leaps out of: Google has lost its data there."""
    if 0 not in [point.value for point in series.points]:
        return []
    (days, values), found, start = _complete(series), [], 0
    for is_zero, run in groupby(values, key=lambda value: value == 0):
        end = start + len(list(run))
        if is_zero and _are_cliffs(values[max(start - 6, 0) : start], values[end : end + 6]):
            found.append(days[start:end])
        start = end
    # Zeros that come back at the same time each year are the off season.
    zeros = {(day.year, day.month) for day, value in zip(days, values, strict=True) if value == 0}

    def recurs(day: date) -> bool:
        return (day.year - 1, day.month) in zeros or (day.year + 1, day.month) in zeros

    return [day for run in found if sum(map(recurs, run)) <= len(run) / 2 for day in run]


def _are_cliffs(before: list[float], after: list[float]) -> bool:
    if before and after:
        return min(before[-3:] + after[:3]) >= HOLE_EDGE and len(before + after) >= 6
    # At either end, a launch or a collapse looks the same, unless the interest beside it is level.
    side = before or after
    return len(side) == 6 and min(side) >= max(HOLE_EDGE, max(side) / 2)


def _complete(series: TrendSeries, without: Collection[date] = ()) -> tuple[list[date], list[float]]:
    """The days and values of the finished periods, oldest first."""
    points = [point for point in series.points if point.value is not None and not point.partial]
    days = [point.at for point in points]
    # Most series are plain days in order, which is quicker to see than to bring about.
    if without or {*map(type, days)} != {date} or days != sorted(days):
        points = sorted((point for point in points if day_of(point) not in without), key=day_of)
        days = list(map(day_of, points))
    return days, [point.value or 0.0 for point in points]


class _Timeline:
    def __init__(self, days: Sequence[date], values: Values) -> None:
        self._values, self._days = values, list(map(date.toordinal, days))
        gaps = list(filter(None, map(sub, self._days[1:], self._days)))
        self.step = median(gaps) if gaps else 1

    def window(self, days_back: int, length: int) -> Values | None:
        """The values of `length` days that end `days_back` before the last point, if most of them are there."""
        end = self._days[-1] - days_back + self.step / 2
        inside = slice(bisect_right(self._days, end - length), bisect_right(self._days, end))
        covered = len(set(self._days[inside])) * self.step
        return self._values[inside] if 0.65 * length <= covered <= 1.5 * length else None


def _mean(values: Values) -> float:
    return sum(values) / len(values)


def _searched(values: Values) -> Values:
    return list(filter(None, values))


def _is_solid(values: Values) -> bool:
    """Google writes 0 where it has too few searches, so a stretch that often drops to 0 is noise."""
    return _mean(values) >= READABLE_LEVEL and len(_searched(values)) >= 0.75 * len(values)


def _change(before: Values | None, after: Values | None) -> float | None:
    if before is None or after is None or not _is_solid(before):
        return None
    return round(_mean(after) / _mean(before) - 1, 4)


def _quarter_change(timeline: _Timeline, recent: Values | None) -> float | None:
    previous = timeline.window(QUARTER, QUARTER)
    if previous is None:
        # Google's "past 90 days" has no quarter before it: its last month is set against its first.
        return _change(timeline.window(60, 30), timeline.window(0, 30))
    return _change(previous, recent)


def _direction(year_ago: Values | None, recent: Values | None) -> Direction:
    """The last quarter against the same one a year earlier, so that a season cancels out."""
    if year_ago is None or recent is None or not (_is_solid(year_ago) or _is_solid(recent)):
        return "unknown"
    # Medians, so that one week in the news is not a trend. Means must agree, so that a moved holiday is not one.
    shifts = [(median(recent), median(year_ago)), (_mean(recent), _mean(year_ago))]
    # Nor is a quarter with scattered zeros lower for them.
    if any(recent) and any(year_ago):
        shifts.append((_mean(_searched(recent)), _mean(_searched(year_ago))))
    if all(now > max(then * (1 + FLAT_WITHIN), then + 1) for now, then in shifts):
        return "rising"
    if all(now < min(then * (1 - FLAT_WITHIN), then - 1) for now, then in shifts):
        return "falling"
    return "flat" if _is_solid(year_ago) and _is_solid(recent) else "unknown"


def _monthly(days: Sequence[date], values: Values) -> Values:
    """One mean for each calendar month, oldest first. Nothing, if too many months are absent to bridge."""
    months = [day.year * 12 + day.month for day in days]
    known = sorted(set(months))
    if len(known) < 0.8 * (known[-1] - known[0] + 1):
        return []
    ends = [bisect_right(months, month) for month in known]
    means = [_mean(values[start:end]) for start, end in pairwise((0, *ends))]
    monthly = means[:1]
    for (earlier, then), (month, now) in pairwise(zip(known, means, strict=True)):
        if (gap := month - earlier) > 1:
            monthly += [then + (now - then) / gap * step for step in range(1, gap)]
        monthly.append(now)
    return monthly


def _season(monthly: Values) -> tuple[bool | None, int]:
    """Whether recent years share one shape, and the place of its peak in the last twelve months."""
    first = len(monthly) - 12 * min(len(monthly) // 12, SEASON_YEARS)
    years = (monthly[start : start + 12] for start in range(first, len(monthly), 12))
    logs = [[log(value + READABLE_LEVEL) for value in year] for year in years if max(year) >= 2 * READABLE_LEVEL]
    if len(logs) < 2:
        return None, 0
    levels, shapes = list(map(_mean, logs)), []
    for place, (year, level) in enumerate(zip(logs, levels, strict=True)):
        # Steady growth makes every year end higher than it began, which would pass for a shared shape.
        around = levels[max(place - 1, 0) : place + 2]
        growth = (around[-1] - around[0]) / (len(around) - 1) / 12
        shapes.append([value - level - growth * (month - 5.5) for month, value in enumerate(year)])
    sized = [(shape, max(hypot(*shape), 1e-9)) for shape in shapes]
    likeness = median(sum(map(mul, one, other)) / (a * b) for (one, a), (other, b) in combinations(sized, 2))
    usual = list(map(median, zip(*shapes, strict=True)))
    peak, trough = usual.index(max(usual)), usual.index(min(usual))
    # One year's spike can carry the shared shape, so the peak must stand out in another year too.
    *_, second, highest = sorted(shape[peak] - shape[trough] for shape in shapes)
    comes_back = exp(second) >= SEASON_SWING and second >= highest / 3
    return likeness >= SEASON_LIKENESS and exp(usual[peak] - usual[trough]) >= SEASON_SWING and comes_back, peak


def _fad(monthly: Values, seasonal: bool | None) -> bool | None:
    """One short peak that towers over the time before it and has since collapsed."""
    if len(monthly) < 12 or (top := max(monthly)) < 2 * READABLE_LEVEL:
        return None
    peak = monthly.index(top)
    high = [month for month, value in enumerate(monthly) if value >= top / 2]
    a_good_season = seasonal and peak >= 12 and monthly[peak - 12] >= top / 5
    if high[-1] - high[0] >= FAD_MONTHS or a_good_season:
        return False
    before, after = monthly[: high[0]][-12:], monthly[high[-1] + 1 :][-3:]
    if before and median(before) > FAD_REMAINDER * top:
        return False
    seen_in_another_year = peak >= 12 or peak + 12 < len(monthly)
    if not before or len(after) < 2 or not seen_in_another_year:
        return None
    return _mean(after) <= FAD_REMAINDER * top
