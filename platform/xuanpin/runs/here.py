"""A run in this process, for someone who waits for it and may have no worker."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from xuanpin.evidence.delivery import Owner
from xuanpin.evidence.editing import add_products
from xuanpin.evidence.filing import give_file
from xuanpin.evidence.ingest import Ingested, describe
from xuanpin.evidence.service import Imported, import_paths
from xuanpin.infra.context import AppContext
from xuanpin.plans.requests import PlanRequest
from xuanpin.plans.service import awaiting_reports, checked_plan
from xuanpin.products.service import identify
from xuanpin.products.service import product_ids as all_product_ids
from xuanpin.reports.packing import Document, pack, unpack
from xuanpin.reports.service import get_report, ranking, reports_of
from xuanpin.reports.supposing import what_if
from xuanpin.reports.update import current_report, detect_crises, publish_stop, update_report
from xuanpin.runs.service import check_run_size
from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.evidence import fold
from xuanpin_contracts.plan import Plan
from xuanpin_contracts.report import RankingRow, Report
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.report.ranking import rank_key, ranking_row

T = TypeVar("T")


class Onlooker(Protocol):
    def each(self, product_ids: Collection[str], work: Callable[[str], T]) -> dict[str, T]:
        """The result of each product that did not fail."""

    def warn(self, message: Remark, about: str) -> None: ...

    def tell_imported(self, imported: Imported) -> None: ...

    def send_alerts(self) -> None: ...


class Ranked(NamedTuple):
    rows: Sequence[RankingRow]
    reports: Callable[[], Iterator[Report]]


def bring_in(
    ctx: AppContext, onlooker: Onlooker, paths: Sequence[Path], options: ReadOptions, owner: Owner
) -> Imported:
    """Makes no report but for a crisis."""
    onlooker.tell_imported(imported := import_paths(ctx, paths, options, owner))
    reassess(ctx, onlooker)
    return imported


def assign(ctx: AppContext, onlooker: Onlooker, file_id: int, owner: Owner) -> Ingested:
    """Gives a stored file an owner, beside any that it has."""
    give_file(ctx, file_id, owner, as_well=True)
    reassess(ctx, onlooker)
    return describe(ctx, file_id)


def report_on(
    ctx: AppContext,
    onlooker: Onlooker,
    targets: Sequence[Path | str],
    options: ReadOptions,
    as_of: datetime | None = None,
    cards: Sequence[str] = (),
) -> Ranked | None:
    """On the products that these files serve or these texts name, or else on all. None if no target was of use."""
    ctx.terms().with_cards(cards)  # All that was typed is checked before anything is stored.
    named = [identify(ctx, target) for target in targets if isinstance(target, str)]
    imported = import_paths(ctx, [target for target in targets if isinstance(target, Path)], options)
    onlooker.tell_imported(imported)
    if imported.failures and not (imported.files or named):
        return None
    add_products(ctx, named)
    ids = sorted({*imported.products, *(one.product_id for one in named)}) if targets else all_product_ids(ctx)
    return _imagine(ctx, onlooker, ids, as_of, cards) if as_of or cards else _analyse(ctx, onlooker, ids)


def plan_afresh(ctx: AppContext, onlooker: Onlooker, request: PlanRequest) -> Plan:
    onlooker.each(awaiting_reports(ctx), lambda product_id: update_report(ctx, product_id))
    return checked_plan(ctx, request)


def _analyse(ctx: AppContext, onlooker: Onlooker, product_ids: Collection[str]) -> Ranked:
    check_run_size(len(product_ids))
    reassess(ctx, onlooker)
    done = onlooker.each(product_ids, lambda product_id: update_report(ctx, product_id, fetch=True))
    for product_id in sorted(product_id for product_id, saved in done.items() if saved.flipped):
        changes = get_report(ctx, product_id, done[product_id].version).changes
        onlooker.warn(remark("error.several", causes=changes), product_id)
    reassess(ctx, onlooker)  # What was fetched may have opened a crisis, or serve another product too.
    if overtaken := [row.product_id for row in ranking(ctx, only=done) if row.outdated]:
        onlooker.each(overtaken, lambda product_id: update_report(ctx, product_id))
    rows = ranking(ctx, only=done)
    return Ranked(rows, lambda: reports_of(ctx, rows))


def _imagine(
    ctx: AppContext, onlooker: Onlooker, product_ids: Collection[str], as_of: datetime | None, cards: Sequence[str]
) -> Ranked:
    """The ranking on earlier evidence or other cards. Its reports are held packed, and never stored."""

    def imagined(product_id: str) -> tuple[RankingRow, bytes]:
        report = what_if(ctx, product_id, as_of=as_of, cards=cards)
        return ranking_row(report), pack(Document.of(report))

    reassess(ctx, onlooker)
    done, excluded = onlooker.each(product_ids, imagined), set(map(fold, ctx.settings.excluded_brands))
    rows = sorted((row for row, _ in done.values() if fold(row.brand or "") not in excluded), key=rank_key)
    return Ranked(rows, lambda: (unpack(done[row.product_id][1]).report() for row in rows))


def reassess(ctx: AppContext, onlooker: Onlooker) -> dict[str, Report]:
    """Every product whose crisis has opened, grown or ended."""
    publish_stops(ctx, onlooker, waiting := detect_crises(ctx))
    settled = onlooker.each(waiting, lambda product_id: current_report(ctx, product_id))
    for product_id, report in settled.items():
        code = "settled.in_crisis" if report.reassessment else "settled.over"
        onlooker.warn(remark(code, verdict=report.verdict), product_id)
    return settled


def publish_stops(ctx: AppContext, onlooker: Onlooker, product_ids: Iterable[str]) -> None:
    """The seller and the team hear of a stop before the negotiation begins."""
    if stopped := [product_id for product_id in product_ids if publish_stop(ctx, product_id)]:
        for product_id in stopped:
            onlooker.warn(remark("cli.stop_now"), product_id)
        onlooker.send_alerts()
