"""What every worker does again and again. With nothing to do, these only read."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from xuanpin.alerts import delivery
from xuanpin.alerts.channels import BOTS
from xuanpin.crises.detection import detect_calm
from xuanpin.evidence.polling import due_polls
from xuanpin.infra import queue as queues
from xuanpin.infra import workers
from xuanpin.infra.context import AppContext
from xuanpin.infra.queue import Job, ensure
from xuanpin.reports.service import awaiting_reassessment
from xuanpin.reports.update import publish_stop
from xuanpin.runs.schedules import list_schedules, tick_job
from xuanpin.runs.service import batch_job, open_batches, prune_runs

KEEP_JOBS = timedelta(days=1)
KEEP_RUNS = timedelta(days=30)


def chores(ctx: AppContext) -> dict[Callable[[AppContext], None], float]:
    """Each with the seconds between two turns."""
    return {
        queue_polls: 60,
        detect_calm: 600,
        replace_lost_jobs: 600,
        prune: 3600,
    }


def queue_reassessments(ctx: AppContext) -> bool:
    """A stop is published here, since its job may wait behind an earlier negotiation, or for the frameworks to load."""
    try:
        for product_id in awaiting_reassessment(ctx):
            publish_stop(ctx, product_id)
    finally:
        queued = ensure(
            ctx, [Job("settle", name, str(revision)) for name, revision in awaiting_reassessment(ctx).items()]
        )
    return queued


def queue_deliveries(ctx: AppContext) -> None:
    ensure(ctx, [Job("deliver", due.channel, due.key) for due in delivery.due(ctx)])
    BOTS.read(ctx.settings.home)  # Sending passes over a damaged file, so it is logged here.


def queue_polls(ctx: AppContext) -> None:
    ensure(ctx, [Job("poll", product_id, priority=1) for product_id in due_polls(ctx)])


def replace_lost_jobs(ctx: AppContext) -> None:
    """A restored backup has runs and schedules, but no jobs."""
    ensure(ctx, [*(batch_job(*batch) for batch in open_batches(ctx)), *map(tick_job, list_schedules(ctx))])


def prune(ctx: AppContext, now: datetime | None = None) -> None:
    now = now or datetime.now(UTC)
    queues.prune(ctx, now - KEEP_JOBS)
    prune_runs(ctx, now - KEEP_RUNS)
    workers.prune(ctx)
    delivery.prune(ctx)
