"""Opening, closing and reading crises. Each change marks its product outdated."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from uuid import uuid4

from pydantic import ValidationError

from xuanpin.crises import store as crises
from xuanpin.infra.context import AppContext
from xuanpin.infra.digest import digest
from xuanpin.products import store as products
from xuanpin_contracts.base import Remark
from xuanpin_contracts.crisis import Crisis, CrisisEvent, CrisisStatus
from xuanpin_contracts.errors import BadInput, NotFound
from xuanpin_contracts.evidence import fold
from xuanpin_contracts.sentiment import HazardKind
from xuanpin_pipelines.sentiment.hazards import find_hazards
from xuanpin_risk.intake.describing import describe_events

MAX_PAGE = 200
_USUAL_WINDOW_HOURS = 24


class Reported(NamedTuple):
    crisis: Crisis
    understood: Remark


class CrisisPage(NamedTuple):
    items: list[Crisis]
    next: str | None


def report_crisis(
    ctx: AppContext,
    product_id: str,
    text: str | None = None,
    *,
    negative_notes: int | None = None,
    window_hours: float | None = None,
    influencers: int | None = None,
    hazards: Sequence[HazardKind] = (),
    negative_ratio: float | None = None,
    started_at: datetime | None = None,
) -> Reported:
    """The word of a person or a monitor. A field overrides what the sentence says, and the hazards of both count."""
    from xuanpin_risk.intake.sentences import (
        MAX_WINDOW_HOURS,  # Its numeral tables are slow to load.
        read_event,
    )

    given = {
        "negative_notes": negative_notes,
        "window_hours": window_hours,
        "influencers": influencers,
        "negative_ratio": negative_ratio,
        "started_at": started_at,
    }
    fields = {name: value for name, value in given.items() if value is not None}
    said = CrisisEvent()
    if text or not (hazards or fields.keys() - {"window_hours", "started_at"}):
        said = read_event(text or "", lambda words: find_hazards(words, ctx.settings), ctx.settings)
    if negative_notes is not None:
        fields["further"] = False  # The field is always a total.
    try:
        event = CrisisEvent(**dict(said) | fields | {"hazards": tuple(dict.fromkeys([*said.hazards, *hazards]))})
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput(f"crisis_field.{fault['loc'][0]}", given=str(fault["input"])) from error
    hours_ago = (datetime.now(UTC) - event.started_at) / timedelta(hours=1) if event.started_at else 0
    if hours_ago < -1 or max(hours_ago, event.window_hours or 0) > MAX_WINDOW_HOURS:
        raise BadInput("error.crisis_start")
    return Reported(record_event(ctx, product_id, event), next(describe_events([event])))


def record_event(ctx: AppContext, product_id: str, event: CrisisEvent) -> Crisis:
    """Opens the product's crisis, or joins the open one. The same event twice counts once."""
    now = datetime.now(UTC)
    started_at = event.started_at or now - timedelta(hours=event.window_hours or _USUAL_WINDOW_HOURS)
    with ctx.database.write() as connection:
        products.get(connection, product_id, lock=True)
        crisis = crises.find_open(connection, product_id)
        if crisis is None:
            crisis = Crisis(
                id=uuid4().hex[:16],
                product_id=product_id,
                status="pending",
                opened_at=now,
                started_at=started_at,
                events=(),
            )
            crises.add(connection, crisis)
        times_heard = [*map(_identity, crisis.events)].count(_identity(event))
        if times_heard and not _restores_ratio(crisis, event):
            return crisis
        crises.add_event(connection, crisis, event, digest(_identity(event), str(times_heard)), now)
    return crisis.model_copy(update={"status": "pending", "events": (*crisis.events, event)})


def calm(ctx: AppContext, product_id: str) -> None:
    """Closes a crisis that may close by itself: one that nobody reported and that did not stop sales."""
    with ctx.database.write() as connection:
        products.get(connection, product_id, lock=True)
        crisis = crises.find_open(connection, product_id)
        if crisis and not _needs_the_seller(crisis):
            crises.close(connection, crisis, "calmed", datetime.now(UTC))


def resolve(ctx: AppContext, product_id: str) -> Crisis:
    """The seller closes the product's open crisis."""
    with ctx.database.read() as connection:
        products.get(connection, product_id)
        crisis = crises.find_open(connection, product_id)
    if crisis is None:
        raise NotFound("error.no_open_crisis", product_id=product_id)
    return resolve_crisis(ctx, crisis.id)


def resolve_crisis(ctx: AppContext, crisis_id: str) -> Crisis:
    """The same by the crisis's id. One that is already closed stays as it is."""
    crisis = get_crisis(ctx, crisis_id)
    with ctx.database.write() as connection:
        products.get(connection, crisis.product_id, lock=True)
        crises.close(connection, crisis, "resolved", datetime.now(UTC))
    return get_crisis(ctx, crisis_id)


def open_crisis(ctx: AppContext, product_id: str) -> Crisis | None:
    with ctx.database.read() as connection:
        return crises.find_open(connection, product_id)


def pending_since(ctx: AppContext, product_id: str) -> datetime | None:
    with ctx.database.read() as connection:
        return crises.pending_since(connection, product_id)


def last_closed(ctx: AppContext, product_id: str) -> Crisis | None:
    with ctx.database.read() as connection:
        return crises.last_closed(connection, product_id)


def get_crisis(ctx: AppContext, crisis_id: str) -> Crisis:
    with ctx.database.read() as connection:
        if crisis := crises.find(connection, crisis_id):
            return crisis
    raise NotFound("error.no_crisis", crisis_id=crisis_id)


def list_crises(
    ctx: AppContext,
    *,
    product_id: str | None = None,
    status: CrisisStatus | None = None,
    cursor: str | None = None,
    limit: int = 50,
) -> CrisisPage:
    """Newest first. A page's `next` is the cursor of the page after it."""
    if not 1 <= limit <= MAX_PAGE:
        raise BadInput("error.page_limit", limit=MAX_PAGE)
    with ctx.database.read() as connection:
        after = crises.find(connection, cursor) if cursor else None
        if cursor and not after:
            raise BadInput("error.bad_cursor")
        found = crises.page(connection, product_id=product_id, status=status, after=after, limit=limit + 1)
    return CrisisPage(found[:limit], found[limit - 1].id if len(found) > limit else None)


def _identity(event: CrisisEvent) -> str:
    return event.model_copy(
        update={"text": fold(event.text or ""), "hazards": tuple(sorted(event.hazards))}
    ).model_dump_json()


def _restores_ratio(crisis: Crisis, event: CrisisEvent) -> bool:
    """A seller who gave 20%, then 30%, then 20% again has corrected the figure, and is not repeating it."""
    given = [earlier.negative_ratio for earlier in crisis.events if earlier.negative_ratio is not None]
    return event.negative_ratio is not None and event.negative_ratio != given[-1]


def _needs_the_seller(crisis: Crisis) -> bool:
    reported = any(event.source == "reported" for event in crisis.events)
    may_yet_stop = crisis.status == "pending" and any(event.hazards for event in crisis.events)
    return reported or crisis.stops_sales or may_yet_stop


def open_crises(ctx: AppContext) -> list[Crisis]:
    """Newest first."""
    pending, reported = (list_crises(ctx, status=status, limit=MAX_PAGE).items for status in ("pending", "open"))
    by_id = {crisis.id: crisis for crisis in pending + reported}
    return sorted(by_id.values(), key=lambda crisis: crisis.opened_at, reverse=True)
