"""Bringing one product's report up to date: gather, detect, take a snapshot, compute once, save."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from xuanpin import __version__
from xuanpin.crises import store as crises
from xuanpin.crises.detection import detect
from xuanpin.crises.lapsing import reconsider_closed
from xuanpin.evidence.gathering import gather
from xuanpin.evidence.labels import renew_labels
from xuanpin.evidence.rates import rates_notices, refresh_rates
from xuanpin.evidence.snapshot import read_evidence
from xuanpin.infra import telemetry
from xuanpin.infra.call_cache import CallCache, setup_digest
from xuanpin.infra.context import AppContext
from xuanpin.infra.digest import digest
from xuanpin.infra.settings import Settings
from xuanpin.products import store as products
from xuanpin.products.rules import POLICIES
from xuanpin.products.service import get_product
from xuanpin.products.store import Product
from xuanpin.reports import store as reports
from xuanpin.reports.prose import with_prose
from xuanpin.reports.reassess import judged, negotiated
from xuanpin.reports.saving import Saved, Snapshot, save
from xuanpin.reports.searches import with_searches
from xuanpin.reports.service import awaiting_reassessment, get_report
from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import Usage
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.report import Report
from xuanpin_contracts.sentiment import LabelledNote
from xuanpin_pipelines.files.readers.candidates import edit_candidate
from xuanpin_pipelines.plan.suppliers import supplied, supply_of
from xuanpin_pipelines.profit.terms import Terms
from xuanpin_pipelines.runner import run_within
from xuanpin_pipelines.sentiment.labelling import classifier_version
from xuanpin_pipelines.stages import Stages
from xuanpin_risk.detector.watch import worth_watching


def current_report(ctx: AppContext, product_id: str) -> Report:
    """The report that follows from what is stored now. Nothing is fetched for it."""
    update_report(ctx, product_id)
    return get_report(ctx, product_id)


def update_report(ctx: AppContext, product_id: str, *, fetch: bool = False) -> Saved:
    """With `fetch`, stale evidence is fetched first. The version stays while nothing in the report would change."""
    settings = ctx.settings
    if fetch:
        refresh_rates(ctx)
    with ctx.database.read() as connection:
        product, latest = products.get(connection, product_id), reports.latest(connection, product_id)
    due = fetch and product.due_at and product.due_at <= datetime.now(UTC)
    if latest and not (due or product.outdated) and latest.inputs_digest == _inputs_digest(ctx, product, ctx.terms()):
        return Saved(latest.version, is_new=False)

    stops: dict[int, Saved | None] = {}

    def look_for_a_stop() -> None:
        """Once for each revision: what is gathered may open a crisis."""
        if (revision := get_product(ctx, product_id).revision) not in stops:
            detect(ctx, [product_id])
            stops[revision] = publish_stop(ctx, product_id)

    if product.in_crisis:
        look_for_a_stop()
    elif latest:
        reconsider_closed(ctx, [product_id])
    model = ctx.model(Usage(model_calls=settings.model_calls_per_product, tokens=settings.model_tokens_per_product))
    calls = CallCache(ctx, Deadline(settings.run_seconds) if fetch else None)
    gather(ctx, product.candidate, calls, model, before_waiting=look_for_a_stop)
    snapshot = take_snapshot(ctx, product_id)
    heard, classifier = snapshot.stages.evidence, classifier_version(settings)
    if any(note.classifier != classifier for note in (*heard.notes, *heard.group_notes)):
        renew_labels(ctx, product_id)
        snapshot = take_snapshot(ctx, product_id)
    if snapshot.crisis or worth_watching(snapshot.stages.evidence.notes, snapshot.stages.now, settings):
        look_for_a_stop()
        if get_product(ctx, product_id).revision != snapshot.product.revision:
            snapshot = take_snapshot(ctx, product_id)

    inputs = _inputs_digest(ctx, snapshot.product, snapshot.stages.terms)
    stages = negotiated(ctx, snapshot, with_model=True)
    report, adjustment = by_the_crew(ctx, stages), stages.adjustment
    if model:
        report = with_prose(report, settings.lang, model, calls)
    report = with_notices(report, [*calls.notices, *rates_notices(ctx)], snapshot.product, settings)
    spent = [part.usage for part in (model, adjustment) if part]
    usage = Usage(model_calls=sum(part.model_calls for part in spent), tokens=sum(part.tokens for part in spent))
    saved = save(ctx, snapshot, report.model_copy(update={"usage": usage}), adjustment, inputs, calls.due_at)
    if saved is None:
        return update_report(ctx, product_id)
    return replace(saved, flipped=True) if any(stop and stop.flipped for stop in stops.values()) else saved


def publish_stop(ctx: AppContext, product_id: str) -> Saved | None:
    """Stores a stop that the product's crisis newly calls for. It waits for no framework, source or model."""
    with ctx.database.read() as connection:
        crisis = crises.find_open(connection, product_id)
    if crisis is None or crisis.stops_sales:
        return None
    snapshot = take_snapshot(ctx, product_id, terms=ctx.terms_despite_mistakes())
    stages = judged(ctx, snapshot)
    if not (stages.adjustment and stages.adjustment.stops_sales):
        return None
    return save(ctx, snapshot, stages.without_a_crew(), stages.adjustment)


def detect_crises(ctx: AppContext) -> list[str]:
    """Runs the detector on the facts that have come in, and gives the products that await a reassessment."""
    with ctx.database.read() as connection:
        outdated = reports.outdated(connection)
    detect(ctx, (product.product_id for product in outdated if not product.archived))
    return sorted(awaiting_reassessment(ctx))


def take_snapshot(
    ctx: AppContext,
    product_id: str,
    until: datetime | None = None,
    cells: Mapping[str, str] | None = None,
    *,
    terms: Terms | None = None,
    read_anew: Mapping[int, LabelledNote] | None = None,
) -> Snapshot:
    terms = terms or ctx.terms()
    with ctx.database.frozen() as connection:
        product = products.get(connection, product_id)
        crisis = crises.find_open(connection, product_id) if product.in_crisis else None
        evidence = read_evidence(connection, product_id, until, read_anew)
    if cells:
        sheet = edit_candidate(product.sheet, cells)
        if sheet.cost and sheet.cost != product.sheet.cost:  # A cheaper quote would hide the cost that is tried.
            evidence = replace(evidence, quotes=())
        product = replace(product, sheet=sheet)
    now = until or datetime.now(ZoneInfo(ctx.settings.timezone))
    supply = supply_of(product.candidate, evidence.quotes, terms.rates)
    candidate = supplied(product.candidate, supply.deals, ctx.settings)
    return Snapshot(product, crisis, Stages(candidate, evidence, terms, ctx.settings, ctx.settings, now, supply=supply))


def by_the_crew(ctx: AppContext, stages: Stages) -> Report:
    from xuanpin_pipelines.crew import run_crew  # Takes seconds, and an unchanged product does not need it.

    return run_within(ctx.settings.run_seconds, lambda deadline: run_crew(stages, deadline, telemetry.stage))


def with_notices(report: Report, notices: Sequence[Remark], product: Product, settings: Settings) -> Report:
    words = product.model_words
    columns = {"keyword": words.keyword, "group": words.kind}
    columns |= {f"keyword_{market.lower()}": words.trend_terms.get(market) for market in settings.markets}
    if chosen := [f"{column}={word}" for column, word in columns.items() if word]:
        notices = [*notices, remark("live.model_words", words=chosen)]
    report = with_searches(report, product, settings)
    return report.model_copy(update={"warnings": (*report.warnings, *dict.fromkeys(notices))})


def _inputs_digest(ctx: AppContext, product: Product, terms: Terms) -> str:
    """Stands for all that a report follows from. The day is in it because offers, cards and rates grow old."""
    settings = ctx.settings
    return digest(
        f"{product.revision} {settings.today} {__version__} {settings.model and settings.lang}",
        settings.model_dump_json(include=POLICIES),
        setup_digest(settings),
        terms.digest,
        classifier_version(settings),
        *(notice.code for notice in rates_notices(ctx)),
    )
