"""What a worker does for runs and schedules. Any of it can be cut short and done again, or done twice at once."""

import logging
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from structlog.contextvars import bound_contextvars

from xuanpin.evidence.loading import read_options
from xuanpin.evidence.service import import_paths
from xuanpin.infra import telemetry
from xuanpin.infra.context import AppContext
from xuanpin.infra.failures import explain
from xuanpin.infra.queue import Job, NotYet, queueing
from xuanpin.products import store as products
from xuanpin.reports.update import update_report
from xuanpin.runs.digest import queue_digest
from xuanpin.runs.schedules import list_schedules, next_tick, tick_job
from xuanpin.runs.service import add_run, check_run_size, list_runs
from xuanpin.runs.store import runs, schedules
from xuanpin.runs.store.runs import Failures
from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.errors import StoreFailed, TooLarge

log = logging.getLogger(__name__)

Checkpoint = Callable[[], None]
"""Called between products: it waits while something more urgent is done, and raises if the worker is stopping."""


def run_batch(ctx: AppContext, run_id: str, batch: int, checkpoint: Checkpoint) -> None:
    with ctx.database.write() as connection:
        waiting = runs.begin_batch(connection, run_id, batch)
        run = runs.find(connection, run_id)
    for product_id in waiting:
        if not run or run.status != "running":
            return
        checkpoint()
        outcome = _report(ctx, run_id, product_id, checkpoint)
        with ctx.database.write() as connection:
            runs.record(connection, run_id, batch, product_id, outcome)
            run = runs.find(connection, run_id)
    if run and run.status == "running" and run.done + run.failed == run.total:
        _finish(ctx, run)


def _report(ctx: AppContext, run_id: str, product_id: str, checkpoint: Checkpoint) -> int | Remark:
    with bound_contextvars(product_id=product_id):
        try:
            with telemetry.span("analyse", run_id=run_id, product_id=product_id):
                saved = update_report(ctx, product_id, fetch=True)
        except StoreFailed:
            raise
        except Exception as error:
            checkpoint()  # The worker's stopping may be the cause.
            failure = explain(error)
            telemetry.PRODUCTS.labels("failed").inc()
            log.warning("product failed", extra={"cause": failure})
            return failure
        telemetry.PRODUCTS.labels("new" if saved.is_new else "unchanged").inc()
        log.debug("product reported", extra={"version": saved.version})
        return saved.version


def _finish(ctx: AppContext, run: runs.Run) -> None:
    if run.schedule:
        queue_digest(ctx, run)
    with ctx.database.write() as connection:
        if runs.end(connection, run.id, "finished"):
            log.info("run finished", extra={"done": run.done, "failed": run.failed})


def tick(ctx: AppContext, job: Job) -> None:
    schedule = next((one for one in list_schedules(ctx) if tick_job(one).key == job.key), None)
    if schedule is None:
        return
    if any(run.status in ("queued", "running") for run in list_runs(ctx, 1, schedule=schedule.name)):
        raise NotYet
    failures = _import(ctx, schedule.path) if schedule.path else []
    next_at = next_tick(schedule.cron, schedule.timezone, max(datetime.now(UTC), schedule.next_at))
    with queueing(ctx) as (connection, jobs):
        if not schedules.advance(connection, schedule, next_at):
            return
        jobs.append(tick_job(schedule.model_copy(update={"next_at": next_at})))
        product_ids = products.active_ids(connection)
        try:
            check_run_size(len(product_ids))
        except TooLarge as error:
            product_ids, failures = [], [*failures, (schedule.name, error.remark)]
        run = add_run(connection, jobs, product_ids, schedule.name, failures)
    for name, failure in failures:
        telemetry.FAILURES.labels("import").inc()
        log.warning("left out of the run", extra={"run_id": run.id, "file": name, "cause": failure})
    log.info("run started", extra={"run_id": run.id, "total": run.total})
    if not run.total:
        _finish(ctx, run)


def _import(ctx: AppContext, folder: str) -> Failures:
    try:
        imported = import_paths(ctx, [Path(folder)], read_options(ctx.settings))
    except StoreFailed:
        raise
    except Exception as error:
        return [(folder, explain(error))]
    if not imported.files and not imported.failures:  # As when its drive is not mounted.
        return [(folder, remark("error.empty_folder"))]
    return [(failure.file, failure.message) for failure in imported.failures]
