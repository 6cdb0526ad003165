"""What each kind of job does. Any of them can be cut short and done again, or done by two workers at once."""

import logging
import threading
import time
from datetime import UTC, datetime
from pathlib import Path

from structlog.contextvars import bound_contextvars

from xuanpin import telemetry
from xuanpin.alerts import delivery, outbox
from xuanpin.failures import explain
from xuanpin.jobs.queues import Job, follow_up, queueing
from xuanpin.services import polling, reassess
from xuanpin.services.analyse import refresh
from xuanpin.services.imports import import_paths
from xuanpin.services.loading import read_options
from xuanpin.services.runs import add_run, check_run_size, list_runs
from xuanpin.services.schedules import list_schedules, next_tick, tick_job
from xuanpin.shop import Shop
from xuanpin.store import products, runs, schedules, workers
from xuanpin.store.runs import Failures
from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.errors import StoreFailed, TooLarge

log = logging.getLogger(__name__)

HEAD_START_SECONDS = 1.0
"""The longest that a product waits for a crisis, which may itself be waiting for a model."""


class Stopping(BaseException):
    """Leaves a job for the next worker. DBOS would record an `Exception` as the job's end."""


class NotYet(Exception):
    """The job must wait for another."""


class Work:
    def __init__(self, shop: Shop) -> None:
        self.shop = shop
        self.stopping = threading.Event()
        self._crises_under_way = 0
        self._crisis_began = 0.0
        self._crisis_ended = threading.Condition()

    def do(self, job: Job) -> None:
        if job.kind == "settle":
            self._settle(job.subject, int(job.part))
        elif job.kind == "report":
            self._report(job.subject, int(job.part))
        elif job.kind == "tick":
            self._tick(job)
        elif job.kind == "deliver":
            delivery.deliver(self.shop, job.subject)
        else:
            polling.poll(self.shop, job.subject)
            follow_up(self.shop)

    def _settle(self, product_id: str, changes: int) -> None:
        with self.shop.database.read() as connection:
            if workers.crises_to_settle(connection).get(product_id) != changes:
                return  # It is settled, or has changed again and so has a newer job.
            heard_at = workers.pending_since(connection, product_id)
        with self._crisis_ended:
            self._crises_under_way += 1
            self._crisis_began = time.monotonic()
        try:
            with telemetry.span("settle", product_id=product_id):
                report = reassess.settle(self.shop, product_id)
        finally:
            with self._crisis_ended:
                self._crises_under_way -= 1
                self._crisis_ended.notify_all()
        if heard_at:
            telemetry.CRISIS_SECONDS.observe((datetime.now(UTC) - heard_at).total_seconds())
        log.info("crisis settled", extra={"version": report.version, "verdict": report.verdict})

    def _give_way_to_crises(self) -> None:
        """Threads share one interpreter, so a crisis is quick only while the reports stand still."""
        with self._crisis_ended:
            left = self._crisis_began + HEAD_START_SECONDS - time.monotonic()
            self._crisis_ended.wait_for(lambda: not self._crises_under_way, max(left, 0))

    def _report(self, run_id: str, batch: int) -> None:
        with self.shop.database.write() as connection:
            waiting = runs.begin_batch(connection, run_id, batch)
            run = runs.find(connection, run_id)
        for product_id in waiting:
            if not run or run.status != "running":
                return
            if self.stopping.is_set():
                raise Stopping
            self._give_way_to_crises()
            outcome = self._refresh(run_id, product_id)
            with self.shop.database.write() as connection:
                runs.record(connection, run_id, batch, product_id, outcome)
                run = runs.find(connection, run_id)
        if run and run.status == "running" and run.done + run.failed == run.total:
            self._finish(run)

    def _refresh(self, run_id: str, product_id: str) -> int | Remark:
        with bound_contextvars(product_id=product_id):
            try:
                with telemetry.span("analyse", run_id=run_id, product_id=product_id):
                    analysed = refresh(self.shop, product_id)
            except StoreFailed:
                raise
            except Exception as error:
                if self.stopping.is_set():
                    raise Stopping from error  # The stop itself may be the cause.
                failure = explain(error)
                telemetry.PRODUCTS.labels("failed").inc()
                log.warning("product failed", extra={"cause": failure})
                return failure
            telemetry.PRODUCTS.labels("new" if analysed.is_new else "unchanged").inc()
            log.debug("product reported", extra={"version": analysed.version})
            return analysed.version

    def _finish(self, run: runs.Run) -> None:
        if run.schedule:
            with self.shop.database.read() as connection:
                versions = runs.new_versions(connection, run.id)
            outbox.queue_digest(self.shop, run.id, run.schedule, versions, run.failed)
        with self.shop.database.write() as connection:
            if runs.end(connection, run.id, "finished"):
                log.info("run finished", extra={"done": run.done, "failed": run.failed})

    def _tick(self, job: Job) -> None:
        shop = self.shop
        schedule = next((one for one in list_schedules(shop) if tick_job(one).key == job.key), None)
        if schedule is None:
            return
        if any(run.status in ("queued", "running") for run in list_runs(shop, 1, schedule=schedule.name)):
            raise NotYet
        failures = self._import(schedule.path) if schedule.path else []
        next_at = next_tick(schedule.cron, schedule.timezone, max(datetime.now(UTC), schedule.next_at))
        with queueing(shop) as (connection, jobs):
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
            self._finish(run)

    def _import(self, folder: str) -> Failures:
        try:
            imported = import_paths(self.shop, [Path(folder)], read_options(self.shop.settings), only_changed=True)
        except StoreFailed:
            raise
        except Exception as error:
            return [(folder, explain(error))]
        if not imported.files and not imported.failures:  # As when its drive is not mounted.
            return [(folder, remark("error.empty_folder"))]
        follow_up(self.shop)
        return [(failure.file, failure.message) for failure in imported.failures]
