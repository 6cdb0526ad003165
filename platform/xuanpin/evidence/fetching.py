"""Fetching the evidence that is stale. Each answer is stored as it comes."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from xuanpin.evidence.ingest import Delivery, Owner, ingest
from xuanpin.evidence.polling import search
from xuanpin.evidence.replies import keep_reply
from xuanpin.evidence.snapshot import R
from xuanpin.evidence.snapshot import stored as stored_records
from xuanpin.evidence.store import notes
from xuanpin.infra.attempts import Attempt
from xuanpin.infra.call_cache import CachedCall, CallCache, PutOff
from xuanpin.infra.context import AppContext
from xuanpin.infra.digest import digest
from xuanpin.infra.outbound import AMAZON, KEEPA, SERPAPI, TIKHUB
from xuanpin.products import store as products
from xuanpin.products.store import Product
from xuanpin_contracts.base import Market, remark
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.evidence import EvidenceKind, Listing, Reading, Record, Scope, Sourced, TrendSeries, fold
from xuanpin_contracts.sentiment import LabelledNote
from xuanpin_pipelines.files.readers.keepa_json import SITE_OF_DOMAIN
from xuanpin_pipelines.trends.judge import day_of

DEFAULT_SITE = "amazon.com"
NOTES_WITH_COMMENTS = 2
EMPTY_TREND_DOUBTED_FOR = timedelta(hours=2)
"""SerpApi gives the same answer from its cache for an hour."""


@dataclass(frozen=True)
class Fetcher:
    ctx: AppContext
    product_id: str
    calls: CallCache

    def listing(self) -> None:
        stored = [item for item in self._stored("listings", Listing) if item.scope == "product"]
        sheet, settings = self._product().sheet, self.ctx.settings
        newest = stored[-1] if stored else None
        site = sheet.site or (newest and newest.record.site) or DEFAULT_SITE
        source = KEEPA if settings.keepa_api_key and site in SITE_OF_DOMAIN.values() else AMAZON
        fresh_for = timedelta(hours=settings.listing_fresh_hours)
        # A page says less than an export does, so it never takes over from one.
        has_better = source == AMAZON and any(item.origin != AMAZON for item in stored)
        fresh_until = newest.observed_at + fresh_for if newest else None
        if not (asin := sheet.asin) or has_better or self.calls.is_fresh(fresh_until):
            return

        def fetch(deadline: Deadline, _: str) -> None:
            listing = self._fetch_listing(source, asin, site, deadline)
            if all(item.record != listing for item in stored):
                owner = Owner(product=self.product_id)
                delivery = Delivery(source, f"listing:{site}:{asin}", str(datetime.now(UTC)), owner)
                keep_reply(self.ctx, "listings", [listing], delivery)

        attempt = self.calls.run(CachedCall(digest("listing", self.product_id, site, asin), fresh_for), fetch)
        self._tell("listing", attempt, (item.observed_at for item in stored))

    def trends(self) -> None:
        settings = self.ctx.settings
        if not settings.serpapi_api_key:
            return
        product, fresh_for = self._product(), timedelta(hours=settings.trends_fresh_hours)
        stored = self._stored("trends", TrendSeries)
        for market in settings.markets:
            there = [item for item in stored if item.record.country == market]
            term = product.sheet.trend_terms.get(market)
            if not term and all(item.scope == "group" for item in there):
                term = product.model_words.trend_terms.get(market)
            imported = (_complete_until(item) + fresh_for for item in there if item.origin != SERPAPI)
            if term and not self.calls.is_fresh(max(imported, default=None)):
                attempt = self._fetch_trend(term, market, fresh_for)
                self._tell("trend", attempt, (item.observed_at for item in there))

    def notes(self, scope: Scope) -> None:
        settings = self.ctx.settings
        if not settings.tikhub_api_key:
            return
        product, fresh_for = self._product(), timedelta(hours=settings.notes_fresh_hours)
        stored = self._notes(scope)
        imported = (note.published_at + fresh_for for note in stored if note.published_at and note.origin != TIKHUB)
        if self.calls.is_fresh(max(imported, default=None)):
            return
        # A folder's name is a group too, but it may be no more than "exports".
        kind = product.sheet.group or product.model_words.kind
        for words in product.keywords if scope == "product" else filter(None, [kind]):
            self._tell("notes", search(self.ctx, self.calls, words, fresh_for), (n.published_at for n in stored))
        found = self._notes(scope)
        for note in _best_liked(found) if scope == "product" else ():
            known = {comment.id: comment.published_at for comment in found if comment.note_id == note.id}
            self._tell("comments", self._fetch_comments(note.id, known, fresh_for), known.values())

    def _stored(self, kind: EvidenceKind, model: type[R]) -> list[Sourced[R]]:
        with self.ctx.database.read() as connection:
            return stored_records(connection, self.product_id, kind, model)

    def _notes(self, scope: Scope) -> list[LabelledNote]:
        with self.ctx.database.read() as connection:
            return notes.of_product(connection, self.product_id, scope)

    def _product(self) -> Product:
        """Read each time, since a model may have stored its search words."""
        with self.ctx.database.read() as connection:
            return products.get(connection, self.product_id)

    def _fetch_listing(self, source: str, asin: str, site: str, deadline: Deadline) -> Listing:
        from xuanpin_pipelines.connectors import amazon, keepa

        outbound = self.ctx.outbound
        if source == AMAZON and not outbound.may_fetch_a_page():
            raise PutOff("source.page_queue")
        fetch_listing = keepa.fetch_listing if source == KEEPA else amazon.fetch_listing
        return fetch_listing(outbound.http, asin, site, deadline)

    def _fetch_trend(self, term: str, market: Market, fresh_for: timedelta) -> Attempt | None:
        from xuanpin_pipelines.connectors.serpapi import fetch_regions, fetch_trend

        outbound, place = self.ctx.outbound, f"{market}:{fold(term)}"

        def store(kind: EvidenceKind, records: Sequence[Record]) -> None:
            delivery = Delivery(SERPAPI, f"{kind}:{place}", str(datetime.now(UTC)), supersedes=True)
            keep_reply(self.ctx, kind, records, delivery)

        def series(deadline: Deadline, _: str) -> None:
            store("trends", [fetch_trend(outbound.http, term, market, deadline)])

        def regions(deadline: Deadline, _: str) -> None:
            store("regions", fetch_regions(outbound.http, term, market, deadline))

        call = CachedCall(digest("trend", place), fresh_for, doubt_nothing_for=EMPTY_TREND_DOUBTED_FOR)
        attempt = self.calls.run(call, series)
        if attempt and attempt.outcome == "done":
            self.calls.run(replace(call, key=digest("regions", place)), regions)
        return attempt

    def _fetch_comments(self, note_id: str, known: Collection[str], fresh_for: timedelta) -> Attempt | None:
        def fetch(deadline: Deadline, _: str) -> None:
            from xuanpin_pipelines.connectors.tikhub import fetch_comments

            comments = fetch_comments(self.ctx.outbound.http, note_id, known, deadline)
            if news := tuple(comment for comment in comments if comment.id not in known):
                delivery = Delivery(TIKHUB, f"comments:{note_id}", str(datetime.now(UTC)), searched=note_id)
                ingest(self.ctx, Reading(kind="notes", format="tikhub", records=news), delivery)

        return self.calls.run(CachedCall(digest("comments", note_id), fresh_for), fetch)

    def _tell(self, what: str, attempt: Attempt | None, stored_at: Iterable[datetime | None]) -> None:
        if attempt and attempt.cause:
            if at := max(filter(None, stored_at), default=None):
                self.calls.notices.append(remark("live.fell_back", what=what, at=at, cause=attempt.cause))
            else:
                self.calls.notices.append(remark("live.not_fetched", what=what, cause=attempt.cause))


def _best_liked(own: Sequence[LabelledNote]) -> list[LabelledNote]:
    """Each note's comments are a paid call, so only these have theirs fetched."""
    fetched = (note for note in own if note.kind == "note" and note.origin == TIKHUB)
    return sorted(fetched, key=lambda note: note.likes or 0)[-NOTES_WITH_COMMENTS:]


def _complete_until(series: Sourced[TrendSeries]) -> datetime:
    """A point is stamped with the start of its week or month, so a download is up to one step newer than it looks."""
    points = series.record.points
    return series.observed_at + (day_of(points[-1]) - day_of(points[-2]) if len(points) > 1 else timedelta())
