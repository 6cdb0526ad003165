"""Searching Xiaohongshu, newest first: on a timer for the watched products, and once a day for a report."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import timedelta

from pydantic import TypeAdapter

from xuanpin.evidence.ingest import Delivery, ingest
from xuanpin.infra.attempts import Attempt
from xuanpin.infra.call_cache import CachedCall, CallCache
from xuanpin.infra.context import AppContext
from xuanpin.infra.digest import digest
from xuanpin.infra.outbound import TIKHUB
from xuanpin.products import store as products
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.errors import OutOfTime, SourceFailed
from xuanpin_contracts.evidence import Note, Reading, fold
from xuanpin_contracts.live import NothingFound
from xuanpin_pipelines.sentiment.labelling import label_notes

_LIKES_BY_ID = TypeAdapter(dict[str, int | None])


def due_polls(ctx: AppContext) -> list[str]:
    """The watched products that are due. Polls keep to half of the day's calls, or they would stop before midnight."""
    if not _can_poll(ctx):
        return []
    with ctx.database.read() as connection:
        watched = [products.get(connection, one) for one in products.active_ids(connection, only_watched=True)]
    calls, interval = CallCache(ctx), _interval(ctx)
    if not ctx.settings.poll_minutes:
        keywords = {fold(keyword) for product in watched for keyword in product.keywords}
        interval = max(interval, timedelta(days=2 * len(keywords) / max(ctx.settings.paid_calls_per_day, 1)))
    return [
        product.sheet.product_id
        for product in watched
        if any(calls.is_due(_search_call(keyword, interval)) for keyword in product.keywords)
    ]


def poll(ctx: AppContext, product_id: str) -> None:
    """Stores what is new. A failure is recorded, and covers no time."""
    if not _can_poll(ctx):
        return
    with ctx.database.read() as connection:
        keywords = products.get(connection, product_id).keywords
    calls = CallCache(ctx, Deadline(ctx.settings.run_seconds))
    for keyword in keywords:
        search(ctx, calls, keyword, _interval(ctx))


def _interval(ctx: AppContext) -> timedelta:
    return timedelta(minutes=ctx.settings.poll_minutes or 60)


def search(ctx: AppContext, calls: CallCache, keyword: str, fresh_for: timedelta) -> Attempt | None:
    """Results belong to nobody in particular: as in a file, a note is a product's own if it holds its keyword."""

    def fetch(deadline: Deadline, kept: str) -> str:
        from xuanpin_pipelines.connectors.tikhub import search_notes

        known = _LIKES_BY_ID.validate_json(kept or "{}")
        found = search_notes(ctx.outbound.http, keyword, known, deadline)
        if not found.notes:
            raise NothingFound("source.no_notes", keyword=keyword)
        new = _with_details(ctx, [note for note in found.notes if note.id not in known], found.cut, keyword, deadline)
        news = (*new, *(note for note in found.notes if known.get(note.id, note.likes) != note.likes))
        covers = (found.start, found.end) if found.start else None
        delivery = Delivery(TIKHUB, f"search:{fold(keyword)}", str(found.end), covers=covers, searched=keyword)
        ingest(ctx, Reading(kind="notes", format="tikhub", records=news), delivery)
        return _LIKES_BY_ID.dump_json({note.id: note.likes for note in found.notes}).decode()

    return calls.run(_search_call(keyword, fresh_for), fetch)


def _with_details(
    ctx: AppContext, new: Sequence[Note], cut: Mapping[str, str], keyword: str, deadline: Deadline
) -> list[Note]:
    """Whole texts, and the followers of those who complain. Each is a paid call, so the worrying notes go first."""
    from xuanpin_pipelines.connectors import tikhub

    def worries(note: Note) -> bool:
        (read,) = label_notes([note], ctx.settings)
        return read.label == "negative" or bool(read.hazards)

    http, calls_left = ctx.outbound.http, ctx.settings.poll_details
    notes, followers = {note.id: note for note in new}, dict[str, int]()
    with suppress(SourceFailed, OutOfTime):  # The search itself has worked, and stands without them.
        for card in sorted(new, key=lambda note: (worries(note), note.likes or 0), reverse=True):
            if calls_left and card.id in cut:
                calls_left -= 1
                notes[card.id] = card.model_copy(update={"text": tikhub.whole_text(http, card, cut[card.id], deadline)})
            note = notes[card.id]
            unknown = note.followers is None and note.author not in followers
            if calls_left and note.author and unknown and fold(keyword) in fold(note.text) and worries(note):
                calls_left -= 1
                followers[note.author] = tikhub.followers(http, note.author, deadline)
    return [n.model_copy(update={"followers": followers.get(n.author or "", n.followers)}) for n in notes.values()]


def _search_call(keyword: str, fresh_for: timedelta) -> CachedCall:
    return CachedCall(digest("notes", fold(keyword)), fresh_for, retry_after=min(fresh_for, CachedCall.retry_after))


def _can_poll(ctx: AppContext) -> bool:
    return bool(ctx.settings.tikhub_api_key) and not ctx.settings.offline
