"""Builders and probes for tests of runs, schedules and workers."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import select, update

from servers import until
from shops import CUP, give
from xuanpin.infra import queue as queues
from xuanpin.reports.tables import reports
from xuanpin.runs.schedules import list_schedules
from xuanpin.runs.service import get_run
from xuanpin.runs.tables import schedules


def stock(shop, count):
    ids = [f"P-{number:03}" for number in range(count)]
    give(shop, "products.csv", [CUP | {"sku": name, "keyword": name} for name in ids])
    return ids


def stored_versions(shop):
    with shop.database.read() as connection:
        return sorted(map(tuple, connection.execute(select(reports.c.product_id, reports.c.version))))


def finished(shop, run):
    until(lambda: get_run(shop, run.id).status == "finished", 300)
    return get_run(shop, run.id)


def jobs(shop, kind="", **filters):
    with queues.client(shop) as dbos:
        return dbos.list_workflows(workflow_id_prefix=kind or None, **filters)


def idle(shop):
    return not jobs(shop, status=["ENQUEUED", "PENDING"])


def miss_ticks(shop, name, days):
    """As if the schedule had been due so long ago, with no worker running since."""
    with shop.database.write() as connection:
        due = datetime.now(UTC).replace(microsecond=0) - timedelta(days=days)
        connection.execute(update(schedules).where(schedules.c.name == name).values(next_at=due))
    return next(schedule for schedule in list_schedules(shop) if schedule.name == name)
