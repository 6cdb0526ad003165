"""Putting jobs on DBOS's queues. This only stores, so any process can do it.

A job names work that the shop's own tables call for, and holds nothing but ids. Doing one twice changes nothing.
"""

import logging
import threading
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Literal, NamedTuple
from uuid import uuid4

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions, WorkflowStatus
from dbos import error as dbos_errors
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns

APPLICATION = "xuanpin"
WORKFLOW = "job"
VERSION = "1"
"""DBOS's own version changes with every release of either of us, and would strand the jobs that are waiting."""

Kind = Literal["settle", "report", "deliver", "tick", "poll"]
"""Waiting jobs store these names. `settle` is a reassessment."""
QUEUES: dict[Kind, str] = {
    "settle": "crises",
    "report": "reports",
    "deliver": "alerts",
    "tick": "intake",
    "poll": "intake",
}
ONE_AT_A_TIME = ("crises", "alerts")
"""Queues on which two jobs with the same subject never run together."""

_UNFINISHED = ["DELAYED", "ENQUEUED", "PENDING"]
_FINISHED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
_clients: weakref.WeakKeyDictionary[AppContext, DBOSClient] = weakref.WeakKeyDictionary()
_opening = threading.Lock()

# Left with no handler, DBOS adds one that prints its progress.
logging.getLogger("dbos").addHandler(logging.NullHandler())


class NotYet(Exception):
    """The job must wait for another."""


class Job(NamedTuple):
    kind: Kind
    subject: str
    """A product, run, channel or schedule."""
    part: str = ""
    """Which of the subject's jobs this is."""
    attempt: int = 0
    priority: int = 0
    """Lower goes first."""
    not_before: datetime | None = None

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.subject}:{self.part}"


def ensure(ctx: AppContext, jobs: Sequence[Job]) -> bool:
    """Queues those that are not already waiting or running, and says whether there were any."""
    if missing := _missing(ctx, jobs):
        with queueing(ctx) as (connection, queued):
            take_turns(connection, "jobs")
            queued.extend(_missing(ctx, missing))
    return bool(missing)


@contextmanager
def queueing(ctx: AppContext) -> Iterator[tuple[Connection, list[Job]]]:
    """A transaction, and a list of jobs that are stored with it or not at all."""
    jobs: list[Job] = []
    with client(ctx) as dbos, ctx.database.write() as connection:
        yield connection, jobs
        for job in jobs:
            dbos.enqueue_in_transaction(connection, _options(job), job.kind, job.subject, job.part, job.attempt)
    for queue in {QUEUES[job.kind] for job in jobs}:
        wake(queue)


def wake(queue: str) -> None:
    """Spares this process's worker, if it has one, the wait for its next look at the queue."""
    with suppress(dbos_errors.DBOSException):
        DBOS.wake_queue(queue)


def withdraw(ctx: AppContext, kind: Kind, subject: str) -> None:
    """Cancels the subject's jobs that have not started."""
    waiting = [job.workflow_id for job in _unfinished(ctx, [QUEUES[kind]]) if job.status != "PENDING"]
    with client(ctx) as dbos:
        dbos.cancel_workflows([job_id for job_id in waiting if job_id.startswith(f"{kind}:{subject}:")])


def depths(ctx: AppContext) -> dict[str, int]:
    """The jobs that are due and have not started, by queue."""
    waiting = Counter(job.queue_name for job in _unfinished(ctx, QUEUES.values()) if job.status == "ENQUEUED")
    return {queue: waiting[queue] for queue in QUEUES.values()}


def busy_workers(ctx: AppContext) -> set[str]:
    with client(ctx) as dbos:
        running = dbos.list_workflows(status="PENDING", load_input=False, load_output=False)
    return {job.executor_id for job in running if job.executor_id}


def prune(ctx: AppContext, before: datetime) -> None:
    with client(ctx) as dbos:
        while old := dbos.list_workflows(
            status=_FINISHED, completed_before=before.isoformat(), limit=500, load_input=False, load_output=False
        ):
            dbos.delete_workflows([job.workflow_id for job in old])


def database_url(ctx: AppContext) -> str:
    return ctx.database.url.render_as_string(hide_password=False)


@contextmanager
def client(ctx: AppContext) -> Iterator[DBOSClient]:
    """DBOS's tables are made on first use, and its database failures are put into words like our own."""
    try:
        with _opening:
            if ctx not in _clients:
                DBOS.migrate(database_url(ctx))
                _clients[ctx] = DBOSClient(
                    system_database_url=database_url(ctx),
                    serializer=DBOSPortableJSONSerializer(),
                    application_name=APPLICATION,
                    retry_connection_errors=False,
                )
                weakref.finalize(ctx, _clients[ctx].destroy)
        yield _clients[ctx]
    except DBAPIError:
        with ctx.database.read():  # It gives the words.
            raise


def _options(job: Job) -> EnqueueOptions:
    queue = QUEUES[job.kind]
    options = EnqueueOptions(
        workflow_name=WORKFLOW, queue_name=queue, workflow_id=f"{job.key}:{uuid4().hex}", app_version=VERSION
    )
    if job.priority:
        options["priority"] = job.priority
    if queue in ONE_AT_A_TIME:
        options["queue_partition_key"] = job.subject
    if job.not_before and (seconds := (job.not_before - datetime.now(UTC)).total_seconds()) > 0:
        options["delay_seconds"] = seconds
    return options


def _missing(ctx: AppContext, jobs: Sequence[Job]) -> list[Job]:
    if not jobs:
        return []
    known = {job.workflow_id.rpartition(":")[0] for job in _unfinished(ctx, (QUEUES[job.kind] for job in jobs))}
    return [job for job in jobs if job.key not in known]


def _unfinished(ctx: AppContext, queues: Iterable[str]) -> list[WorkflowStatus]:
    with client(ctx) as dbos:
        return dbos.list_workflows(
            status=_UNFINISHED, queue_name=sorted(set(queues)), load_input=False, load_output=False
        )
