"""Checks a shop's set-up. It fetches nothing, and sends nothing unless asked."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from importlib import import_module
from importlib.metadata import version
from tempfile import TemporaryFile
from typing import Literal

from xuanpin.alerts.service import channel_states, send_test
from xuanpin.infra import workers
from xuanpin.infra.context import AppContext
from xuanpin.infra.failures import explain
from xuanpin.infra.outbound import MODEL
from xuanpin.infra.settings import Settings, load_settings, unknown_variables
from xuanpin.infra.standby import on_standby
from xuanpin.ops import dump as snapshot
from xuanpin.ops.mending import damaged_reports, mend_report
from xuanpin.ops.sources import SourceState, source_states
from xuanpin.products.commissions import terms_in_force
from xuanpin.products.service import product_ids
from xuanpin.reports.service import awaiting_reassessment
from xuanpin.runs.schedules import list_schedules
from xuanpin.runs.store import runs
from xuanpin_contracts.base import Contract, Remark, remark
from xuanpin_contracts.evidence import Note
from xuanpin_pipelines.sentiment.labelling import classifier_version, label_notes

Status = Literal["ok", "off", "warning", "failed"]
LOW_DISK_MB = 500


class Finding(Contract):
    """`off` is something optional that is not set up. `subject` is the source, channel or framework meant."""

    check: str
    subject: str | None
    status: Status
    message: Remark


Result = tuple[str | None, Status, Remark]


def examine(*, send_tests: bool = False, mend: bool = False) -> Iterator[Finding]:
    """A check that fails does not stop the others, unless they need what it checks."""
    try:
        settings = load_settings()
    except Exception as error:
        yield _failure("settings", error)
        return
    yield from _run("settings", partial(_settings, settings))
    yield from _run("home", partial(_home, settings))
    yield from _run("classifier", partial(_classifier, settings))
    yield from _run("framework", partial(_framework, "crewai", "xuanpin_pipelines.crew"))
    yield from _run("framework", partial(_framework, "autogen-agentchat", "xuanpin_risk.negotiation.team"))
    try:
        ctx = AppContext(settings)
    except Exception as error:
        yield _failure("database", error)
        return
    with closing(ctx):
        yield from _run("database", partial(_database, ctx))
        yield from _run("reports", partial(_reports, ctx, mend))
        yield from _run("terms", partial(_terms, ctx))
        yield from _run("source", lambda: (_source(settings, state) for state in source_states(ctx)))
        yield from _run("workers", partial(_workers, ctx))
        yield from _run("channel", partial(_channels, ctx, send_tests))


def _run(check: str, look: Callable[[], Iterable[Result]]) -> Iterator[Finding]:
    try:
        for subject, status, message in look():
            yield Finding(check=check, subject=subject, status=status, message=message)
    except Exception as error:
        yield _failure(check, error)


def _failure(check: str, error: Exception) -> Finding:
    return Finding(check=check, subject=None, status="failed", message=explain(error))


def _result(status: Status, code: str, subject: str | None = None, /, **params: object) -> Result:
    return subject, status, remark(f"doctor.{code}", **params)


def _settings(settings: Settings) -> Iterator[Result]:
    yield _result("ok", "settings", markets=settings.markets, zone=settings.timezone)
    yield from ((name, "warning", notice) for name, notice in unknown_variables().items())


def _home(settings: Settings) -> Iterator[Result]:
    home = settings.home
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    TemporaryFile(dir=home).close()
    free = shutil.disk_usage(home).free // 2**20
    status: Status = "warning" if free < LOW_DISK_MB else "ok"
    yield _result(status, "home", home=home, free=free)


def _classifier(settings: Settings) -> Iterator[Result]:
    (note,) = label_notes([Note(id="trial", text="质量太差了，用了两天就坏了，千万别买")], settings)
    if note.label == "negative":
        yield _result("ok", "version", version=classifier_version(settings))
    else:
        yield _result("failed", "classifier_broken")


def _framework(package: str, module: str) -> Iterator[Result]:
    import_module(module)
    yield _result("ok", "version", package, version=version(package))


def _database(ctx: AppContext) -> Iterator[Result]:
    if fault := snapshot.damage(ctx.database):
        yield _result("failed", "damaged", fault=fault)
        return
    name = f"{'SQLite' if ctx.database.is_sqlite else 'PostgreSQL'} {ctx.database.url.database}"
    count = len(product_ids(ctx))
    yield _result("ok", "database", name=name, count=count)


def _reports(ctx: AppContext, mend: bool) -> Iterator[Result]:
    for product_id, number, mendable in list(damaged_reports(ctx)):
        if not mendable:
            yield _result("warning", "damaged_version", product_id, version=number)
        elif mend:
            mend_report(ctx, product_id)
            yield _result("ok", "mended", product_id)
        else:
            yield _result("failed", "damaged_report", product_id, version=number)


def _terms(ctx: AppContext) -> Iterator[Result]:
    settings = ctx.settings
    every = terms_in_force(ctx)
    in_use = [file for file in every if file.market in (None, *settings.markets)]
    names, oldest = ", ".join(file.name for file in in_use), min(file.as_of for file in in_use)
    yield _result("ok", "terms", names=names, oldest=oldest)
    for file in in_use:
        if file.old:
            yield _result("warning", "old_terms", file.name, as_of=file.as_of, name=file.name)


def _source(settings: Settings, state: SourceState) -> Result:
    """A source that is down costs a report some evidence, and no more, so it is only a warning."""
    name, calls, cap = state.name, state.calls_today or 0, state.daily_cap
    if not state.configured:
        if settings.offline and (name != MODEL or settings.model):
            return _result("off", "offline", name)
        return _result("off", "not_in_use", name)
    if error := state.last_error:
        return name, "warning", error
    if cap is not None and calls >= cap:
        return _result("warning", "used_up", name, cap=cap)
    if not state.last_success_at:
        return _result("ok", "not_called", name)
    return _result("ok", "answered_today" if cap else "answered", name, at=state.last_success_at, calls=calls, cap=cap)


def _workers(ctx: AppContext) -> Iterator[Result]:
    with ctx.database.read() as connection:
        count = len(workers.alive(connection))
        waiting = runs.open_batches(connection) or awaiting_reassessment(ctx)
    if on_standby(ctx):
        yield None, "warning", remark("standby.notice")
    if count:
        yield _result("ok", "workers", count=count)
    elif waiting or list_schedules(ctx):
        yield _result("warning", "jobs_waiting")
    else:
        yield _result("off", "no_worker")


def _channels(ctx: AppContext, send_tests: bool) -> Iterator[Result]:
    states = channel_states(ctx)
    if not states:
        yield _result("failed" if send_tests else "off", "no_channel")
    elif send_tests:
        for name, failure in send_test(ctx).items():
            yield (name, "failed", failure) if failure else _result("ok", "test_sent", name)
    else:
        for state in states:
            waiting = _result("ok", "alerts_waiting", state.name, count=state.waiting)
            yield (state.name, "failed", state.last_error) if state.last_error else waiting
