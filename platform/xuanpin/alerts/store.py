"""Alerts, one row for each channel, and what is known of each channel."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import AwareDatetime, Field
from sqlalchemy import Connection, Select, delete, func, select, update

from xuanpin.alerts.message import Message
from xuanpin.alerts.tables import alert_channels, alerts
from xuanpin.infra.database import put, unless_there, upsert
from xuanpin_contracts.base import Contract, Remark

Status = Literal["waiting", "sent", "failed"]


class Alert(Contract):
    channel: str
    message: Message
    status: Status = "waiting"
    attempts: int = 0
    queued_at: AwareDatetime
    retry_at: AwareDatetime | None = None
    sent_at: AwareDatetime | None = None
    error: Remark | None = None


class Line(Contract):
    """The state of one channel, shared by every process."""

    turn: int = Field(0, description="Rises whenever a process takes the channel")
    busy_until: AwareDatetime | None = Field(None, description="A send is under way, or the service asked for a pause")
    recent: tuple[AwareDatetime, ...] = Field((), description="When the last few attempts ended")
    last_sent_at: AwareDatetime | None = None
    last_error: Remark | None = None
    gone: str | None = Field(None, description="The fingerprint of an address that answered 410")


def add(connection: Connection, message: Message, channels: Iterable[str]) -> None:
    """A channel that already has the message does not get it again."""
    rows = [_values(Alert(channel=name, message=message, queued_at=datetime.now(UTC))) for name in channels]
    connection.execute(unless_there(connection, alerts), rows)


def save(connection: Connection, alert: Alert) -> None:
    values = _values(alert)
    insert = upsert(connection, alerts).values(values)
    connection.execute(insert.on_conflict_do_update(index_elements=["message_id", "channel"], set_=values))


def first_waiting(connection: Connection, channel: str) -> Alert | None:
    query = select(alerts).where(alerts.c.status == "waiting", alerts.c.channel == channel).order_by(alerts.c.id)
    return next(iter(_read(connection, query.limit(1))), None)


def newest(connection: Connection, limit: int, status: Status | None = None) -> list[Alert]:
    query = select(alerts).where(alerts.c.status == status) if status else select(alerts)
    return _read(connection, query.order_by(alerts.c.id.desc()).limit(limit))


def queue_again(connection: Connection, message_id: str, channels: Iterable[str]) -> list[str]:
    """The channels that have yet to get the message. It is queued as new, or it might be given up as stale."""
    unsent = (alerts.c.message_id == message_id, alerts.c.status != "sent", alerts.c.channel.in_(channels))
    afresh = update(alerts).where(*unsent).values(status="waiting", attempts=0, queued_at=datetime.now(UTC))
    return list(connection.scalars(afresh.returning(alerts.c.channel)))


def waiting(connection: Connection, since: datetime | None = None) -> dict[str, int]:
    """How many wait on each channel that has any."""
    query = select(alerts.c.channel, func.count()).where(alerts.c.status == "waiting").group_by(alerts.c.channel)
    if since:
        query = query.where(alerts.c.queued_at >= since)
    return dict(connection.execute(query).all())


def retry_now(connection: Connection, channel: str) -> None:
    held = (alerts.c.status == "waiting", alerts.c.channel == channel, alerts.c.retry_at.is_not(None))
    connection.execute(update(alerts).where(*held).values(retry_at=None))


def give_up(connection: Connection, channel: str, queued_before: datetime, cause: Remark) -> None:
    connection.execute(
        update(alerts)
        .where(alerts.c.status == "waiting", alerts.c.channel == channel, alerts.c.queued_at < queued_before)
        .values(status="failed", retry_at=None, error=cause.model_dump_json())
    )


def prune(connection: Connection, before: datetime) -> None:
    connection.execute(delete(alerts).where(alerts.c.queued_at < before))


def tried_channels(connection: Connection) -> list[str]:
    return list(connection.scalars(select(alert_channels.c.name)))


def line(connection: Connection, channel: str) -> Line:
    body = connection.scalar(select(alert_channels.c.body).where(alert_channels.c.name == channel))
    return Line.model_validate_json(body) if body else Line()


def save_line(connection: Connection, channel: str, state: Line) -> None:
    put(connection, alert_channels, {"name": channel, "body": state.model_dump_json()})


def _values(alert: Alert) -> dict[str, object]:
    return alert.model_dump(exclude={"message", "error"}) | {
        "message_id": alert.message.id,
        "body": alert.message.model_dump_json(),
        "error": alert.error and alert.error.model_dump_json(),
    }


def _read(connection: Connection, query: Select[Any]) -> list[Alert]:
    return [
        Alert(
            channel=row.channel,
            message=Message.model_validate_json(row.body),
            status=row.status,
            attempts=row.attempts,
            queued_at=row.queued_at,
            retry_at=row.retry_at,
            sent_at=row.sent_at,
            error=row.error and Remark.model_validate_json(row.error),
        )
        for row in connection.execute(query)
    ]
