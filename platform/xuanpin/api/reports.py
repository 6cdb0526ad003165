"""Reports and the ranking."""

import re
from collections.abc import Callable, Coroutine, Iterable
from typing import Annotated, Any, Literal, get_args

from fastapi import Path, Query, Request, Response
from pydantic_core import to_json

from xuanpin.api.bodies import StrictRoute
from xuanpin.api.history import number_in
from xuanpin.api.negotiation import context_of, format_of, language_of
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
from xuanpin.render.names import MEDIA_TYPES
from xuanpin.reports.browse import RankedRow, RankingSearch, search_ranking
from xuanpin.reports.renderings import Rendering, ReportFormat, Wanted, etag_of
from xuanpin.reports.service import find_version, newest_version, ranking_after, ranking_file
from xuanpin_contracts.base import Language
from xuanpin_contracts.report import Report, Verdict

RankingFormat = Literal["json", "markdown", "html", "xlsx"]
AskedFormat = Annotated[ReportFormat | None, Query(description="Wins over `Accept`")]

_REPORT_FORMATS: tuple[ReportFormat, ...] = get_args(ReportFormat)
_UNCHANGED: dict[int | str, dict[str, Any]] = {304: {"description": "`If-None-Match` holds the current `ETag`"}}
_ONE_REPORT = also_as(*_REPORT_FORMATS) | _UNCHANGED

router = new_router("Reports")


class _LatestRoute(StrictRoute):
    """The request that programs poll with has no parameters to check, and as a rule needs no thread."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_at_once(request: Request) -> Response:
            if not request.scope["query_string"] and format_of(request, None, _REPORT_FORMATS) == "json":
                product_id, language = request.path_params["product_id"], language_of(request)
                if rendering := request.app.state.renderings.latest_at_once(product_id, language):
                    return _unless_known(request, rendering, "json", language)
            return await handle(request)

        return handle_at_once


def get_latest_report(request: Request, product_id: ProductId, format: AskedFormat = None) -> Response:
    """A product's latest report."""
    return _one_report(request, product_id, None, format)


router.add_api_route(
    PRODUCT + "/reports/latest",
    get_latest_report,
    response_model=Report,
    responses=_ONE_REPORT,
    route_class_override=_LatestRoute,
)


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
    kind: ReportFormat = format_of(request, asked, _REPORT_FORMATS)
    language, found = language_of(request), find_version(context_of(request), product_id, version)
    rendering = request.app.state.renderings.get(Wanted(product_id, *found, kind, language))
    return _unless_known(request, rendering, kind, language)


def _many_reports(request: Request, versions: Iterable[tuple[str, int, bool]], cursor: str | None) -> Response:
    language = language_of(request)
    items = b",".join(request.app.state.renderings.get(Wanted(*version, "json", language)).body for version in versions)
    body = b'{"items":[%b],"next":%b}' % (items, to_json(cursor))
    return _unless_known(request, Rendering(body, etag_of(body)), "json", language)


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
