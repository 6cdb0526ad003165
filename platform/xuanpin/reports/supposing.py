"""Reports that would follow if something were otherwise. Nothing is fetched or stored, and no model is asked."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from xuanpin.evidence.labels import labels_today
from xuanpin.infra.context import AppContext
from xuanpin.reports.reassess import negotiated
from xuanpin.reports.update import by_the_crew, take_snapshot, with_notices
from xuanpin_contracts.crisis import Crisis
from xuanpin_contracts.report import Report
from xuanpin_pipelines.report.changes import what_changed


def what_if(ctx: AppContext, product_id: str, *, as_of: datetime | None = None, cards: Sequence[str] = ()) -> Report:
    """On earlier evidence, or on other cards."""
    terms = ctx.terms().with_cards(cards)
    snapshot = take_snapshot(ctx, product_id, as_of, terms=terms, read_anew=labels_today(ctx, product_id))
    if as_of and as_of < datetime.now(UTC):
        snapshot = snapshot._replace(crisis=None)
    return with_notices(by_the_crew(ctx, negotiated(ctx, snapshot)), [], snapshot.product, ctx.settings)


def try_figures(ctx: AppContext, product_id: str, cells: Mapping[str, str]) -> tuple[Report, Report]:
    """The report as it stands, and as it would be with these cells of the candidates sheet."""
    tried, standing = (negotiated(ctx, take_snapshot(ctx, product_id, cells=c)).without_a_crew() for c in (cells, {}))
    return standing, tried.model_copy(update={"changes": what_changed(standing, tried)})


def foresee(ctx: AppContext, supposed: Crisis) -> Report:
    """If the crisis were stored so."""
    snapshot = take_snapshot(ctx, supposed.product_id, terms=ctx.terms_despite_mistakes())
    return negotiated(ctx, snapshot if supposed.closed_at else snapshot._replace(crisis=supposed)).without_a_crew()
