"""Reports and the ranking."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple, get_args
from zoneinfo import ZoneInfo

from fastapi import Path, Query, Request, Response
from pydantic_core import to_json
from zstandard import compress, decompress

from xuanpin.api.history import number_in
from xuanpin.api.negotiation import MEDIA_TYPES, context_of, format_of, language_of
from xuanpin.api.routing import (
    PAGE,
    PRODUCT,
    Cursor,
    Limit,
    Page,
    ProductId,
    also_as,
    bad_cursor,
    download,
    new_router,
    page_of,
    reply,
)
from xuanpin.infra.context import AppContext
from xuanpin.infra.digest import digest
from xuanpin.render.html import report_html
from xuanpin.render.json import report_json
from xuanpin.render.markdown import report_markdown
from xuanpin.reports.browse import RankedRow, RankingSearch, search_ranking
from xuanpin.reports.service import find_version, newest_version, ranking_after, ranking_file, stored_report
from xuanpin_contracts.base import Language
from xuanpin_contracts.report import Report, Verdict

ReportFormat = Literal["json", "markdown", "html"]
RankingFormat = Literal["json", "markdown", "html", "xlsx"]
AskedFormat = Annotated[ReportFormat | None, Query(description="Wins over `Accept`")]

KEPT_RENDERINGS = 5000
"""Compressed, a report with five years of trends takes about 10 KB."""

_UNCHANGED: dict[int | str, dict[str, Any]] = {304: {"description": "`If-None-Match` holds the current `ETag`"}}
_ONE_REPORT = also_as(*get_args(ReportFormat)) | _UNCHANGED

router = new_router("Reports")


class Rendering(NamedTuple):
    body: bytes
    etag: str


class Renderings:
    """A version never changes, so the bytes last asked for are kept. Text holds ages in days, and is kept for a day."""

    def __init__(self, ctx: AppContext) -> None:
        self._ctx = ctx
        self._kept = lru_cache(KEPT_RENDERINGS)(self._render)

    def get(self, product_id: str, version: int, outdated: bool, kind: ReportFormat, language: Language) -> Rendering:
        day = None if kind == "json" else datetime.now(ZoneInfo(self._ctx.settings.timezone)).date()
        packed, etag = self._kept(product_id, version, outdated, kind, language, day)
        return Rendering(decompress(packed), etag)

    def _render(
        self, product_id: str, version: int, outdated: bool, kind: ReportFormat, language: Language, _day: date | None
    ) -> tuple[bytes, str]:
        report, timezone = stored_report(self._ctx, product_id, version, outdated), self._ctx.settings.timezone
        if kind == "json":
            body = report_json(report, language, timezone)
        else:
            body = (report_html if kind == "html" else report_markdown)(report, language, timezone).encode()
        return compress(body, 1), _etag(body)


@router.get(PRODUCT + "/reports/latest", response_model=Report, responses=_ONE_REPORT)
def get_latest_report(request: Request, product_id: ProductId, format: AskedFormat = None) -> Response:
    """A product's latest report."""
    return _one_report(request, product_id, None, format)


@router.get(PRODUCT + "/reports/{version}", response_model=Report, responses=_ONE_REPORT)
def get_report_version(
    request: Request, product_id: ProductId, version: Annotated[int, Path(examples=[1])], format: AskedFormat = None
) -> Response:
    """One version of a product's report."""
    return _one_report(request, product_id, version, format)


@router.get(PRODUCT + "/reports", response_model=Page[Report], responses=_UNCHANGED)
def list_report_versions(request: Request, product_id: ProductId, limit: Limit = PAGE, cursor: Cursor = "") -> Response:
    """A product's reports, newest first."""
    if not re.fullmatch("[0-9]*", cursor):
        raise bad_cursor()
    newest, outdated = newest_version(context_of(request), product_id)
    page = page_of(range(min(newest, int(cursor) - 1) if cursor else newest, 0, -1)[: limit + 1], limit, str)
    return _many_reports(
        request, ((product_id, version, outdated or version < newest) for version in page.items), page.next
    )


@router.get("/reports/latest", response_model=Page[Report], responses=also_as(*get_args(RankingFormat)) | _UNCHANGED)
def list_latest_reports(
    request: Request,
    limit: Limit = PAGE,
    cursor: Cursor = "",
    format: Annotated[RankingFormat | None, Query(description="Wins over `Accept`")] = None,
) -> Response:
    """Each product's latest report, best first. JSON is paged; the other formats are the whole ranking as a file."""
    ctx = context_of(request)
    kind: RankingFormat = format_of(request, format, get_args(RankingFormat))
    if kind != "json":
        return download(ranking_file(ctx, kind, language_of(request)), kind, "reports")
    if not re.fullmatch("([0-9a-f]{21})?", cursor):
        raise bad_cursor()
    page = page_of(ranking_after(ctx, cursor, limit + 1), limit, lambda ranked: ranked[0])
    return _many_reports(
        request, ((row.product_id, row.version or 0, row.outdated) for _, row in page.items), page.next
    )


@router.get("/ranking", response_model=Page[RankedRow])
def search_the_ranking(
    request: Request,
    q: Annotated[str, Query(max_length=200, description="Words that the name, id or brand must all hold")] = "",
    verdict: Verdict | None = None,
    card: Annotated[str, Query(max_length=100, description="The best market's card, such as `shopee-th`")] = "",
    sort: Literal["score", "margin", "monthly_sales", "stars_trend", "stars_sentiment"] | None = None,
    variants: Annotated[bool, Query(description="A row for each variant of a parent")] = False,
    limit: Limit = PAGE,
    cursor: Cursor = "",
) -> Response:
    """The ranking's rows, searched, filtered and sorted as on its page. Keep `limit` the same from page to page."""
    search, number = RankingSearch(q, card, verdict or "", sort or "", variants), number_in(cursor) or 1
    page = search_ranking(context_of(request), search, number, limit).page
    rows = [RankedRow(rank=rank, **dict(row)) for rank, row in page.items] if page.number == number else []
    return reply(request, Page(items=rows, next=str(number + 1) if number < page.pages else None))


def _one_report(request: Request, product_id: str, version: int | None, asked: ReportFormat | None) -> Response:
    kind: ReportFormat = format_of(request, asked, get_args(ReportFormat))
    language, found = language_of(request), find_version(context_of(request), product_id, version)
    return _unless_known(request, request.app.state.renderings.get(product_id, *found, kind, language), kind, language)


def _many_reports(request: Request, versions: Iterable[tuple[str, int, bool]], cursor: str | None) -> Response:
    language = language_of(request)
    items = b",".join(request.app.state.renderings.get(*version, "json", language).body for version in versions)
    body = b'{"items":[%b],"next":%b}' % (items, to_json(cursor))
    return _unless_known(request, Rendering(body, _etag(body)), "json", language)


def _etag(body: bytes) -> str:
    return f'"{digest(body)}"'


def _unless_known(request: Request, rendering: Rendering, kind: str, language: Language) -> Response:
    headers = {
        "ETag": rendering.etag,
        "Cache-Control": "private, no-cache",
        "Vary": "Accept, Accept-Language",
        "Content-Language": language,
    }
    known = {tag.strip().removeprefix("W/") for tag in request.headers.get("if-none-match", "").split(",")}
    if rendering.etag in known or "*" in known:
        return Response(status_code=304, headers=headers)
    return Response(rendering.body, headers=headers, media_type=MEDIA_TYPES[kind])
