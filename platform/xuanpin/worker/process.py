"""A process that takes jobs from the queues, and takes over those of workers that have died."""

import gc
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from importlib import import_module
from uuid import uuid4

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer
from structlog.contextvars import bound_contextvars

from xuanpin.alerts import outbox
from xuanpin.infra import queue as queues
from xuanpin.infra import telemetry, workers
from xuanpin.infra.actor import WORKER, acting_as
from xuanpin.infra.context import AppContext
from xuanpin.infra.failures import explain
from xuanpin.infra.queue import Job, Kind, NotYet
from xuanpin.runs.catching_up import CatchUp
from xuanpin.worker.jobs import Stopping, Work
from xuanpin.worker.upkeep import chores, queue_deliveries, queue_reassessments
from xuanpin_contracts.errors import StoreFailed
from xuanpin_pipelines.sentiment.labelling import classifier_version

log = logging.getLogger(__name__)

LONGEST_RETRY_SECONDS = 300
TRIES_BEFORE_ALERT = 3
_SUBJECTS = {"settle": "product_id", "poll": "product_id", "report": "run_id", "tick": "schedule", "deliver": "channel"}
_POLL_SECONDS = {"crises": 0.25, "reports": 0.5}
"""How soon a job from another process is seen. Each look costs a few milliseconds, even at rest."""
_FRAMEWORKS = (
    "xuanpin_pipelines.crew",
    "httpcore",
    "xuanpin_pipelines.connectors.http",
    "xuanpin_pipelines.files.kinds",
    "xuanpin_risk.negotiation.team",
    "xuanpin_risk.intake.sentences",
)


@contextmanager
def working(ctx: AppContext) -> Iterator[None]:
    """Within it this process is a worker. Enter it outside any event loop, and for one shop at a time."""
    worker = _Worker(ctx)
    with ExitStack() as on_exit:
        _register_queues(ctx)
        worker.beat()
        on_exit.callback(worker.leave)
        on_exit.callback(DBOS.destroy, destroy_registry=True)
        on_exit.callback(worker.stopping.set)
        worker.start()
        yield


def _register_queues(ctx: AppContext) -> None:
    reporters = ctx.settings.products_at_once
    with queues.client(ctx) as dbos:
        for queue, threads in {"crises": 4, "reports": reporters, "alerts": 8, "intake": 4}.items():
            dbos.register_queue(
                queue,
                worker_concurrency=threads,
                partition_concurrency=1 if queue in queues.ONE_AT_A_TIME else None,
                polling_interval_sec=_POLL_SECONDS.get(queue, 1),
                on_conflict="always_update",
            )


class _Worker:
    def __init__(self, ctx: AppContext) -> None:
        self.ctx = ctx
        self.id = uuid4().hex[:16]
        self.work = Work(ctx)
        self.stopping = self.work.stopping
        self.warm = threading.Event()
        self._heart: threading.Thread | None = None

    def start(self) -> None:
        DBOS(
            config=DBOSConfig(
                name=queues.APPLICATION,
                system_database_url=queues.database_url(self.ctx),
                application_version=queues.VERSION,
                executor_id=self.id,
                serializer=DBOSPortableJSONSerializer(),
                log_level="WARNING",
                run_migrations=False,
            )
        )

        # Waiting jobs of earlier releases call this: keep its name and arguments, and keep it to one step.
        @DBOS.workflow(name=queues.WORKFLOW)
        def job(kind: Kind, subject: str, part: str, attempt: int) -> None:
            DBOS.run_step({"name": "work"}, self._perform, Job(kind, subject, part, attempt))

        DBOS.launch()
        threading.Thread(target=self._warm_up, name="xuanpin-warm-up", daemon=True).start()
        often = self.ctx.settings.heartbeat_seconds
        self._heart = self._repeat(self.beat, "heartbeat", often)
        self._repeat(self._take_over, "takeover", often)
        self._repeat(self._reassess, "reassessments", often, woken_by=self.ctx.database.news)
        self._repeat(CatchUp(self.ctx, self._checkpoint), "catch-up", often)
        for chore, seconds in chores(self.ctx).items():
            self._repeat(partial(chore, self.ctx), chore.__name__, seconds)
        log.info("worker started", extra={"worker_id": self.id})

    def beat(self) -> None:
        workers.beat(self.ctx, self.id)

    def leave(self) -> None:
        """Lets the next worker have this one's jobs at once."""
        if self._heart:
            self._heart.join()
        with suppress(StoreFailed):
            workers.leave(self.ctx, self.id)

    def _reassess(self) -> None:
        self.ctx.database.news.clear()
        with self.work.ahead_of_reports():
            self.work.crisis_queued = queue_reassessments(self.ctx)
        queue_deliveries(self.ctx)  # A stop's alert should not wait for the next turn.

    def _checkpoint(self) -> None:
        self.warm.wait()
        self.work.checkpoint()

    def _take_over(self) -> None:
        # In this order, since a worker beats before it takes a job.
        if busy := queues.busy_workers(self.ctx) - {self.id}:
            dead = sorted(busy - workers.live_workers(self.ctx))
            if dead and (taken := DBOS.recover_workflows(dead)):
                telemetry.JOBS_TAKEN_OVER.inc(len(taken))
                log.warning("took over jobs", extra={"jobs": len(taken), "from_workers": dead})

    def _warm_up(self) -> None:
        """The frameworks take seconds to import: neither the server's start nor the first crisis should pay that."""
        try:
            _import_frameworks()
            classifier_version(self.ctx.settings)  # It reads the weights, and every thread of a run would at once.
            log.info("worker ready")
        finally:
            self.warm.set()

    def _repeat(
        self, chore: Callable[[], None], name: str, seconds: float, woken_by: threading.Event | None = None
    ) -> threading.Thread:
        def loop() -> None:
            last_cause = None
            while not self.stopping.is_set():
                try:
                    chore()
                    last_cause = None
                except Stopping:
                    return
                except Exception as error:
                    telemetry.FAILURES.labels("upkeep").inc()
                    if repr(error) != last_cause and not self.stopping.is_set():
                        log.warning("upkeep failed", extra={"chore": name, "cause": explain(error)})
                    last_cause = repr(error)
                (woken_by or self.stopping).wait(seconds)

        thread = threading.Thread(target=loop, name=f"xuanpin-{name}", daemon=True)
        thread.start()
        return thread

    def _perform(self, job: Job) -> None:
        """Waits out a database that is down, since no outcome could be stored."""
        self.warm.wait()
        with acting_as(WORKER), bound_contextvars(job=job.kind, **{_SUBJECTS[job.kind]: job.subject}):
            pause = 0.5
            while not self.stopping.is_set():
                try:
                    self._attempt(job)
                except StoreFailed as error:
                    telemetry.FAILURES.labels("database").inc()
                    log.warning("job waits for the database", extra={"cause": error.remark})
                    self.stopping.wait(pause)
                    pause = min(pause * 2, 15)
                else:
                    _wake_soon(queues.QUEUES[job.kind])
                    return
        raise Stopping

    def _attempt(self, job: Job) -> None:
        """One that fails is queued again, ever later, and holds no thread meanwhile."""
        seconds = min(2**job.attempt, LONGEST_RETRY_SECONDS)
        try:
            self.work.do(job)
            return
        except StoreFailed:
            raise
        except NotYet:
            log.info("job waits for an earlier one", extra={"retry_seconds": seconds})
        except Exception as error:
            telemetry.FAILURES.labels(job.kind).inc()
            log.warning("job failed", extra={"cause": explain(error), "retry_seconds": seconds})
            if job.kind == "settle" and job.attempt + 1 >= TRIES_BEFORE_ALERT:
                outbox.queue_stuck(self.ctx, job.subject)
        later = datetime.now(UTC) + timedelta(seconds=seconds)
        with queues.queueing(self.ctx) as (_, jobs):
            jobs.append(job._replace(attempt=job.attempt + 1, not_before=later))


@cache
def _import_frameworks() -> None:
    for name in _FRAMEWORKS:
        import_module(name)
    gc.freeze()  # Each full collection would otherwise stop every thread to go through them.


def _wake_soon(queue: str) -> None:
    """DBOS frees a job's place a moment after the job returns, and would not look again until its next poll."""
    for seconds in (0.02, 0.15):
        timer = threading.Timer(seconds, queues.wake, [queue])
        timer.daemon = True
        timer.start()
