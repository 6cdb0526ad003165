"""What a soak leaves behind, and what must hold of it. Each check gives the faults that it finds."""

import json
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from sqlalchemy import select

from faults.unreliable import KINDS
from xuanpin.infra.digest import digest
from xuanpin.reports import tables
from xuanpin.reports.store import find
from xuanpin.runs.service import Run
from xuanpin.runs.tables import run_products

MOST_MEMORY_GROWTH = 0.05
AGENTS = {"RiskReevaluator", "EvidenceAuditor", "ProfitCalculatorProxy"}
OWN_FAILURES = {"job failed", "product failed", "upkeep failed"}
"""Calls to a source or the model are logged as failed too, but the soak brings those about."""


class Sample(NamedTuple):
    done: int
    megabytes: float
    threads: int


class Version(NamedTuple):
    number: int
    findings: str
    crisis_id: str | None
    unnegotiated: bool


@dataclass(frozen=True)
class Soaked:
    products: list
    run: Run
    seconds: float
    threads: int
    calls: dict
    lives: list
    """The samples of each of the server's processes."""
    answers: dict
    """By product, the id that each post of its crisis was answered with."""
    crises: list
    reports: dict
    log: str

    @property
    def kills(self):
        return len(self.lives) - 1


def counted_as_done(shop):
    with shop.database.read() as connection:
        return connection.scalars(select(run_products.c.product_id).where(run_products.c.version > 0)).all()


def stored_reports(shop):
    versions = defaultdict(list)
    with shop.database.read() as connection:
        for row in connection.execute(select(tables.reports).order_by(tables.reports.c.version)).all():
            report = find(connection, row.product_id, row.version)
            findings = digest(report.model_dump_json(exclude={"version", "created_at", "changes", "usage"}))
            crisis = report.reassessment
            unnegotiated = bool(crisis and not crisis.transcript)
            versions[row.product_id].append(Version(row.version, findings, crisis and crisis.crisis_id, unnegotiated))
    return dict(versions)


def run_unfinished(soaked):
    run = soaked.run
    if run.status != "finished" or not run.done == run.total == len(soaked.products):
        yield f"the run is {run.status}, with {run.done} done and {run.failed} failed of {run.total}"


def reports_lost(soaked):
    for product_id in soaked.products:
        numbers = [version.number for version in soaked.reports.get(product_id, [])]
        if not numbers or numbers != list(range(1, len(numbers) + 1)):
            yield f"{product_id} has versions {numbers}"


def reports_doubled(soaked):
    for product_id, versions in soaked.reports.items():
        if any(one.findings == next_one.findings for one, next_one in pairwise(versions)):
            yield f"{product_id} has the same report twice"
    # One that was under way at a kill is made again, and a trend that it shares may have arrived meanwhile.
    again = [name for name, versions in soaked.reports.items() if len(versions) > 1 and name not in soaked.answers]
    if len(again) > soaked.kills * soaked.threads:
        yield f"{len(again)} products with no crisis have several versions"


def crises_not_reassessed_once(soaked):
    for crisis in soaked.crises:
        versions = [version for version in soaked.reports.get(crisis.product_id, []) if version.crisis_id]
        if {*soaked.answers[crisis.product_id], *(version.crisis_id for version in versions)} != {crisis.id}:
            yield f"{crisis.product_id} has several crises"
        if [event.source for event in crisis.events].count("reported") != 1:
            yield f"{crisis.id} was not heard exactly once"
        if crisis.status != "open" or not versions or versions[-1] != soaked.reports[crisis.product_id][-1]:
            yield f"{crisis.id} is not in the latest report"
        if sum(version.unnegotiated for version in versions) > 1:
            yield f"the stop of {crisis.id} was published twice"


def handoffs_failed(soaked):
    """A job that fails is tried again, so only the log would show it."""
    for crisis in soaked.crises:
        if not crisis.adjustment or {turn.speaker for turn in crisis.adjustment.transcript} != AGENTS:
            yield f"{crisis.id} has no adjustment from the whole team"
    for line in soaked.log.splitlines():
        entry = json.loads(line) if line.startswith("{") and line.endswith("}") else {}
        if "Traceback" in line or entry.get("level") == "error" or entry.get("event") in OWN_FAILURES:
            yield line


def levels(life, measure):
    """Its median in the second quarter of a process's work, when it is warm, and in the last."""
    first, last = life[0].done, life[-1].done
    second_quarter = [one for one in life if 1 / 4 <= (one.done - first) / (last - first) <= 1 / 2]
    last_quarter = [one for one in life if (one.done - first) / (last - first) >= 3 / 4]
    return [median(getattr(one, measure) for one in quarter) for quarter in (second_quarter, last_quarter)]


def memory_grew(soaked):
    early, late = levels(soaked.lives[-1], "megabytes")
    if late > early * (1 + MOST_MEMORY_GROWTH):
        yield f"from {early:.0f} MB to {late:.0f} MB"


def threads_grew(soaked):
    """Their number swings with the work in hand, by up to two for each product under way."""
    early, late = levels(soaked.lives[-1], "threads")
    if late > early + 2 * soaked.threads:
        yield f"from {early:.0f} threads to {late:.0f}"


def faults_never_met(soaked):
    for name, calls in soaked.calls.items():
        yield from (f"no {kind} from the {name}" for kind in ("sound", *KINDS) if not calls[kind])


CHECKS = (
    run_unfinished,
    reports_lost,
    reports_doubled,
    crises_not_reassessed_once,
    handoffs_failed,
    memory_grew,
    threads_grew,
    faults_never_met,
)


def faults_of(soaked):
    return {check.__name__: list(check(soaked)) for check in CHECKS}
