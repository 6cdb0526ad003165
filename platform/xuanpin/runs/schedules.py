"""Runs that start by the clock.

Each tick is a delayed job, stored with the schedule, that queues the next one counting from now. So downtime costs one
run, where DBOS's own cron makes up for every missed tick or for none.
"""

from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from xuanpin.evidence.loading import printable
from xuanpin.infra.context import AppContext
from xuanpin.infra.queue import Job, queueing, withdraw
from xuanpin.runs.store import digested, schedules
from xuanpin.runs.store.schedules import Schedule as Schedule
from xuanpin_contracts.errors import BadInput, NotFound, TooLarge

MAX_SCHEDULES = 100
MAX_NAME = 64
MAX_CRON = 200


def add_schedule(
    ctx: AppContext, name: str, cron: str, timezone: str | None = None, path: Path | None = None
) -> Schedule:
    """A run of every product at each tick, after importing `path`. The zone is the shop's unless one is given."""
    if not (0 < len(name) <= MAX_NAME and name == name.strip(" .") and name.isprintable()) or {*name} & {*"/:"}:
        raise BadInput("error.schedule_name", limit=MAX_NAME)
    cron, timezone = " ".join(cron.split()), timezone or ctx.settings.timezone
    next_at = next_tick(cron, timezone, datetime.now(UTC))
    schedule = Schedule(name=name, cron=cron, timezone=timezone, path=_folder(path) if path else None, next_at=next_at)
    with queueing(ctx) as (connection, jobs):
        others = schedules.every(connection)
        if not others:  # The first digest tells what changed from now on.
            digested.advance(connection, digested.changed(connection))
        if len(others) >= MAX_SCHEDULES:
            raise TooLarge("error.too_many_schedules", limit=MAX_SCHEDULES)
        if not schedules.add(connection, schedule):
            raise BadInput("error.schedule_exists", name=name)
        jobs.append(tick_job(schedule))
    return schedule


def list_schedules(ctx: AppContext) -> list[Schedule]:
    with ctx.database.read() as connection:
        return schedules.every(connection)


def remove_schedule(ctx: AppContext, name: str) -> None:
    """A run that it has already started goes on."""
    with ctx.database.write() as connection:
        if not schedules.remove(connection, name):
            raise NotFound("error.no_schedule", name=name)
    withdraw(ctx, "tick", name)


def tick_job(schedule: Schedule) -> Job:
    return Job("tick", schedule.name, f"{schedule.next_at.timestamp():.0f}", not_before=schedule.next_at)


def next_tick(cron: str, timezone: str, after: datetime) -> datetime:
    """By the rules of Debian's cron: a daily time comes once on the day that the clocks change."""
    try:
        zone = ZoneInfo(timezone)
    except (ZoneInfoNotFoundError, OSError, ValueError):
        raise BadInput("error.unknown_time_zone", timezone=timezone) from None
    unreadable = BadInput("error.bad_cron", cron=cron[:MAX_CRON])
    if len(cron) > MAX_CRON or len(cron.split()) != 5:
        raise unreadable
    try:
        return next(CronSim(cron, after.astimezone(zone))).astimezone(UTC)
    except (CronSimError, StopIteration, ValueError):
        raise unreadable from None


def _folder(path: Path) -> str:
    folder = path.expanduser().absolute()
    if not folder.is_dir() or printable(folder) != str(folder):
        raise BadInput("error.no_folder", folder=printable(folder))
    return str(folder)
