"""Metrics and spans. No label holds an id, and no span holds a title, a note or an error's text."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from opentelemetry import trace
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from xuanpin import __version__

if TYPE_CHECKING:
    from xuanpin.infra.settings import Settings


# AutoGen's runtime would put every message, notes and all, on its spans. Its agents' one span a turn remains.
os.environ["AUTOGEN_DISABLE_RUNTIME_TRACING"] = "true"

_tracer = trace.get_tracer("xuanpin", __version__)
REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)
_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 30, 60, 300)

STAGE_SECONDS = Histogram("xuanpin_stage_seconds", "Time in a stage", ["stage"], buckets=_SECONDS, registry=REGISTRY)
CRISIS_SECONDS = Histogram(
    "xuanpin_crisis_to_report_seconds", "From an event heard to its report stored", buckets=_SECONDS, registry=REGISTRY
)
PRODUCTS = Counter("xuanpin_products_total", "Products of runs, by outcome", ["outcome"], registry=REGISTRY)
FAILURES = Counter("xuanpin_failures_total", "Failures of background work", ["kind"], registry=REGISTRY)
JOBS_TAKEN_OVER = Counter("xuanpin_jobs_taken_over_total", "Jobs taken from dead workers", registry=REGISTRY)
QUEUE_DEPTH = Gauge("xuanpin_queue_depth", "Jobs that are due and have not started", ["queue"], registry=REGISTRY)
WORKERS = Gauge("xuanpin_workers", "Workers that are alive", registry=REGISTRY)
UNSETTLED = Gauge("xuanpin_crises_unsettled", "Products whose report is behind their crisis", registry=REGISTRY)

# A counter that first appears at 1 shows no increase.
for _outcome in ("new", "unchanged", "failed"):
    PRODUCTS.labels(_outcome)
for _kind in ("settle", "report", "deliver", "tick", "poll", "import", "database", "upkeep"):
    FAILURES.labels(_kind)


@contextmanager
def span(name: str, **ids: str) -> Iterator[None]:
    if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):  # Nothing collects them.
        yield
        return
    attributes = {f"xuanpin.{key}": value for key, value in ids.items()}
    with _tracer.start_as_current_span(
        name, attributes=attributes, record_exception=False, set_status_on_exception=False
    ) as current:
        try:
            yield
        except Exception as error:
            current.set_status(trace.StatusCode.ERROR)
            current.set_attribute("error.type", type(error).__name__)
            raise


@contextmanager
def stage(name: str) -> Iterator[None]:
    with span(f"stage {name}"), STAGE_SECONDS.labels(name).time():
        yield


@contextmanager
def exporting_spans(settings: "Settings") -> Iterator[None]:
    """Sends this process's spans to `traces_url`, if that is set."""
    if not (settings.traces_url and settings.may_call(settings.traces_url.get_secret_value())):
        yield
        return
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    resource = Resource.create({"service.name": "xuanpin", "service.version": __version__})
    provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(settings.traces_url.get_secret_value())))
    trace.set_tracer_provider(provider)
    try:
        yield
    finally:
        provider.shutdown()
