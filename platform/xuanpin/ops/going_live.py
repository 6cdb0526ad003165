"""Saying that a restored copy is the shop in use."""

from xuanpin.infra.context import AppContext
from xuanpin.infra.queue import ensure
from xuanpin.infra.standby import set_standby
from xuanpin.runs.schedules import list_schedules, tick_job


def go_live(ctx: AppContext) -> None:
    """The alerts that waited are sent, and a schedule that missed its ticks runs once."""
    with ctx.database.write() as connection:
        set_standby(connection, False)
    ensure(ctx, [tick_job(schedule) for schedule in list_schedules(ctx)])
