"""Evidence that is fetched where the stored is stale. All of it goes through `ingest`, and is then read back."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from xuanpin.digest import digest
from xuanpin.outside import AMAZON, KEEPA, SERPAPI, TIKHUB
from xuanpin.services.errands import Errand, Errands, PutOff
from xuanpin.services.evidence import StoredEvidence
from xuanpin.services.ingest import Delivery, Owner, ingest
from xuanpin.services.polling import search
from xuanpin.store import products
from xuanpin.store.attempts import Attempt
from xuanpin.store.products import Product
from xuanpin_contracts.base import Market, remark
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.evidence import EvidenceKind, Listing, Reading, Record, Scope, Sourced, TrendSeries, fold
from xuanpin_contracts.sentiment import LabelledNote
from xuanpin_pipelines.sources.keepa_json import SITE_OF_DOMAIN
from xuanpin_pipelines.trends.judge import day_of

DEFAULT_SITE = "amazon.com"
NOTES_WITH_COMMENTS = 2


@dataclass(frozen=True)
class FetchedEvidence(StoredEvidence):
    errands: Errands = field(kw_only=True)

    def listings(self) -> Sequence[Sourced[Listing]]:
        stored, sheet, settings = super().listings(), self._product().sheet, self.shop.settings
        newest = stored[-1] if stored else None
        site = sheet.site or (newest and newest.record.site) or DEFAULT_SITE
        source = KEEPA if settings.keepa_api_key and site in SITE_OF_DOMAIN.values() else AMAZON
        fresh_for = timedelta(hours=settings.listing_fresh_hours)
        # A page says less than an export does, so it never takes over from one.
        has_better = source == AMAZON and any(item.origin != AMAZON for item in stored)
        fresh_until = newest.observed_at + fresh_for if newest else None
        if not (asin := sheet.asin) or has_better or self.errands.is_fresh(fresh_until):
            return stored

        def fetch(deadline: Deadline, _: str) -> None:
            listing = self._fetch_listing(source, asin, site, deadline)
            if all(item.record != listing for item in stored):
                owner = Owner(product=self.product_id)
                delivery = Delivery(source, f"listing:{site}:{asin}", str(datetime.now(UTC)), owner)
                ingest(self.shop, Reading(kind="listings", format=source.lower(), records=(listing,)), delivery)

        attempt = self.errands.run(Errand(digest("listing", self.product_id, site, asin), fresh_for), fetch)
        self._tell("listing", attempt, (item.observed_at for item in stored))
        return super().listings()

    def trends(self) -> Sequence[Sourced[TrendSeries]]:
        stored, settings = super().trends(), self.shop.settings
        if not settings.serpapi_api_key:
            return stored
        product, fresh_for = self._product(), timedelta(hours=settings.trends_fresh_hours)
        for market in settings.markets:
            there = [item for item in stored if item.record.country == market]
            term = product.sheet.trend_terms.get(market)
            if not term and all(item.scope == "group" for item in there):
                term = product.model_words.trend_terms.get(market)
            imported = (_complete_until(item) + fresh_for for item in there if item.origin != SERPAPI)
            if term and not self.errands.is_fresh(max(imported, default=None)):
                attempt = self._fetch_trend(term, market, fresh_for)
                self._tell("trend", attempt, (item.observed_at for item in there))
        return super().trends()

    def notes(self, scope: Scope) -> Sequence[LabelledNote]:
        """The words for its kind are searched only when the stage asks, which it does if it has no notes of its own."""
        stored, settings = super().notes(scope), self.shop.settings
        if not settings.tikhub_api_key:
            return stored
        product, fresh_for = self._product(), timedelta(hours=settings.notes_fresh_hours)
        imported = (note.published_at + fresh_for for note in stored if note.published_at and note.origin != TIKHUB)
        if self.errands.is_fresh(max(imported, default=None)):
            return stored
        # A folder's name is a group too, but it may be no more than "exports".
        kind = product.sheet.group or product.model_words.kind
        for words in product.keywords if scope == "product" else filter(None, [kind]):
            self._tell("notes", search(self.shop, self.errands, words, fresh_for), (n.published_at for n in stored))
        found = super().notes(scope)
        for note in _best_liked(found) if scope == "product" else ():
            known = {comment.id: comment.published_at for comment in found if comment.note_id == note.id}
            self._tell("comments", self._fetch_comments(note.id, known, fresh_for), known.values())
        return super().notes(scope)

    def _product(self) -> Product:
        """Read each time, since an earlier stage may have stored its search words."""
        with self.shop.database.read() as connection:
            return products.get(connection, self.product_id)

    def _fetch_listing(self, source: str, asin: str, site: str, deadline: Deadline) -> Listing:
        from xuanpin_pipelines.sources.live import amazon, keepa

        outside = self.shop.outside
        if source == AMAZON and not outside.may_fetch_a_page():
            raise PutOff("source.page_queue")
        fetch_listing = keepa.fetch_listing if source == KEEPA else amazon.fetch_listing
        with outside.calling(source):
            return fetch_listing(outside.http, asin, site, deadline)

    def _fetch_trend(self, term: str, market: Market, fresh_for: timedelta) -> Attempt | None:
        from xuanpin_pipelines.sources.live.serpapi import fetch_regions, fetch_trend

        outside, place = self.shop.outside, f"{market}:{fold(term)}"

        def store(kind: EvidenceKind, records: Sequence[Record]) -> None:
            delivery = Delivery(SERPAPI, f"{kind}:{place}", str(datetime.now(UTC)), supersedes=True)
            ingest(self.shop, Reading(kind=kind, format="serpapi", records=tuple(records)), delivery)

        def series(deadline: Deadline, _: str) -> None:
            with outside.calling(SERPAPI):
                store("trends", [fetch_trend(outside.http, term, market, deadline)])

        def regions(deadline: Deadline, _: str) -> None:
            with outside.calling(SERPAPI):
                store("regions", fetch_regions(outside.http, term, market, deadline))

        attempt = self.errands.run(Errand(digest("trend", place), fresh_for), series)
        if attempt and attempt.outcome == "done":
            self.errands.run(Errand(digest("regions", place), fresh_for), regions)
        return attempt

    def _fetch_comments(self, note_id: str, known: Collection[str], fresh_for: timedelta) -> Attempt | None:
        def fetch(deadline: Deadline, _: str) -> None:
            from xuanpin_pipelines.sources.live.tikhub import fetch_comments

            with self.shop.outside.calling(TIKHUB):
                comments = fetch_comments(self.shop.outside.http, note_id, known, deadline)
            if news := tuple(comment for comment in comments if comment.id not in known):
                delivery = Delivery(TIKHUB, f"comments:{note_id}", str(datetime.now(UTC)), searched=note_id)
                ingest(self.shop, Reading(kind="notes", format="tikhub", records=news), delivery)

        return self.errands.run(Errand(digest("comments", note_id), fresh_for), fetch)

    def _tell(self, what: str, attempt: Attempt | None, stored_at: Iterable[datetime | None]) -> None:
        if attempt and attempt.cause:
            if at := max(filter(None, stored_at), default=None):
                self.errands.notices.append(remark("live.fell_back", what=what, at=at, cause=attempt.cause))
            else:
                self.errands.notices.append(remark("live.not_fetched", what=what, cause=attempt.cause))


def _best_liked(own: Sequence[LabelledNote]) -> list[LabelledNote]:
    """Each note's comments are a paid call, so only these have theirs fetched."""
    fetched = (note for note in own if note.kind == "note" and note.origin == TIKHUB)
    return sorted(fetched, key=lambda note: note.likes or 0)[-NOTES_WITH_COMMENTS:]


def _complete_until(series: Sourced[TrendSeries]) -> datetime:
    """A point is stamped with the start of its week or month, so a download is up to one step newer than it looks."""
    points = series.record.points
    return series.observed_at + (day_of(points[-1]) - day_of(points[-2]) if len(points) > 1 else timedelta())
