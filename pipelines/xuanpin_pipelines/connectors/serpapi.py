"""Google Trends from SerpApi. One term a request, since a bigger term beside it would crush its index."""

from typing import TypeVar

from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.evidence import RegionInterest, TrendSeries
from xuanpin_contracts.live import Fault, NothingFound
from xuanpin_pipelines.connectors.http import Http
from xuanpin_pipelines.connectors.service import Service, account_fault, complaint, refusal, status_fault
from xuanpin_pipelines.connectors.wire import Reply
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers.google_trends import read_serpapi

R = TypeVar("R", TrendSeries, RegionInterest)

NO_RESULTS = "hasn't returned any results"
NO_CREDIT = "run out of searches"
HOURLY_LIMIT_PAUSE_SECONDS = 900


def fetch_trend(http: Http, term: str, country: str, deadline: Deadline) -> TrendSeries:
    """Five years, which Google gives by the week."""
    params = {"data_type": "TIMESERIES", "date": "today 5-y"}
    return _search(http, term, country, params, deadline, TrendSeries)[0]


def fetch_regions(http: Http, term: str, country: str, deadline: Deadline) -> list[RegionInterest]:
    """Interest by province over the last twelve months."""
    params = {"data_type": "GEO_MAP_0", "date": "today 12-m", "region": "REGION"}
    return _search(http, term, country, params, deadline, RegionInterest)


def _search(http: Http, term: str, country: str, params: dict[str, str], deadline: Deadline, kind: type[R]) -> list[R]:
    settings = http.settings
    serpapi = Service(
        "SerpApi",
        settings.serpapi_base_url,
        settings.serpapi_calls_per_minute,
        paid=True,
        key=settings.serpapi_api_key,
        key_param="api_key",
        fault_of=_fault_of,
    )
    # A comma would make two terms of one.
    query = {"engine": "google_trends", "q": " ".join(term.replace(",", " ").split()), "geo": country, **params}

    def read(reply: Reply) -> list[R] | None:
        if NO_RESULTS in complaint(reply.document):
            raise NothingFound("source.no_trend", term=term, country=country)
        if reply.document.get("error"):
            raise refusal(reply.document)
        reading = read_serpapi(reply.document, ReadOptions())
        records = (record for record in (reading.records if reading else ()) if isinstance(record, kind))
        return [record.model_copy(update={"term": term, "country": country}) for record in records] or None

    return http.get(serpapi, "/search.json", query, read, deadline)


def _fault_of(serpapi: Service, reply: Reply) -> Fault:
    """A 429 is an empty account or the hour's limit, and a quick retry mends neither."""
    if reply.status != 429:
        return status_fault(serpapi, reply)
    if NO_CREDIT in complaint(reply.document):
        return account_fault(serpapi, reply)
    return status_fault(serpapi, reply, reply.retry_after or HOURLY_LIMIT_PAUSE_SECONDS)
