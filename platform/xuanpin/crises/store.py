"""Crises and the events that make them up. Lock the product before changing its crisis."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, Executable, Row, bindparam, delete, insert, literal, select, tuple_, update

from xuanpin.crises.tables import crises, crisis_events
from xuanpin.infra.columns import Instant
from xuanpin.products import store as products
from xuanpin_contracts.crisis import Adjustment, Crisis, CrisisEvent, CrisisStatus
from xuanpin_contracts.handoff import autogen_to_crew, receive
from xuanpin_contracts.money import Money

_IS_OPEN = crises.c.closed_at.is_(None)
_HAS_LAPSED = crises.c.ended_as.is_not(None)
_ENDED = select(crises).where(
    crises.c.product_id.in_(bindparam("ids")), ~_IS_OPEN, (crises.c.status != "withdrawn") | _HAS_LAPSED
)
_BY_ID = select(crises).where(crises.c.id == bindparam("id"))
_OPEN = select(crises).where(crises.c.product_id == bindparam("id"), _IS_OPEN).order_by(crises.c.opened_at.desc())
_EVENTS = select(crisis_events).where(crisis_events.c.crisis_id == bindparam("id")).order_by(crisis_events.c.id)


def find(connection: Connection, crisis_id: str) -> Crisis | None:
    return next(iter(_all(connection, _BY_ID, id=crisis_id)), None)


def find_open(connection: Connection, product_id: str) -> Crisis | None:
    return next(iter(_all(connection, _OPEN, id=product_id)), None)


def closed_since(connection: Connection, product_id: str, since: datetime) -> list[Crisis]:
    """In the order in which they closed. One that has lapsed is as if it had never been."""
    query = select(crises).where(crises.c.product_id == product_id, crises.c.closed_at >= since, ~_HAS_LAPSED)
    return _all(connection, query.order_by(crises.c.closed_at))


def ended(connection: Connection, product_ids: Sequence[str]) -> list[Crisis]:
    """Those that calmed or were resolved, even if they have lapsed since."""
    return _all(connection, _ENDED, ids=product_ids)


def newest_open(connection: Connection, limit: int) -> list[Crisis]:
    return _all(connection, select(crises).where(_IS_OPEN).order_by(crises.c.opened_at.desc()).limit(limit))


def page(
    connection: Connection, *, product_id: str | None, status: CrisisStatus | None, after: Crisis | None, limit: int
) -> list[Crisis]:
    """Newest first."""
    query = select(crises).order_by(crises.c.opened_at.desc(), crises.c.id.desc()).limit(limit)
    if product_id is not None:
        query = query.where(crises.c.product_id == product_id)
    if status:
        query = query.where(crises.c.status == status)
    if after:
        position = tuple_(literal(after.opened_at, Instant), literal(after.id))
        query = query.where(tuple_(crises.c.opened_at, crises.c.id) < position)
    return _all(connection, query)


def add(connection: Connection, crisis: Crisis) -> None:
    connection.execute(
        insert(crises), crisis.model_dump(include={"id", "product_id", "status", "opened_at", "started_at"})
    )
    products.set_flags(connection, crisis.product_id, in_crisis=True)


def set_events(connection: Connection, crisis: Crisis, now: datetime) -> None:
    """Stores the events that the crisis now has. Earlier ones keep their place and their time of hearing."""
    new = list(crisis.events)
    for row in _event_rows(connection, crisis.id):
        event, this = _event(row), crisis_events.c.id == row.id
        if event in new:
            new.remove(event)
        elif (replaced := event.but(replaced=True)) in new:
            new.remove(replaced)
            connection.execute(update(crisis_events).where(this).values(body=replaced.model_dump_json()))
        else:
            connection.execute(delete(crisis_events).where(this))
    for event in new:
        values = {"crisis_id": crisis.id, "key": uuid4().hex, "heard_at": now, "body": event.model_dump_json()}
        connection.execute(insert(crisis_events), values)
    changed = {"status": crisis.status, "started_at": crisis.started_at, "event_count": crisis.revision}
    connection.execute(update(crises).where(crises.c.id == crisis.id).values(changed))
    if not crisis.closed_at:
        products.mark_outdated(connection, [crisis.product_id])


def record_adjustment(connection: Connection, crisis: Crisis, adjustment: Adjustment) -> None:
    """Call it with the report that holds the adjustment. The crisis stays pending if another event has joined."""
    this = update(crises).where(crises.c.id == crisis.id, _IS_OPEN)
    connection.execute(this.values(adjustment=autogen_to_crew(adjustment), baseline_ratio=adjustment.baseline_ratio))
    if adjustment.transcript:
        connection.execute(this.values(negotiated_count=crisis.revision))
        connection.execute(this.where(crises.c.event_count == crisis.revision).values(status="open"))


def close(connection: Connection, crisis: Crisis, status: CrisisStatus, at: datetime) -> None:
    closing = update(crises).where(crises.c.id == crisis.id, _IS_OPEN).values(status=status, closed_at=at)
    if connection.execute(closing).rowcount:
        products.set_flags(connection, crisis.product_id, in_crisis=False)
        products.mark_outdated(connection, [crisis.product_id])


def set_lapsed(connection: Connection, crisis_id: str, lapsed: bool) -> None:
    this = update(crises).where(crises.c.id == crisis_id, ~_HAS_LAPSED if lapsed else _HAS_LAPSED)
    status, ended_as = ("withdrawn", crises.c.status) if lapsed else (crises.c.ended_as, None)
    connection.execute(this.values(status=status, ended_as=ended_as))


def _all(connection: Connection, query: Executable, **given: object) -> list[Crisis]:
    return [_crisis(connection, row) for row in connection.execute(query, given).all()]


def _event_rows(connection: Connection, crisis_id: str) -> Sequence[Row[Any]]:
    return connection.execute(_EVENTS, {"id": crisis_id}).all()


def _event(row: Row[Any]) -> CrisisEvent:
    """Format 1 kept an event's time only in its row."""
    event = CrisisEvent.model_validate_json(row.body)
    return event if event.at else event.but(at=row.heard_at)


def _crisis(connection: Connection, row: Row[Any]) -> Crisis:
    """The events are read after the row, so they are never older than its revision."""
    adjustment = receive(row.adjustment, Adjustment) if row.adjustment else None
    return Crisis(
        id=row.id,
        product_id=row.product_id,
        status=row.status,
        opened_at=row.opened_at,
        started_at=row.started_at,
        closed_at=row.closed_at,
        baseline_ratio=row.baseline_ratio,
        revision=row.event_count,
        events=tuple(map(_event, _event_rows(connection, row.id))),
        adjustment=adjustment,
        cost=_cost(row, adjustment.daily_cost if adjustment else None),
    )


def _cost(row: Row[Any], a_day: Money | None) -> Money | None:
    if a_day is None or row.status not in ("calmed", "resolved"):
        return None
    days = Decimal((row.closed_at - row.opened_at) / timedelta(days=1))
    return Money(amount=round(a_day.amount * days, 2), currency=a_day.currency)


def pending_since(connection: Connection, product_id: str) -> datetime | None:
    """When the oldest event that the product's report does not know of was heard."""
    pending = select(crises).where(crises.c.product_id == product_id, crises.c.status == "pending")
    crisis = connection.execute(pending).first()
    if crisis is None:
        return None
    unknown = _event_rows(connection, crisis.id)[-max(1, crisis.event_count - crisis.negotiated_count) :]
    return unknown[0].heard_at if unknown else None


def events_since(connection: Connection, product_id: str, since: datetime) -> list[tuple[str, CrisisEvent]]:
    """What has been heard of the product since then, each with its crisis's id."""
    query = (
        select(crisis_events)
        .join_from(crises, crisis_events)
        .where(crises.c.product_id == product_id, crisis_events.c.heard_at >= since)
    )
    return [(row.crisis_id, _event(row)) for row in connection.execute(query.order_by(crisis_events.c.id))]
