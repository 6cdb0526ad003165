"""Schedules."""

from datetime import datetime

from sqlalchemy import Connection, delete, select, update

from xuanpin.infra.database import upsert
from xuanpin.runs.tables import schedules
from xuanpin_contracts.base import Contract


class Schedule(Contract):
    name: str
    cron: str
    timezone: str
    path: str | None
    next_at: datetime


def add(connection: Connection, schedule: Schedule) -> bool:
    """False if the name is taken."""
    adding = upsert(connection, schedules).values(schedule.model_dump()).on_conflict_do_nothing()
    return connection.scalar(adding.returning(schedules.c.name)) is not None


def every(connection: Connection) -> list[Schedule]:
    rows = connection.execute(select(schedules).order_by(schedules.c.name)).mappings()
    return [Schedule.model_validate(dict(row)) for row in rows]


def remove(connection: Connection, name: str) -> bool:
    return bool(connection.execute(delete(schedules).where(schedules.c.name == name)).rowcount)


def advance(connection: Connection, schedule: Schedule, next_at: datetime) -> bool:
    """False if it was removed, or someone else has moved it on."""
    unchanged = (schedules.c.name == schedule.name, schedules.c.next_at == schedule.next_at)
    return bool(connection.execute(update(schedules).where(*unchanged).values(next_at=next_at)).rowcount)
