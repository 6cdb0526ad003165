"""What one Google Trends series says. These are descriptions of the past, not forecasts."""

from datetime import date, datetime
from itertools import combinations, groupby
from operator import itemgetter
from statistics import median

import numpy as np
from numpy.typing import NDArray

from xuanpin_contracts.demand import Direction, Trend
from xuanpin_contracts.evidence import TrendPoint, TrendSeries

Values = NDArray[np.float64]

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
    missing = set(holes(series))
    known = [(day, value) for day, value in _complete(series) if day not in missing]
    days, values = [day for day, _ in known], np.array([value for _, value in known], dtype=float)
    if not values.any():
        return trend
    timeline = _Timeline(days, values)
    recent, year_ago = timeline.window(0, QUARTER), timeline.window(YEAR, QUARTER)
    monthly = _monthly(days, values) if timeline.step < 32 else values[:0]
    seasonal, months_to_peak = _season(monthly)
    return trend.model_copy(
        update={
            "mean_90d": None if recent is None else round(float(recent.mean()), 2),
            "change_90d": _quarter_change(timeline),
            "change_yoy": _change(year_ago, recent),
            "peak_date": days[int(values.argmax())],
            "direction": _direction(year_ago, recent),
            "seasonal": seasonal,
            "peak_month": (days[-1].month + months_to_peak) % 12 + 1 if seasonal else None,
            "fad": _fad(monthly, seasonal),
        }
    )


def holes(series: TrendSeries) -> list[date]:
    """The days of zeros that steady interest drops into and leaps out of: Google has lost its data there."""
    if all(point.value != 0 for point in series.points):
        return []
    known = _complete(series)
    values, found, start = [value for _, value in known], [], 0
    for is_zero, run in groupby(values, key=lambda value: value == 0):
        end = start + len(list(run))
        if is_zero and _are_cliffs(values[max(start - 6, 0) : start], values[end : end + 6]):
            found.append([day for day, _ in known[start:end]])
        start = end
    # Zeros that come back at the same time each year are the off season.
    zeros = {(day.year, day.month) for day, value in known if value == 0}

    def recurs(day: date) -> bool:
        return (day.year - 1, day.month) in zeros or (day.year + 1, day.month) in zeros

    return [day for run in found if sum(map(recurs, run)) <= len(run) / 2 for day in run]


def _are_cliffs(before: list[float], after: list[float]) -> bool:
    if before and after:
        return min(before[-3:] + after[:3]) >= HOLE_EDGE and len(before + after) >= 6
    # At either end, a launch or a collapse looks the same, unless the interest beside it is level.
    side = before or after
    return len(side) == 6 and min(side) >= max(HOLE_EDGE, max(side) / 2)


def _complete(series: TrendSeries) -> list[tuple[date, float]]:
    known = [(day_of(p), p.value) for p in series.points if p.value is not None and not p.partial]
    return sorted(known, key=itemgetter(0))


class _Timeline:
    def __init__(self, days: list[date], values: Values) -> None:
        self.values = values
        self.ages = days[-1].toordinal() - np.array([day.toordinal() for day in days])
        gaps = np.diff(np.unique(self.ages))
        self.step = float(median(gaps.tolist())) if gaps.size else 1.0

    def window(self, days_back: int, length: int) -> Values | None:
        """The values of `length` days that end `days_back` before the last point, if most of them are there."""
        start = days_back - self.step / 2
        inside = (self.ages >= start) & (self.ages < start + length)
        covered = len(set(self.ages[inside].tolist())) * self.step
        return self.values[inside] if 0.65 * length <= covered <= 1.5 * length else None


def _is_solid(values: Values) -> bool:
    """Google writes 0 where it has too few searches, so a stretch that often drops to 0 is noise."""
    return bool(values.mean() >= READABLE_LEVEL and np.count_nonzero(values) >= 0.75 * values.size)


def _change(before: Values | None, after: Values | None) -> float | None:
    if before is None or after is None or not _is_solid(before):
        return None
    return round(float(after.mean() / before.mean() - 1), 4)


def _quarter_change(timeline: _Timeline) -> float | None:
    previous = timeline.window(QUARTER, QUARTER)
    if previous is None:
        # Google's "past 90 days" has no quarter before it: its last month is set against its first.
        return _change(timeline.window(60, 30), timeline.window(0, 30))
    return _change(previous, timeline.window(0, QUARTER))


def _direction(year_ago: Values | None, recent: Values | None) -> Direction:
    """The last quarter against the same one a year earlier, so that a season cancels out."""
    if year_ago is None or recent is None or not (_is_solid(year_ago) or _is_solid(recent)):
        return "unknown"
    # Medians, so that one week in the news is not a trend. Means must agree, so that a moved holiday is not one.
    shifts = [(median(recent.tolist()), median(year_ago.tolist())), (recent.mean(), year_ago.mean())]
    # Nor is a quarter with scattered zeros lower for them.
    if recent.any() and year_ago.any():
        shifts.append((recent[recent > 0].mean(), year_ago[year_ago > 0].mean()))
    if all(now > max(then * (1 + FLAT_WITHIN), then + 1) for now, then in shifts):
        return "rising"
    if all(now < min(then * (1 - FLAT_WITHIN), then - 1) for now, then in shifts):
        return "falling"
    return "flat" if _is_solid(year_ago) and _is_solid(recent) else "unknown"


def _monthly(days: list[date], values: Values) -> Values:
    """One mean for each calendar month, oldest first. Nothing, if too many months are absent to bridge."""
    months = np.array([day.year * 12 + day.month for day in days])
    months -= months[0]
    counts = np.bincount(months)
    known = np.flatnonzero(counts)
    if known.size < 0.8 * counts.size:
        return values[:0]
    return np.interp(np.arange(counts.size), known, np.bincount(months, values)[known] / counts[known])


def _season(monthly: Values) -> tuple[bool | None, int]:
    """Whether recent years share one shape, and the place of its peak in the last twelve months."""
    count = min(monthly.size // 12, SEASON_YEARS)
    years = monthly[monthly.size - 12 * count :].reshape(count, 12)
    years = years[years.max(axis=1) >= 2 * READABLE_LEVEL]
    if len(years) < 2:
        return None, 0
    logs = np.log(years + READABLE_LEVEL)
    levels = logs.mean(axis=1)
    # Steady growth makes every year end higher than it began, which would pass for a shared shape.
    growth = np.outer(np.gradient(levels), np.linspace(-11 / 24, 11 / 24, 12))
    shapes = logs - levels[:, None] - growth
    units = shapes / np.maximum(np.linalg.norm(shapes, axis=1, keepdims=True), 1e-9)
    likeness = median([one @ other for one, other in combinations(units, 2)])
    usual = np.median(shapes, axis=0)
    peak = int(usual.argmax())
    # One year's spike can carry the shared shape, so the peak must stand out in another year too.
    *_, second, highest = np.sort(shapes[:, peak] - shapes[:, usual.argmin()])
    comes_back = np.exp(second) >= SEASON_SWING and second >= highest / 3
    return bool(likeness >= SEASON_LIKENESS and np.exp(np.ptp(usual)) >= SEASON_SWING and comes_back), peak


def _fad(monthly: Values, seasonal: bool | None) -> bool | None:
    """One short peak that towers over the time before it and has since collapsed."""
    if monthly.size < 12 or monthly.max() < 2 * READABLE_LEVEL:
        return None
    peak = int(monthly.argmax())
    high = np.flatnonzero(monthly >= monthly[peak] / 2)
    a_good_season = seasonal and peak >= 12 and monthly[peak - 12] >= monthly[peak] / 5
    if high[-1] - high[0] >= FAD_MONTHS or a_good_season:
        return False
    before, after = monthly[: high[0]][-12:], monthly[high[-1] + 1 :][-3:]
    if before.size and median(before.tolist()) > FAD_REMAINDER * monthly[peak]:
        return False
    seen_in_another_year = peak >= 12 or peak + 12 < monthly.size
    if not before.size or after.size < 2 or not seen_in_another_year:
        return None
    return bool(after.mean() <= FAD_REMAINDER * monthly[peak])
