"""What a soak leaves behind, and what must hold of it. Each check gives the faults that it finds."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from sqlalchemy import select

from faults.soak_seller import Ledger, everything, first_entries
from faults.unreliable import KINDS
from xuanpin.alerts.outbox import crisis_event
from xuanpin.alerts.store import waiting
from xuanpin.crises.service import get_crisis
from xuanpin.infra.digest import digest
from xuanpin.reports import store as reports
from xuanpin.reports.results import read_results
from xuanpin.runs.service import Run, get_run
from xuanpin.runs.tables import run_products
from xuanpin_contracts.results import Results

MOST_MEMORY_GROWTH = 0.05
AGENTS = {"RiskReevaluator", "EvidenceAuditor", "ProfitCalculatorProxy"}
OWN_FAILURES = {"job failed", "product failed", "upkeep failed"}
"""Calls to a source or the model are logged as failed too, but the soak brings those about."""


class Sample(NamedTuple):
    done: int
    megabytes: float
    threads: int


class Version(NamedTuple):
    """All that is checked of a report: ten thousand whole ones do not fit in memory."""

    number: int
    findings: str
    kind: str
    stopped: bool
    crisis_id: str | None
    unnegotiated: bool
    told: tuple | None
    """Its crisis's corrections, notes and hazards."""
    alert: str | None
    cost: Decimal
    payout: Decimal
    own_fees: bool

    @classmethod
    def of(cls, report, previous):
        crisis = report.reassessment
        return cls(
            number=report.version,
            findings=digest(report.model_dump_json(exclude={"version", "created_at", "changes", "usage"})),
            kind=report.kind,
            stopped=report.verdict == "stop",
            crisis_id=crisis and crisis.crisis_id,
            unnegotiated=bool(crisis and not crisis.transcript),
            told=crisis and (crisis.corrections, crisis.negative_notes, list(crisis.hazards)),
            alert=crisis_event(previous, report),
            cost=report.cost.amount,
            payout=sum(result.payout.amount for result in report.results),
            own_fees=any(line.basis == "measured" for market in report.markets for line in market.lines),
        )


@dataclass(frozen=True)
class Soaked:
    seconds: float
    threads: int
    calls: dict
    lives: list
    """The samples of each of the server's processes."""
    cut_short: int
    """The requests that a kill left without an answer."""
    mishaps: list
    ledger: Ledger
    heard: list
    """Each alert that reached the webhook."""
    log: str
    run: Run | None = None
    products: list | None = None
    reports: dict | None = None
    crises: list | None = None
    results: Results | None = None
    histories: dict | None = None
    """By file or edited product: its own entries, those that undo them, and so on."""

    @property
    def kills(self):
        return len(self.lives) - 1

    def latest(self, product_id):
        return self.reports[product_id][-1]


def backlog(shop):
    """The reports and alerts that the worker still owes."""
    with shop.database.read() as connection:
        owed = [product for product in reports.outdated(connection) if product.reported or product.in_crisis]
        return len(owed) + sum(waiting(connection).values())


def left_behind(shop, run_id, ledger, noting):
    """The fields of `Soaked` that are stored. One that cannot be read does not keep the others out."""
    done = select(run_products.c.product_id).where(run_products.c.version > 0)
    found = {}
    with shop.database.read() as connection:
        for name, read in {
            "run": lambda: get_run(shop, run_id),
            "products": lambda: connection.scalars(done).all(),
            "reports": lambda: _versions(connection),
            "crises": lambda: [get_crisis(shop, answers[0]) for answers in ledger.answers.values()],
            "results": lambda: read_results(shop),
            "histories": lambda: _histories(connection, ledger.undos),
        }.items():
            with noting(f"reading the {name}"):
                found[name] = read()
    return found


def _versions(connection):
    versions = defaultdict(list)
    for product_id, newest in reports.ranked_versions(connection):
        previous = None
        for number in range(1, newest + 2):
            if report := reports.find(connection, product_id, number):
                versions[product_id].append(Version.of(report, previous))
                previous = report
    return dict(versions)


def _histories(connection, names):
    entries, histories = everything(connection), {}
    for name in names:
        histories[name] = chain = first_entries(connection, name)
        for entry in chain:
            chain += [one for one in entries if one.undoes == entry.id]
    return histories


def mishaps(soaked):
    """A refused request, a stall, or a server that died by itself."""
    return soaked.mishaps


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
    """Only the seller takes anything back, so a product that they left alone never returns to an earlier report."""
    ledger = soaked.ledger
    touched = {
        *ledger.answers,
        *ledger.costs,
        *(sku for paid in ledger.statements.values() for sku, _ in paid.values()),
    }
    for product_id, versions in soaked.reports.items():
        findings = [version.findings for version in versions]
        returned = product_id not in touched and len(set(findings)) < len(findings)
        if returned or any(one == next_one for one, next_one in pairwise(findings)):
            yield f"{product_id} has the same report twice"


def crises_not_reassessed_once(soaked):
    ledger = soaked.ledger
    for crisis in soaked.crises:
        product_id = crisis.product_id
        versions = [version for version in soaked.reports.get(product_id, []) if version.crisis_id]
        if {*ledger.answers[product_id], *(version.crisis_id for version in versions)} != {crisis.id}:
            yield f"{product_id} has several crises"
        replaced = [event.replaced for event in crisis.events if event.source == "reported"]
        if replaced != ([True, False] if product_id in ledger.corrections else [False]):
            yield f"{crisis.id}, or its correction, was not heard exactly once"
        if product_id not in ledger.withdrawn and (
            crisis.status != "open" or not versions or versions[-1] != soaked.latest(product_id)
        ):
            yield f"{crisis.id} is not in the latest report"
        if sum(version.unnegotiated for version in versions) > 1:
            yield f"the stop of {crisis.id} was published twice"


def corrections_not_followed(soaked):
    for product_id in soaked.ledger.corrections.keys() - soaked.ledger.withdrawn:
        said, latest = soaked.ledger.corrections[product_id], soaked.latest(product_id)
        if (latest.told, latest.stopped) != ((1, said["negative_notes"], said["hazards"]), bool(said["hazards"])):
            yield f"{product_id} was corrected to {said}, but its report is {latest}"


def withdrawals_not_followed(soaked):
    """One that is withdrawn at once may leave a product that the run has not reached with no report at all."""
    for crisis in soaked.crises:
        if crisis.product_id in soaked.ledger.withdrawn:
            versions = soaked.reports.get(crisis.product_id, [])
            lingers = any(latest.crisis_id or latest.stopped for latest in versions[-1:])
            if crisis.status != "withdrawn" or lingers or any(version.kind == "recovery" for version in versions):
                yield f"{crisis.id} was withdrawn, but is {crisis.status}, with {versions[-1:]}"


def payouts_wrong(soaked):
    """To the cent: in the shop's total, in each SKU's result, and in each product's latest report."""
    paid, results = soaked.ledger.payouts(), soaked.results
    if (total := sum(shop.payout.amount for shop in results.shops)) != sum(paid.values()):
        yield f"the shop was paid {sum(paid.values())}, not {total}"
    booked = {item.product_id: item.payout.amount for item in results.items}
    booked |= {line.sku: line.payout.amount for line in results.unassigned}
    for sku in paid.keys() | booked.keys():
        if booked.get(sku, 0) != paid.get(sku, 0):
            yield f"{sku} was paid {paid.get(sku)}, but its result has {booked.get(sku)}"
    for product_id in soaked.reports:
        if (payout := soaked.latest(product_id).payout) != paid.get(product_id, 0):
            yield f"{product_id} was paid {paid.get(product_id)}, but its report has {payout}"


def reports_left_stale(soaked):
    for product_id in soaked.reports:
        if not soaked.latest(product_id).own_fees:
            yield f"{product_id} lacks the fees that the first statement showed"
    for product_id in soaked.ledger.costs:
        if (cost := soaked.latest(product_id).cost) != soaked.ledger.cost_of(product_id):
            yield f"{product_id} costs {soaked.ledger.cost_of(product_id)}, but its report has {cost}"


def undos_not_taken_once(soaked):
    for name, undos in soaked.ledger.undos.items():
        undone = [entry.undone for entry in soaked.histories[name]]
        if undone != [bool(later % 2) for later in range(undos, -1, -1)]:
            yield f"{name} had {undos} undos, but its history is {soaked.histories[name]}"


def alerts_lost_or_doubled(soaked):
    """A kill may cut one send short. That alert comes again, under the same id."""
    owed = {(name, one.number, one.alert) for name, versions in soaked.reports.items() for one in versions if one.alert}
    heard = Counter(
        (alert["data"]["product_id"], alert["data"].get("version"), alert["type"]) for alert in soaked.heard
    )
    yield from (f"{alert} never came" for alert in owed - heard.keys())
    yield from (f"{alert} came without cause" for alert in heard.keys() - owed)
    if (repeats := heard.total() - len(heard)) > soaked.kills:
        yield f"{repeats} came twice"
    # The seller reports, corrects and withdraws each crisis at most once.
    told = Counter((product_id, event) for product_id, _, event in heard)
    yield from (f"{news} was told {count} times" for news, count in told.items() if count > 1)
    for product_id in soaked.ledger.answers.keys() - soaked.ledger.withdrawn:
        if not told[product_id, "crisis.opened"]:
            yield f"the crisis of {product_id} was never told"


def handoffs_failed(soaked):
    """A job that fails is tried again, so only the log would show it."""
    for crisis in soaked.crises:
        speakers = {turn.speaker for turn in crisis.adjustment.transcript} if crisis.adjustment else set()
        if speakers != AGENTS and crisis.product_id not in soaked.ledger.withdrawn:
            yield f"{crisis.id} has no adjustment from the whole team"
    for line in soaked.log.splitlines():
        entry = json.loads(line) if line.startswith("{") and line.endswith("}") else {}
        if "Traceback" in line or entry.get("level") == "error" or entry.get("event") in OWN_FAILURES:
            yield line


def levels(life, measure):
    """Its median in the second quarter of a process's work, when it is warm, and in the last."""
    quarter = len(life) // 4 or 1
    return [median(getattr(one, measure) for one in part) for part in (life[quarter : 2 * quarter], life[-quarter:])]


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
    mishaps,
    run_unfinished,
    reports_lost,
    reports_doubled,
    reports_left_stale,
    crises_not_reassessed_once,
    corrections_not_followed,
    withdrawals_not_followed,
    payouts_wrong,
    undos_not_taken_once,
    alerts_lost_or_doubled,
    handoffs_failed,
    memory_grew,
    threads_grew,
    faults_never_met,
)


def faults_of(soaked):
    return {check.__name__: list(_guarded(check, soaked)) for check in CHECKS}


def _guarded(check, soaked):
    try:
        yield from check(soaked)
    except Exception as error:
        yield f"could not be checked: {error!r}"
