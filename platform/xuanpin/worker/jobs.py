"""What each kind of job does. Any of them can be cut short and done again, or done by two workers at once."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from xuanpin.alerts import delivery
from xuanpin.crises.service import pending_since
from xuanpin.evidence import polling
from xuanpin.infra import telemetry
from xuanpin.infra.context import AppContext
from xuanpin.infra.queue import Job
from xuanpin.infra.standby import on_standby
from xuanpin.reports.service import awaiting_reassessment
from xuanpin.reports.update import current_report
from xuanpin.runs.execution import run_batch, tick

log = logging.getLogger(__name__)

HEAD_START_SECONDS = 1.0
"""The longest that a product waits for a crisis, which may itself be waiting for a model."""


class Stopping(BaseException):
    """Leaves a job for the next worker. DBOS would record an `Exception` as the job's end."""


class Work:
    def __init__(self, ctx: AppContext) -> None:
        self.ctx = ctx
        self.stopping = threading.Event()
        self.crisis_queued = False
        """Reports also stand still between a reassessment's queueing and its start."""
        self._crises_under_way = 0
        self._crisis_began = 0.0
        self._crisis_ended = threading.Condition()

    def do(self, job: Job) -> None:
        if job.kind in ("tick", "poll") and on_standby(self.ctx):
            return  # Going live queues it again.
        if job.kind == "settle":
            self._reassess(job.subject, int(job.part))
        elif job.kind == "report":
            run_batch(self.ctx, job.subject, int(job.part), self.checkpoint)
        elif job.kind == "tick":
            tick(self.ctx, job)
        elif job.kind == "deliver":
            delivery.deliver(self.ctx, job.subject)
        else:
            polling.poll(self.ctx, job.subject)

    def _reassess(self, product_id: str, revision: int) -> None:
        if awaiting_reassessment(self.ctx).get(product_id) != revision:
            return  # It is done, or has changed again and so has a newer job.
        heard_at = pending_since(self.ctx, product_id)
        with self.ahead_of_reports(), telemetry.span("settle", product_id=product_id):
            report = current_report(self.ctx, product_id)
        if heard_at:
            telemetry.CRISIS_SECONDS.observe((datetime.now(UTC) - heard_at).total_seconds())
        log.info("crisis settled", extra={"version": report.version, "verdict": report.verdict})

    @contextmanager
    def ahead_of_reports(self) -> Iterator[None]:
        """Threads share one interpreter, so a crisis is quick only while the reports stand still."""
        with self._crisis_ended:
            self.crisis_queued = False
            self._crises_under_way += 1
            self._crisis_began = time.monotonic()
        try:
            yield
        finally:
            with self._crisis_ended:
                self._crises_under_way -= 1
                self._crisis_ended.notify_all()

    def checkpoint(self) -> None:
        with self._crisis_ended:
            left = self._crisis_began + HEAD_START_SECONDS - time.monotonic()
            self._crisis_ended.wait_for(lambda: not (self._crises_under_way or self.crisis_queued), max(left, 0))
        if self.stopping.is_set():
            raise Stopping
