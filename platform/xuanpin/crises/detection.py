"""Runs the detector on stored notes. What it found follows from the notes stored now, and from nothing else."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from xuanpin.crises import store as crises
from xuanpin.crises.lapsing import reconsider_closed
from xuanpin.crises.service import new_crisis, open_crisis, store_events, with_events
from xuanpin.evidence.store import notes
from xuanpin.infra.batches import batches
from xuanpin.infra.context import AppContext
from xuanpin.products import store as products
from xuanpin_contracts.crisis import Crisis
from xuanpin_contracts.detection import Hour
from xuanpin_risk.detector.episodes import by_hour
from xuanpin_risk.detector.traffic import Traffic, from_notes
from xuanpin_risk.detector.watch import FEWEST_RECENT_NOTES, HISTORY, Watch, recent_since

PUSHED = "REST"
"""The origin of notes that were pushed with no word of the time that they cover."""
_CHART_MARGIN = timedelta(days=2)
_LONGEST_CHART = timedelta(days=30)


def detect(ctx: AppContext, product_ids: Iterable[str], now: datetime | None = None) -> None:
    """Opens, feeds, calms or withdraws each product's crisis."""
    now = now or datetime.now(UTC)
    ids = sorted(set(product_ids))
    since = recent_since(now, ctx.settings)
    for some in batches(ids):
        reconsider_closed(ctx, some)
    with ctx.database.read() as connection:
        worth_a_look = products.in_crisis(connection).intersection(ids)
        for some in batches(ids):
            worth_a_look |= notes.complained_of(
                connection, some, since, notes=FEWEST_RECENT_NOTES, with_hazards=ctx.settings.stop_sale_authors
            )
    for product_id in sorted(worth_a_look):
        _look(ctx, product_id, now)


def detect_calm(ctx: AppContext) -> None:
    """Notices what only the passing of time brings."""
    with ctx.database.read() as connection:
        in_crisis = products.in_crisis(connection)
    detect(ctx, in_crisis)


def timeline(ctx: AppContext, crisis: Crisis, now: datetime | None = None) -> list[Hour]:
    """Negative notes by hour, from two days before a crisis to two days after it. At most its last 30 days."""
    now = now or datetime.now(UTC)
    until = min(now, (crisis.closed_at or now) + _CHART_MARGIN)
    traffic = _traffic(ctx, crisis.product_id, _history_start(crisis, until), until)
    return by_hour(traffic, max(crisis.started_at - _CHART_MARGIN, until - _LONGEST_CHART), until)


def _look(ctx: AppContext, product_id: str, now: datetime) -> None:
    before = open_crisis(ctx, product_id)
    since = _history_start(before, now)
    with ctx.database.read() as connection:
        closed = crises.closed_since(connection, product_id, since)
    watch = Watch(_traffic(ctx, product_id, since), closed, before.opened_at if before else now, ctx.settings)
    held = [event for event in before.events if event.source == "detected"] if before else []
    # One that was reported, or that may stop sales, is for the seller to close.
    calmed = before and len(held) == len(before.standing) and not any(e.hazards for e in held) and watch.is_calm(now)
    if set(held) == set(watch.found) and not calmed:
        return
    with ctx.database.write() as connection:
        products.get(connection, product_id, lock=True)
        crisis = crises.find_open(connection, product_id)
        if (crisis and crisis.revision, crisis and crisis.id) != (before and before.revision, before and before.id):
            return  # Whoever changed it meanwhile left the product outdated, so it is looked at again.
        if crisis and set(held) == set(watch.found):
            crises.close(connection, crisis, "calmed", now)
            return
        crisis = crisis or new_crisis(product_id, now)
        crisis = with_events(crisis, (*(event for event in crisis.events if event not in held), *watch.found))
        store_events(connection, crisis, now)
        if not crisis.standing:
            crises.close(connection, crisis, "withdrawn", now)
    if calmed:
        _look(ctx, product_id, now)


def _history_start(crisis: Crisis | None, now: datetime) -> datetime:
    """While a crisis lasts, the view stays that which opened it: the time before is what normal means."""
    return (min(crisis.opened_at, now) if crisis else now) - HISTORY


def _traffic(ctx: AppContext, product_id: str, since: datetime, until: datetime | None = None) -> Traffic:
    with ctx.database.read() as connection:
        own = notes.of_product(connection, product_id, since=since, until=until)
        spans = notes.covered(connection, product_id, since)
    # Pushed notes are one file that grows, so they too cover the time from their first to their last.
    if pushed := [note.published_at for note in own if note.origin == PUSHED and note.published_at]:
        spans = [*spans, (min(pushed), max(pushed))]
    return from_notes(own, [(max(start, since), end) for start, end in spans])
