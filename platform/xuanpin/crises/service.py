"""Opening, correcting, closing and reading crises. Each change marks its product outdated."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple
from uuid import uuid4

from sqlalchemy import Connection

from xuanpin.crises import store as crises
from xuanpin.crises.events import repeats, understand
from xuanpin.infra.context import AppContext
from xuanpin.products import store as products
from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import Crisis, CrisisEvent, CrisisStatus
from xuanpin_contracts.errors import BadInput, NotFound, Stale
from xuanpin_risk.assessment.totals import is_worse, settled_by
from xuanpin_risk.detector.watch import HISTORY
from xuanpin_risk.intake.describing import describe


class Reported(NamedTuple):
    """`crisis` is the one that holds the event, which may be closed. An event that is `repeated` changed nothing."""

    crisis: Crisis
    understood: Remark
    repeated: bool = False


class CrisisPage(NamedTuple):
    items: list[Crisis]
    next: str | None


def report_crisis(ctx: AppContext, product_id: str, text: str | None = None, **fields: Any) -> Reported:
    """The word of a person or a monitor: a sentence, the event's fields, or both."""
    return record_event(ctx, product_id, understand(ctx.settings, text, **fields))


def record_event(ctx: AppContext, product_id: str, event: CrisisEvent, *, dry_run: bool = False) -> Reported:
    """Opens the product's crisis, or joins the open one. Late news of a closed one joins that, unless it is worse."""
    now, told = datetime.now(UTC), describe(event)
    with _product(ctx, product_id, dry_run) as connection:
        current, closed = (
            crises.find_open(connection, product_id),
            crises.closed_since(connection, product_id, now - HISTORY),
        )
        for crisis in (*filter(None, [current]), *reversed(closed)):
            if twin := repeats(event, crisis, now):
                code = "crisis.repeated_closed" if crisis.closed_at else "crisis.repeated"
                return Reported(crisis, remark(code, told=told, at=twin.at), repeated=True)
        event = event.but(at=event.at or now)
        late = next((each for each in closed if event.at and each.closed_at and event.at < each.closed_at), None)
        if late and not is_worse(event, settled_by(late), ctx.settings):
            crisis, told = late, remark("crisis.late", told=told)
        else:
            crisis = current or new_crisis(product_id, now)
        crisis = with_events(crisis, (*crisis.events, event))
        if not dry_run:
            store_events(connection, crisis, now)
    return Reported(crisis, told)


def correct_crisis(
    ctx: AppContext,
    crisis_id: str,
    event: CrisisEvent,
    *,
    number: int | None = None,
    revision: int | None = None,
    dry_run: bool = False,
) -> Reported:
    """Puts the event in the place, and at the time, of a reported one: by default the last."""
    with _product(ctx, get_crisis(ctx, crisis_id).product_id, dry_run) as connection:
        crisis = _as_seen(connection, crisis_id, revision)
        wrong = correctable(crisis, number)
        event = event.but(at=event.at or wrong.at)
        if event == wrong:
            return Reported(crisis, describe(event), repeated=True)
        kept = (each.but(replaced=True) if each is wrong else each for each in crisis.events)
        crisis = with_events(crisis, (*kept, event))
        if not dry_run:
            store_events(connection, crisis, datetime.now(UTC))
    return Reported(crisis, remark("crisis.corrected", before=describe(wrong), after=describe(event)))


def correctable(crisis: Crisis, number: int | None = None) -> CrisisEvent:
    """`number` counts the reported events from 1, replaced ones included."""
    if crisis.closed_at:
        raise Stale("crisis_error.closed")
    reported = enumerate((event for event in crisis.events if event.source == "reported"), 1)
    standing = [event for place, event in reported if not event.replaced and number in (None, place)]
    if not standing:
        raise BadInput("crisis_error.nothing_to_correct")
    return standing[-1]


def close_crisis(
    ctx: AppContext, crisis_id: str, status: Literal["resolved", "withdrawn"], revision: int | None = None
) -> Crisis:
    """It is over, or it never was. One that is already closed stays as it is."""
    with _product(ctx, get_crisis(ctx, crisis_id).product_id) as connection:
        crises.close(connection, _as_seen(connection, crisis_id, revision), status, datetime.now(UTC))
    return get_crisis(ctx, crisis_id)


def resolve(ctx: AppContext, product_id: str) -> Crisis:
    return close_crisis(ctx, crisis_of(ctx, product_id).id, "resolved")


def withdraw(ctx: AppContext, product_id: str) -> Crisis:
    return close_crisis(ctx, crisis_of(ctx, product_id).id, "withdrawn")


def new_crisis(product_id: str, now: datetime) -> Crisis:
    return Crisis(
        id=uuid4().hex[:16], product_id=product_id, status="pending", opened_at=now, started_at=now, events=()
    )


def with_events(crisis: Crisis, events: Iterable[CrisisEvent]) -> Crisis:
    """Its next revision."""
    crisis = crisis.model_copy(update={"events": tuple(events), "revision": crisis.revision + 1})
    began = min((event.began(crisis.opened_at) for event in crisis.standing), default=crisis.started_at)
    return crisis.model_copy(update={"started_at": began, "status": crisis.status if crisis.closed_at else "pending"})


def store_events(connection: Connection, crisis: Crisis, now: datetime) -> None:
    if crisis.revision == 1:
        crises.add(connection, crisis)
    crises.set_events(connection, crisis, now)


@contextmanager
def _product(ctx: AppContext, product_id: str, dry_run: bool = False) -> Iterator[Connection]:
    with ctx.database.read() if dry_run else ctx.database.write() as connection:
        products.get(connection, product_id, lock=not dry_run)
        yield connection


def _as_seen(connection: Connection, crisis_id: str, revision: int | None) -> Crisis:
    """Whoever acts on a `revision` that they saw must not pass over what has come in since."""
    crisis = crises.find(connection, crisis_id)
    assert crisis
    if revision not in (None, crisis.revision) and not crisis.closed_at:
        raise Stale("crisis_error.stale")
    return crisis


def open_crisis(ctx: AppContext, product_id: str) -> Crisis | None:
    with ctx.database.read() as connection:
        return crises.find_open(connection, product_id)


def pending_since(ctx: AppContext, product_id: str) -> datetime | None:
    with ctx.database.read() as connection:
        return crises.pending_since(connection, product_id)


def crisis_of(ctx: AppContext, product_id: str) -> Crisis:
    """The open one, which must exist."""
    with ctx.database.read() as connection:
        products.get(connection, product_id)
        if crisis := crises.find_open(connection, product_id):
            return crisis
    raise NotFound("error.no_open_crisis", product_id=product_id)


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
    with ctx.database.read() as connection:
        after = crises.find(connection, cursor) if cursor else None
        if cursor and not after:
            raise BadInput("error.bad_cursor")
        found = crises.page(connection, product_id=product_id, status=status, after=after, limit=limit + 1)
    return CrisisPage(found[:limit], found[limit - 1].id if len(found) > limit else None)


def open_crises(ctx: AppContext, limit: int) -> list[Crisis]:
    """Newest first."""
    with ctx.database.read() as connection:
        return crises.newest_open(connection, limit)
