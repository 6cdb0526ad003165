"""Crises and the events that make them up. Lock the product before changing its crisis."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Connection, Row, insert, literal, select, tuple_, update

from xuanpin.crises.tables import crises, crisis_events
from xuanpin.infra.columns import Instant
from xuanpin.products import store as products
from xuanpin_contracts.crisis import Adjustment, Crisis, CrisisEvent, CrisisStatus
from xuanpin_contracts.handoff import autogen_to_crew, receive

_IS_OPEN = crises.c.closed_at.is_(None)


def find(connection: Connection, crisis_id: str) -> Crisis | None:
    return _first(connection, crises.c.id == crisis_id)


def find_open(connection: Connection, product_id: str) -> Crisis | None:
    return _first(connection, crises.c.product_id == product_id, _IS_OPEN)


def last_closed(connection: Connection, product_id: str) -> Crisis | None:
    return _first(connection, crises.c.product_id == product_id, ~_IS_OPEN)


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
    return [_crisis(connection, row) for row in connection.execute(query).all()]


def add(connection: Connection, crisis: Crisis) -> None:
    connection.execute(insert(crises), crisis.model_dump(exclude={"events", "adjustment"}))
    products.set_flags(connection, crisis.product_id, in_crisis=True)


def add_event(connection: Connection, crisis: Crisis, event: CrisisEvent, key: str, heard_at: datetime) -> None:
    row = {"crisis_id": crisis.id, "key": key, "heard_at": heard_at, "body": event.model_dump_json()}
    connection.execute(insert(crisis_events), row)
    this = update(crises).where(crises.c.id == crisis.id)
    connection.execute(this.values(status="pending", event_count=crises.c.event_count + 1))
    products.mark_outdated(connection, [crisis.product_id])


def record_adjustment(connection: Connection, crisis: Crisis, adjustment: Adjustment) -> None:
    """Call it with the report that holds the adjustment. The crisis stays pending if another event has joined."""
    this = update(crises).where(crises.c.id == crisis.id, _IS_OPEN)
    connection.execute(this.values(adjustment=autogen_to_crew(adjustment), baseline_ratio=adjustment.baseline_ratio))
    if adjustment.transcript:
        connection.execute(this.values(negotiated_count=len(crisis.events)))
        connection.execute(this.where(crises.c.event_count == len(crisis.events)).values(status="open"))


def close(connection: Connection, crisis: Crisis, status: Literal["calmed", "resolved"], at: datetime) -> None:
    closing = update(crises).where(crises.c.id == crisis.id, _IS_OPEN).values(status=status, closed_at=at)
    if connection.execute(closing).rowcount:
        products.set_flags(connection, crisis.product_id, in_crisis=False)
        products.mark_outdated(connection, [crisis.product_id])


def _first(connection: Connection, *conditions: Any) -> Crisis | None:
    row = connection.execute(select(crises).where(*conditions).order_by(crises.c.opened_at.desc()).limit(1)).first()
    return _crisis(connection, row) if row else None


def _crisis(connection: Connection, row: Row[Any]) -> Crisis:
    # The limit keeps the events in step with the row, should one join between the two queries.
    events = select(crisis_events.c.body).where(crisis_events.c.crisis_id == row.id)
    bodies = connection.scalars(events.order_by(crisis_events.c.id).limit(row.event_count))
    return Crisis(
        id=row.id,
        product_id=row.product_id,
        status=row.status,
        opened_at=row.opened_at,
        started_at=row.started_at,
        closed_at=row.closed_at,
        baseline_ratio=row.baseline_ratio,
        events=tuple(map(CrisisEvent.model_validate_json, bodies)),
        adjustment=receive(row.adjustment, Adjustment) if row.adjustment else None,
    )


def events_heard(connection: Connection, product_id: str, since: datetime) -> list[CrisisEvent]:
    """The events of its open crisis, and of every crisis that was closed since a time."""
    query = (
        select(crisis_events.c.body)
        .join_from(crisis_events, crises)
        .where(crises.c.product_id == product_id, crises.c.closed_at.is_(None) | (crises.c.closed_at >= since))
    )
    return [CrisisEvent.model_validate_json(body) for body in connection.scalars(query)]


def pending_since(connection: Connection, product_id: str) -> datetime | None:
    """When the oldest event that the product's report does not know of was heard."""
    pending = select(crises).where(crises.c.product_id == product_id, crises.c.status == "pending")
    crisis = connection.execute(pending).first()
    if crisis is None:
        return None
    heard = select(crisis_events.c.heard_at).where(crisis_events.c.crisis_id == crisis.id).order_by(crisis_events.c.id)
    known = min(crisis.negotiated_count, crisis.event_count - 1)
    since: datetime | None = connection.scalar(heard.offset(known).limit(1))
    return since


def events_since(connection: Connection, product_id: str, since: datetime) -> list[tuple[str, CrisisEvent]]:
    """What has been heard of the product since then, each with its crisis's id."""
    query = (
        select(crises.c.id, crisis_events.c.body)
        .join_from(crises, crisis_events)
        .where(crises.c.product_id == product_id, crisis_events.c.heard_at >= since)
        .order_by(crisis_events.c.id)
    )
    return [(crisis_id, CrisisEvent.model_validate_json(body)) for crisis_id, body in connection.execute(query)]
