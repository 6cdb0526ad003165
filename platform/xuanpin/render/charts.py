"""The geometry of the charts. Each fills a box of 100 by 100, which the page stretches; labels stay outside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from xuanpin.render.page import PriceChart, Step, Tone
from xuanpin_contracts.demand import Trend
from xuanpin_pipelines.report.ranking import sparkline

BLOCKS = "▁▂▃▄▅▆▇█"


@dataclass(frozen=True)
class Curve:
    """SVG paths for a line and the area under it, and the dates at its start, middle and end."""

    line: str
    area: str
    dates: Sequence[datetime | date]


@dataclass(frozen=True)
class Bar:
    x: float
    width: float
    tone: Tone


@dataclass(frozen=True)
class PriceScale:
    """Places prices across the box, and units up it."""

    low: float
    high: float
    most_units: int

    def x(self, price: float) -> float:
        return round(100 * (price - self.low) / (self.high - self.low), 2)

    def y(self, units: int) -> float:
        return round(100 - 100 * units / self.most_units, 2)


def price_scale(chart: PriceChart) -> PriceScale:
    prices = [*(price for price, _ in chart.points), *(mark.price for mark in chart.marks)]
    margin = (max(prices) - min(prices)) / 20 or max(prices) / 10
    return PriceScale(max(0, min(prices) - margin), max(prices) + margin, max(1, *(n for _, n in chart.points)))


def trend_curve(trend: Trend) -> Curve | None:
    """On the index's own scale of 0 to 100. An unfinished last period would look like a fall, and is left out."""
    points = [point for point in trend.points if not point.partial]
    last = len(points) - 1
    known = [(i, point.value) for i, point in enumerate(points) if point.value is not None]
    if len(known) < 2:
        return None
    line = "M" + " ".join(f"{100 * i / last:.1f},{100 - value:g}" for i, value in known)
    area = f"{line}V100H{100 * known[0][0] / last:.1f}Z"
    return Curve(line, area, [points[i].at for i in (0, last // 2, last)])


def sparkline_path(values: Sequence[float]) -> str:
    """From zero to the series' own peak, so that a small wobble looks small."""
    if len(values) < 2:
        return ""
    peak = max(values) or 1
    return "M" + " ".join(f"{100 * i / (len(values) - 1):.0f},{95 - 90 * v / peak:.0f}" for i, v in enumerate(values))


def text_sparkline(trend: Trend) -> str:
    values = sparkline(trend)
    peak = max(values, default=0) or 1
    return "".join(BLOCKS[round(value / peak * (len(BLOCKS) - 1))] for value in values)


def waterfall_bars(steps: Sequence[Step]) -> list[Bar]:
    """A loss runs below zero, and the scale widens to hold it."""
    ends = [end for step in steps for end in (step.start, step.end)]
    low, high = min([0, *ends]), max([1, *ends])
    scale = 100 / (high - low)
    return [
        Bar(round((min(s.start, s.end) - low) * scale, 2), round(max(abs(s.end - s.start) * scale, 0.4), 2), s.tone)
        for s in steps
    ]
