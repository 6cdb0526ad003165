"""Searching Xiaohongshu, newest first: on a timer for the watched products, and once a day for a report."""

from datetime import timedelta

from pydantic import TypeAdapter

from xuanpin.digest import digest
from xuanpin.outside import TIKHUB
from xuanpin.services.errands import Errand, Errands
from xuanpin.services.ingest import Delivery, ingest
from xuanpin.shop import Shop
from xuanpin.store import products
from xuanpin.store.attempts import Attempt
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.evidence import Reading, fold
from xuanpin_contracts.live import NothingFound

_LIKES_BY_ID = TypeAdapter(dict[str, int | None])


def due_polls(shop: Shop) -> list[str]:
    """The watched products with a keyword that has not been searched for `poll_minutes`."""
    if not _can_poll(shop):
        return []
    with shop.database.read() as connection:
        watched = [products.get(connection, one) for one in products.active_ids(connection, only_watched=True)]
    errands, interval = Errands(shop), timedelta(minutes=shop.settings.poll_minutes)
    return [
        product.sheet.product_id
        for product in watched
        if any(errands.is_due(_errand(keyword, interval)) for keyword in product.keywords)
    ]


def poll(shop: Shop, product_id: str) -> None:
    """Stores what is new, and lets the detector hear it. A failure is recorded, and covers no time."""
    if not _can_poll(shop):
        return
    with shop.database.read() as connection:
        keywords = products.get(connection, product_id).keywords
    errands = Errands(shop, Deadline(shop.settings.run_seconds))
    for keyword in keywords:
        search(shop, errands, keyword, timedelta(minutes=shop.settings.poll_minutes))


def search(shop: Shop, errands: Errands, keyword: str, fresh_for: timedelta) -> Attempt | None:
    """Results belong to nobody in particular: as in a file, a note is a product's own if it holds its keyword."""

    def fetch(deadline: Deadline, kept: str) -> str:
        from xuanpin_pipelines.sources.live.tikhub import search_notes

        known = _LIKES_BY_ID.validate_json(kept or "{}")
        with shop.outside.calling(TIKHUB):
            found = search_notes(shop.outside.http, keyword, known, deadline)
        if not found.notes:
            raise NothingFound("source.no_notes", keyword=keyword)
        news = tuple(note for note in found.notes if note.id not in known or known[note.id] != note.likes)
        covers = (found.start, found.end) if found.start else None
        delivery = Delivery(TIKHUB, f"search:{fold(keyword)}", str(found.end), covers=covers, searched=keyword)
        ingest(shop, Reading(kind="notes", format="tikhub", records=news), delivery)
        return _LIKES_BY_ID.dump_json({note.id: note.likes for note in found.notes}).decode()

    return errands.run(_errand(keyword, fresh_for), fetch)


def _errand(keyword: str, fresh_for: timedelta) -> Errand:
    return Errand(digest("notes", fold(keyword)), fresh_for, retry_after=min(fresh_for, Errand.retry_after))


def _can_poll(shop: Shop) -> bool:
    return bool(shop.settings.tikhub_api_key) and not shop.settings.offline
