"""The figures that /metrics serves."""

from prometheus_client import generate_latest

from xuanpin.infra import telemetry
from xuanpin.infra.context import AppContext
from xuanpin.infra.queue import depths
from xuanpin.infra.workers import live_workers
from xuanpin.reports.service import awaiting_reassessment


def metrics_text(ctx: AppContext) -> bytes:
    """In Prometheus's text format. Gauges speak for the whole shop, and the rest for this process."""
    for queue, depth in depths(ctx).items():
        telemetry.QUEUE_DEPTH.labels(queue).set(depth)
    telemetry.WORKERS.set(len(live_workers(ctx)))
    telemetry.UNSETTLED.set(len(awaiting_reassessment(ctx)))
    return generate_latest(telemetry.REGISTRY)
