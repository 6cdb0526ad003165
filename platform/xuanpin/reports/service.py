"""Reading stored reports."""

import io
from collections.abc import Collection, Iterable, Iterator
from typing import Literal

from xuanpin.infra.batches import batches
from xuanpin.infra.context import AppContext
from xuanpin.products import store as products
from xuanpin.reports import store as reports
from xuanpin.reports import versions
from xuanpin.reports.packing import Document
from xuanpin_contracts.base import Language
from xuanpin_contracts.errors import NotFound
from xuanpin_contracts.report import RankingRow, Report

_READ_AT_ONCE = 50


def newest_version(ctx: AppContext, product_id: str) -> tuple[int, bool]:
    """Its number, which is 0 before the first report, and whether it is outdated."""
    with ctx.database.read() as connection:
        version, outdated = reports.newest_version(connection, product_id)
        if not version:
            products.get(connection, product_id)
    return version, outdated


def find_version(ctx: AppContext, product_id: str, version: int | None = None) -> tuple[int, bool]:
    """The version named, or else the latest, and whether it is outdated."""
    newest, outdated = newest_version(ctx, product_id)
    if not newest:
        raise NotFound("error.no_report", product_id=product_id)
    if version is not None and not 0 < version <= newest:
        raise NotFound("error.no_version", product_id=product_id, version=version, newest=newest)
    return (newest, outdated) if version is None else (version, outdated or version < newest)


def get_report(ctx: AppContext, product_id: str, version: int | None = None) -> Report:
    """The latest, unless a version is named."""
    version, outdated = find_version(ctx, product_id, version)
    return marked(stored_document(ctx, product_id, version).report(), outdated)


def stored_document(ctx: AppContext, product_id: str, version: int) -> Document:
    with ctx.database.read() as connection:
        document = versions.find(connection, product_id, version)
    assert document
    return document


def marked(report: Report, outdated: bool) -> Report:
    return report.model_copy(update={"outdated": True}) if outdated else report


def awaiting_reassessment(ctx: AppContext) -> dict[str, int]:
    """The revision of each product whose report has not caught up with its crisis, or with the end of it."""
    with ctx.database.read() as connection:
        return reports.awaiting_reassessment(connection)


def ranking(ctx: AppContext, only: Collection[str] | None = None) -> list[RankingRow]:
    """Best first, without archived products and excluded brands."""
    with ctx.database.read() as connection:
        rows = reports.ranked(connection, without_brands=ctx.settings.excluded_brands)
    wanted = None if only is None else set(only)
    return [row for _, row in rows if wanted is None or row.product_id in wanted]


def reports_of(ctx: AppContext, rows: Iterable[RankingRow], *, trends: bool = True) -> Iterator[Report]:
    """One at a time: a long ranking's reports do not fit in memory together."""
    for some in batches(rows, _READ_AT_ONCE):
        with ctx.database.read() as connection:
            documents = list(versions.find_each(connection, [(row.product_id, row.version or 0) for row in some]))
        for row, document in zip(some, documents, strict=True):
            assert document
            yield marked(document.report(trends=trends), row.outdated)


def ranking_after(ctx: AppContext, rank_key: str, limit: int) -> list[tuple[str, RankingRow]]:
    """One stretch of the ranking, each row with the key from which to go on. The first starts from an empty key."""
    with ctx.database.read() as connection:
        return reports.ranked(connection, without_brands=ctx.settings.excluded_brands, after=rank_key, limit=limit)


def ranking_file(ctx: AppContext, kind: Literal["markdown", "html", "xlsx"], language: Language) -> bytes:
    """What `xuanpin report` writes under the same format."""
    from xuanpin.render.html import ranking_html  # The writers are slow to import, and most commands need none.
    from xuanpin.render.markdown import ranking_markdown
    from xuanpin.render.ranking import shown_in_full
    from xuanpin.render.xlsx import workbook

    rows, timezone = ranking(ctx), ctx.settings.timezone
    if kind == "markdown":
        return ranking_markdown(rows, language, timezone).encode()
    if kind == "html":
        return ranking_html(rows, list(reports_of(ctx, shown_in_full(rows))), language, timezone).encode()
    workbook(stream := io.BytesIO(), reports_of(ctx, rows, trends=False), language, timezone)
    return stream.getvalue()
