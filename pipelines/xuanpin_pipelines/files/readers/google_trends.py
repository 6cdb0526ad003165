"""Google Trends: timeline and region downloads in both layouts, and SerpApi's replies."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from xuanpin_contracts.base import remark
from xuanpin_contracts.demand import WORLD
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Reading, RegionInterest, TrendPoint, TrendSeries, fold
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers.trends_table import (
    PARTIAL_HEADING,
    TERM_AND_PLACE,
    Row,
    Rows,
    Table,
    find_table,
    index_of,
    top_rows,
)
from xuanpin_pipelines.files.values.places import country_of
from xuanpin_pipelines.files.values.times import parse_periods

EXPLORE_NAME = re.compile(r"(?:time_series|by_region)_([A-Za-z]+)(?:-\w+?)?_\d{8}-\d{4}_(\d{8})")
TOTALS = {"total", "sum", "average", "mean", "合计", "总计", "平均", "平均值"}

RELATED = remark("read.related_queries")
SHARES = remark("read.compared_regions")
EMPTY = remark("read.trends_empty")


def read_trends_sheet(name: str, rows: Rows, options: ReadOptions) -> Reading | None:
    """A timeline or a region file. None if the sheet is neither."""
    if _is_related(name, [cells for _, cells in top_rows(rows)]):
        raise BadInput(RELATED)
    table = find_table(name, rows)
    if table is None:
        return None
    if not table.rows:
        raise BadInput(EMPTY)
    return _timeline(table, name, options) if table.dated else _regions(table, name)


def _is_related(name: str, top: Rows) -> bool:
    lines = [",".join(filter(None, cells)) for cells in top]
    classic = {"TOP", "RISING"} & {line.upper() for line in lines} and any(map(TERM_AND_PLACE.fullmatch, lines))
    explore = any(fold(line).startswith("query,searchinterest") for line in lines)
    return bool(classic or explore or re.match("related(Queries|Entities)|searched_with_", name))


def _timeline(table: Table, name: str, options: ReadOptions) -> Reading:
    stacked = any(TERM_AND_PLACE.fullmatch(cells[column]) for _, cells in table.rows for column in table.terms)
    heading = table.header[table.key]
    if stacked or (heading and table.header.count(heading) > 1):
        raise BadInput("read.joined_downloads")
    dated = _dated_rows(table, options.timezone)
    partial = _partial_times(table, dated, name)
    records = []
    for column, (term, place) in table.terms.items():
        points = tuple(
            TrendPoint(at=at, value=table.value(number, cells[column]), partial=at in partial)
            for at, (number, cells) in dated.items()
        )
        records.append(TrendSeries(term=term, country=_series_country(table, place, name), points=points))
    if all(point.value is None for series in records for point in series.points):
        raise BadInput(next((problem.message for problem in table.problems if problem.row), EMPTY))
    problems = tuple(dict.fromkeys(table.problems))
    return Reading(kind="trends", format="google-trends", records=tuple(records), problems=problems)


def _dated_rows(table: Table, timezone: str) -> dict[date, Row]:
    """Oldest first, however the user sorted them."""
    dated: dict[date, Row] = {}
    written = [cells[table.key] for _, cells in table.rows]
    for (number, cells), text, at in zip(table.rows, written, parse_periods(written, timezone), strict=True):
        if at is None:
            table.complain(number, "read.not_a_date", text=text[:40])
        elif any(cells[len(table.header) :]):
            table.complain(number, "read.extra_cells")
        elif dated.setdefault(at, (number, cells))[1] != cells:
            first = dated[at][0]
            table.complain(number, "read.repeated_date", first=first)
    return dict(sorted(dated.items()))


def _partial_times(table: Table, dated: dict[date, Row], name: str) -> set[date]:
    """Periods not yet over at the download: flagged by pytrends, or shown by the end date in the file's name."""
    flags = [i for i, cell in enumerate(table.header) if fold(cell) == PARTIAL_HEADING]
    partial = {at for at, (_, cells) in dated.items() if any(fold(cells[i]) in {"true", "1"} for i in flags)}
    if (explore := EXPLORE_NAME.search(name)) and len(dated) > 1:
        *_, before, last = dated
        last_day_of_period = date.fromordinal(2 * last.toordinal() - before.toordinal() - 1)
        if explore[2] < f"{last_day_of_period:%Y%m%d}":
            partial.add(last)
    return partial


def _place_in(name: str) -> str:
    """The Explore layout names its country only in the file's name."""
    explore = EXPLORE_NAME.search(name)
    return explore[1].upper() if explore else ""


def _series_country(table: Table, place: str, name: str) -> str | None:
    country = country_of(place) or country_of(_place_in(name))
    if country is None:
        table.complain(None, "read.country_of_place" if place else "read.country", place=place)
    return None if country == WORLD else country


def _regions(table: Table, name: str) -> Reading:
    terms = table.terms
    totals = [sum(index_of(cells[i]) or 0 for i in terms) for _, cells in table.rows]
    if len(terms) > 1 and any(totals) and all(97 <= total <= 103 for total in totals if total):
        raise BadInput(SHARES)
    named = [(row, cells[table.key], cells) for row, cells in table.rows]
    named = [(row, region, cells) for row, region, cells in named if _is_region(region)]
    country = country_of(_place_in(name))
    if country is None and all(country_of(region) for _, region, _ in named[:3]):
        country = WORLD
    records = tuple(
        RegionInterest(term=term, region=region, value=table.value(row, cells[i]), country=country_of(place) or country)
        for i, (term, place) in terms.items()
        for row, region, cells in named
    )
    if all(record.value is None for record in records):
        raise BadInput(table.problems[0].message if table.problems else EMPTY)
    return Reading(kind="regions", format="google-trends-regions", records=records, problems=tuple(table.problems))


def _is_region(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and fold(cell).rstrip(":") not in TOTALS


# A reply holds hundreds, which as models would take twice as long.
@dataclass(slots=True, kw_only=True)
class _SerpValue:
    value: str | float | None = None
    extracted_value: Annotated[float, Field(ge=0, le=100)] | None = None

    @property
    def index(self) -> float | None:
        return self.extracted_value if (shown := index_of(str(self.value))) is None else shown


@dataclass(slots=True, kw_only=True)
class _SerpTerm(_SerpValue):
    query: str


@dataclass(slots=True, kw_only=True)
class _SerpRegion(_SerpValue):
    location: str


@dataclass(slots=True, kw_only=True)
class _SerpPoint:
    timestamp: Annotated[int, Field(ge=0, le=2**32)]
    values: list[_SerpTerm]
    partial_data: bool = False


class _SerpTimeline(BaseModel):
    timeline_data: list[_SerpPoint] = []


class _SerpSearch(BaseModel):
    q: str = ""
    geo: str = ""


class _SerpReply(BaseModel):
    search_parameters: _SerpSearch = _SerpSearch()
    interest_over_time: _SerpTimeline = _SerpTimeline()
    interest_by_region: list[_SerpRegion] = []


def read_serpapi(document: object, options: ReadOptions) -> Reading | None:
    """A reply of SerpApi's `google_trends` engine. None if the JSON is anything else."""
    if not isinstance(document, dict):
        return None
    search = document.get("search_parameters")
    by_engine = isinstance(search, dict) and search.get("engine") == "google_trends"
    if not (by_engine or isinstance(document.get("interest_over_time"), dict)):
        return None
    try:
        reply = _SerpReply.model_validate(document)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))
        raise BadInput("read.serpapi_damaged", where=where) from None
    country = reply.search_parameters.geo[:2].upper() or None
    if reply.interest_over_time.timeline_data and (series := _serp_series(reply.interest_over_time, country)):
        return Reading(kind="trends", format="serpapi", records=series)
    if reply.interest_by_region:
        term = reply.search_parameters.q
        regions = (
            RegionInterest(term=term, region=region.location, value=region.index, country=country or WORLD)
            for region in reply.interest_by_region
        )
        return Reading(kind="regions", format="serpapi", records=tuple(regions))
    if document.keys() & {"related_queries", "related_topics"}:
        raise BadInput(RELATED)
    raise BadInput(SHARES if "compared_breakdown_by_region" in document else EMPTY)


def _serp_series(timeline: _SerpTimeline, country: str | None) -> tuple[TrendSeries, ...]:
    moments = {datetime.fromtimestamp(point.timestamp, UTC): point for point in timeline.timeline_data}
    one_a_day = len({moment.date() for moment in moments}) == len(moments)
    by_term: dict[str, list[dict[str, object]]] = {}
    for moment, point in sorted(moments.items()):
        for term in point.values:
            at = moment.date() if one_a_day else moment
            by_term.setdefault(term.query, []).append({"at": at, "value": term.index, "partial": point.partial_data})
    found = ({"term": term, "country": country, "points": points} for term, points in by_term.items())
    return tuple(map(TrendSeries.model_validate, found))
