"""The trends stage: the one series that best speaks for a product in each country."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from xuanpin_contracts.base import Market, Remark, remark
from xuanpin_contracts.demand import WORLD, Trend, TrendFindings
from xuanpin_contracts.evidence import RegionInterest, Source, Sourced, TrendSeries, fold
from xuanpin_contracts.product import Candidate
from xuanpin_pipelines.trends.judge import SEASON_YEARS, YEAR, day_of, holes, judge_series

Download = Sourced[TrendSeries]

TOP_REGIONS = 5
AS_GOOD_AS_NEW = timedelta(days=90)


def assess_trends(
    series: Sequence[Download],
    regions: Sequence[Sourced[RegionInterest]],
    product: Candidate,
    markets: Sequence[Market],
) -> TrendFindings:
    """One judged series for each country: the seller's markets first, in their order."""
    by_country: defaultdict[str | None, list[Download]] = defaultdict(list)
    for download in series:
        if download.record.points:
            by_country[download.record.country].append(download)
    local = [market for market in markets if market in by_country]
    others = sorted(by_country.keys() - set(local), key=lambda country: country or "")
    chosen = [_best(by_country[country], product) for country in (*local, *others)]

    trends, sources, missing = [], [], []
    warnings: list[Remark] = []
    if absent := [market for market in markets if market not in by_country]:
        missing.append(remark("trends.none", markets=absent))
    for download in chosen:
        top = _top_regions(download.record, regions, [each.record for each in chosen])
        placed = {"regions": tuple(each.record for each in top), "local": download.record.country in markets}
        trend = judge_series(download.record).model_copy(update=placed)
        trends.append(trend)
        sources.append(Source(kind="trends", origin=download.origin, observed_at=download.observed_at))
        sources += [Source(kind="regions", origin=each.origin, observed_at=each.observed_at) for each in top[:1]]
        missing += _missing(trend)
        warnings += _warnings(trend, download)
    return TrendFindings(
        trends=tuple(trends),
        sources=tuple(dict.fromkeys(sources)),
        missing=tuple(missing),
        warnings=tuple(warnings),
    )


def _best(downloads: Sequence[Download], product: Candidate) -> Download:
    if len(downloads) == 1:
        return downloads[0]
    closest = max(_closeness(each, product) for each in downloads)
    downloads = [each for each in downloads if _closeness(each, product) == closest]
    newest = max(_last_day(each.record) for each in downloads)
    # Last week's five years say more than today's seven days.
    current = [each for each in downloads if newest - _last_day(each.record) <= AS_GOOD_AS_NEW]
    return max(current, key=_richness)


def _closeness(download: Download, product: Candidate) -> tuple[bool, bool, bool]:
    term = fold(download.record.term)
    asked_for = {(market, fold(word)) for market, word in product.trend_terms.items()}
    names = [*product.trend_terms.values(), *product.keywords, product.group, product.name]
    return (
        download.scope == "product",
        (download.record.country, term) in asked_for,
        term in {fold(name) for name in names if name},
    )


def _richness(download: Download) -> tuple[object, ...]:
    """Longest, then newest; of the terms compared in one file, the most searched. Names settle any tie."""
    series = download.record
    years = min((_last_day(series) - day_of(series.points[0])).days / YEAR, SEASON_YEARS)
    interest = sum(point.value or 0 for point in series.points)
    return round(years * 4), _last_day(series), download.observed_at, interest, series.term, download.origin


def _last_day(series: TrendSeries) -> date:
    return day_of(series.points[-1])


def _top_regions(
    series: TrendSeries, regions: Sequence[Sourced[RegionInterest]], shown: Sequence[TrendSeries]
) -> list[Sourced[RegionInterest]]:
    term = fold(series.term)
    countries: set[str | None] = {series.country or WORLD}
    # A classic region file does not name its country, so it fits only where its term leaves no doubt.
    if sum(fold(each.term) == term for each in shown) == 1:
        countries.add(None)
    fitting = [each for each in regions if each.record.country in countries and fold(each.record.term) == term]
    newest = max(((each.observed_at, each.origin) for each in fitting), default=None)
    ranked = [each for each in fitting if (each.observed_at, each.origin) == newest and each.record.value]
    return sorted(ranked, key=lambda each: (-(each.record.value or 0), each.record.region))[:TOP_REGIONS]


def _missing(trend: Trend) -> Iterator[Remark]:
    if trend.direction == "unknown":
        long_enough = (_last_day(trend) - day_of(trend.points[0])).days >= YEAR + 60
        searched = trend.peak_date is not None
        code = "trends.too_short" if searched and not long_enough else "trends.too_thin"
        yield remark(code, term=trend.term, place=_place(trend))


def _warnings(trend: Trend, download: Download) -> Iterator[Remark]:
    if not trend.local:
        yield remark("trends.not_local", term=trend.term, place=_place(trend))
    if download.scope == "group":
        yield remark("trends.of_its_kind", term=trend.term, place=_place(trend))
    if lost := holes(trend):
        yield remark("trends.hole", term=trend.term, place=_place(trend), first=lost[0], last=lost[-1])
    if trend.fad:
        yield remark("trends.fad", term=trend.term, place=_place(trend), peak=trend.peak_date)
    if trend.seasonal:
        yield remark("trends.seasonal", term=trend.term, place=_place(trend), month=trend.peak_month)


def _place(trend: Trend) -> Remark:
    return remark("trends.country", country=trend.country) if trend.country else remark("trends.no_country")
