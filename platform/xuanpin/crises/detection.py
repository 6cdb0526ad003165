"""Runs the detector on stored notes. It keeps no state of its own, so restarts and late notes change nothing."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from xuanpin.crises import store as crises
from xuanpin.crises.service import calm, last_closed, open_crisis, record_event
from xuanpin.evidence.store import notes
from xuanpin.infra.context import AppContext
from xuanpin.products import store as products
from xuanpin_contracts.crisis import Crisis
from xuanpin_contracts.detection import Hour
from xuanpin_risk.detector.episodes import FEWEST_RECENT_NOTES, HISTORY, RECENT, LiveDetector, by_hour
from xuanpin_risk.detector.traffic import Traffic, from_notes

_PRODUCTS_A_QUERY = 2000
_LONGEST_CRISIS = timedelta(days=300)
_CHART_MARGIN = timedelta(days=2)
_LONGEST_CHART = timedelta(days=30)


def detect(ctx: AppContext, product_ids: Iterable[str], now: datetime | None = None) -> None:
    """Opens, feeds or calms each product's crisis."""
    now = now or datetime.now(UTC)
    ids = sorted(set(product_ids))
    since = now - max(RECENT, timedelta(days=ctx.settings.crisis_note_days))
    with ctx.database.read() as connection:
        worth_a_look = products.in_crisis(connection).intersection(ids)
        for start in range(0, len(ids), _PRODUCTS_A_QUERY):
            some = ids[start : start + _PRODUCTS_A_QUERY]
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
    crisis = open_crisis(ctx, product_id)
    since = _history_start(crisis, now)
    with ctx.database.read() as connection:
        heard = crises.events_heard(connection, product_id, since)
    seen = LiveDetector(_traffic(ctx, product_id, since), heard, now, ctx.settings)
    if event := seen.news(in_crisis=crisis is not None):
        record_event(ctx, product_id, event)
    closed, current = last_closed(ctx, product_id), open_crisis(ctx, product_id)
    in_hand = [kind for earlier in current.events for kind in earlier.hazards] if current else None
    if hazard := seen.new_hazard(since=closed.closed_at if closed else None, in_hand=in_hand):
        record_event(ctx, product_id, hazard)
    if crisis and not (event or hazard) and seen.is_calm():
        calm(ctx, product_id)


def _history_start(crisis: Crisis | None, now: datetime) -> datetime:
    """While a crisis lasts, the time before it stays in view: that is what normal means."""
    return max(min(crisis.started_at, now) if crisis else now, now - _LONGEST_CRISIS) - HISTORY


def _traffic(ctx: AppContext, product_id: str, since: datetime, until: datetime | None = None) -> Traffic:
    with ctx.database.read() as connection:
        own = notes.of_product(connection, product_id, since=since, until=until)
        spans = notes.covered(connection, product_id, since)
    return from_notes(own, [(max(start, since), end) for start, end in spans])
