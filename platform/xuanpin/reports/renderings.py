"""Reports as the bytes that a server sends."""

from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from zstandard import compress, decompress

from xuanpin.infra.context import AppContext
from xuanpin.infra.digest import digest
from xuanpin.infra.glance import Glance
from xuanpin.locales.words import Words
from xuanpin.render.html import report_html
from xuanpin.render.json import report_json
from xuanpin.render.markdown import report_markdown
from xuanpin.reports.packing import Document, is_sound, unpack
from xuanpin.reports.service import marked, stored_document
from xuanpin.reports.store import NEWEST
from xuanpin.reports.versions import COPY
from xuanpin_contracts.base import Language

ReportFormat = Literal["json", "markdown", "html"]

KEPT = 5000
"""Compressed, a report with five years of trends takes about 10 KB."""


class Wanted(NamedTuple):
    product_id: str
    version: int
    outdated: bool
    kind: ReportFormat
    language: Language


class Rendering(NamedTuple):
    body: bytes
    etag: str


def etag_of(body: bytes) -> str:
    return f'"{digest(body)}"'


class Renderings:
    """A version never changes, so the bytes last asked for are kept. Text holds ages in days, and is kept for a day."""

    def __init__(self, ctx: AppContext) -> None:
        self._ctx, self._glance = ctx, Glance(ctx.database)
        self._slot = lru_cache(KEPT)(_empty_slot)

    def get(self, wanted: Wanted) -> Rendering:
        slot = self._slot(
            wanted, None if wanted.kind == "json" else Words(wanted.language, self._ctx.settings.timezone).today
        )
        return _kept(slot) if slot else self._keep(slot, wanted, stored_document(self._ctx, *wanted[:2]))

    def latest_at_once(self, product_id: str, language: Language) -> Rendering | None:
        """The latest JSON, if it can be had without waiting. The database is asked each time which that is."""
        if not (newest := self._glance(NEWEST, id=product_id)):
            return None
        wanted = Wanted(product_id, newest[0], bool(newest[1]), "json", language)
        if slot := self._slot(wanted, None):
            return _kept(slot)
        copy = self._glance(COPY, id=product_id, version=wanted.version)
        return self._keep(slot, wanted, unpack(copy[0])) if copy and is_sound(copy[0]) else None

    def _keep(self, slot: list[Rendering], wanted: Wanted, document: Document) -> Rendering:
        body = _render(document, wanted, self._ctx.settings.timezone)
        trimmed = memoryview(compress(body, 1)).tobytes()  # The compressor's own result keeps the room of its input.
        slot[:] = [packed := Rendering(trimmed, etag_of(trimmed))]
        return Rendering(body, packed.etag)


def _empty_slot(_wanted: Wanted, _day: date | None) -> list[Rendering]:
    return []


def _kept(slot: list[Rendering]) -> Rendering:
    return Rendering(decompress(slot[0].body), slot[0].etag)


def _render(document: Document, wanted: Wanted, timezone: str) -> bytes:
    if wanted.kind == "json" and document.is_current:
        head = marked(document.report(markets=False, trends=False), wanted.outdated)
        return document.with_bulk(report_json(head, wanted.language, timezone))
    report = marked(document.report(), wanted.outdated)
    if wanted.kind == "json":
        return report_json(report, wanted.language, timezone)
    return (report_html if wanted.kind == "html" else report_markdown)(report, wanted.language, timezone).encode()
