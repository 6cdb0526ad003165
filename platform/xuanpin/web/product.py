"""One product: its report and figures, its versions and its notes."""

from typing import Any, get_args

from starlette.responses import Response

from xuanpin.crises.service import open_crisis
from xuanpin.evidence.browse import search_notes
from xuanpin.evidence.editing import store_change
from xuanpin.products.service import get_product
from xuanpin.render.html import report_html
from xuanpin.render.money_sections import comparison
from xuanpin.render.names import safe_name
from xuanpin.reports import browse
from xuanpin.reports.edits import correct_label, edit_product
from xuanpin.reports.hazards import Ruling, rule_on_hazard
from xuanpin.reports.searches import searches_for
from xuanpin.reports.service import get_report
from xuanpin.reports.supposing import try_figures
from xuanpin.web.routing import Pages
from xuanpin.web.visit import Visit, attachment, product_url, redirect
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Label
from xuanpin_contracts.money import MARKET_CURRENCY
from xuanpin_contracts.product import GoodsKind
from xuanpin_contracts.sentiment import HazardKind
from xuanpin_pipelines.files.readers.candidate_columns import headed
from xuanpin_pipelines.files.readers.candidates import COLUMNS, candidate_cells
from xuanpin_pipelines.profit.markets import markets_of

LABELS: tuple[Label, ...] = get_args(Label)

pages = Pages()


def heading(visit: Visit, product_id: str) -> dict[str, Any]:
    """What the bar above each of a product's pages shows."""
    ctx = visit.ctx
    return {
        "product": browse.named(ctx, product_id),
        "stored": get_product(ctx, product_id),
        "crisis": open_crisis(ctx, product_id),
    }


@pages.get("/products/{product_id:path}")
def report_page(visit: Visit, product_id: str) -> Response:
    ctx, top, version = visit.ctx, heading(visit, product_id), visit.number("version")
    reported = top["product"].row is not None
    stored = candidate_cells(top["stored"].sheet)
    changed, tried, shifts = _changed_cells(visit), None, None
    if changed and visit.request.method == "GET":
        with visit.refusable():
            standing, tried = try_figures(ctx, product_id, headed(changed, visit.words.language))
            shifts = comparison(standing, tried, visit.words)
    return visit.show(
        "product",
        report=get_report(ctx, product_id, version) if reported or version else None,
        searches=searches_for(ctx, product_id) if reported else [],
        cells=stored | changed,
        tried=tried,
        shifts=shifts,
        stored_cells=stored,
        currencies=MARKET_CURRENCY,
        markets=markets_of(top["stored"].sheet, ctx.settings),
        goods_kinds=get_args(GoodsKind),
        **top,
    )


@pages.post("/products/{product_id:path}", back=report_page)
def edit(visit: Visit, product_id: str) -> Response:
    before = browse.named(visit.ctx, product_id).row
    cells = _changed_cells(visit)
    shown = {name: visit.typed(f"was_{name}") for name in cells}
    report = edit_product(visit.ctx, product_id, headed(cells, visit.words.language), shown)
    return redirect(product_url(product_id, done="same" if before and before.version == report.version else "saved"))


def _changed_cells(visit: Visit) -> dict[str, str]:
    """A form left open must not undo what was imported meanwhile, so each field comes with what it first showed."""
    sent = visit.form or visit.request.query_params  # Figures that are only tried come in the address.
    typed = {name: "; ".join(str(v).strip() for v in sent.getlist(name)) for name in COLUMNS if f"was_{name}" in sent}
    return {name: cell for name, cell in typed.items() if cell != str(sent[f"was_{name}"]).strip()}


@pages.get("/versions/{product_id:path}")
def versions_page(visit: Visit, product_id: str) -> Response:
    top = heading(visit, product_id)
    return visit.show("versions", page=browse.versions(visit.ctx, top["product"], visit.number("page")), **top)


@pages.get("/notes/{product_id:path}")
def notes_page(visit: Visit, product_id: str) -> Response:
    kind, text = visit.query("kind"), visit.query("q")
    scope, page = search_notes(visit.ctx, product_id, kind, text, visit.number("page"))
    return visit.show("notes", scope=scope, page=page, labels=LABELS, **heading(visit, product_id))


@pages.post("/notes/{product_id:path}")
def relabel(visit: Visit, product_id: str) -> Response:
    label = next((label for label in LABELS if label == visit.typed("label")), None)
    if label is None:
        raise BadInput("web.error.choose_label")
    correct_label(visit.ctx, product_id, visit.typed("note"), label)
    return redirect(f"{visit.link(done='labelled')}#note-{visit.typed('note')}")


@pages.post("/hazards/{product_id:path}", back=report_page)
def rule(visit: Visit, product_id: str) -> Response:
    kind = next((kind for kind in get_args(HazardKind) if kind == visit.typed("kind")), None)
    ruling = next((ruling for ruling in get_args(Ruling) if ruling == visit.typed("ruling")), None)
    if kind is None or ruling is None:
        raise BadInput("hazard_warning.choose")
    rule_on_hazard(visit.ctx, product_id, kind, ruling, visit.number("authors"))
    return redirect(product_url(product_id, done=f"hazard_{ruling}"))


@pages.post("/watch/{product_id:path}")
def watch(visit: Visit, product_id: str) -> Response:
    watched = bool(visit.typed("on"))
    store_change(visit.ctx, product_id, watched=watched)
    return redirect(product_url(product_id, done="watched" if watched else "unwatched"))


@pages.post("/archive/{product_id:path}")
def archive(visit: Visit, product_id: str) -> Response:
    archived = bool(visit.typed("on"))
    store_change(visit.ctx, product_id, archived=archived)
    return redirect(product_url(product_id, done=None if archived else "restored"))


@pages.get("/downloads/products/{product_id:path}")
def download(visit: Visit, product_id: str) -> Response:
    report = get_report(visit.ctx, product_id, visit.number("version"))
    page = report_html(report, visit.words.language, visit.ctx.settings.timezone)
    return attachment(f"{safe_name(product_id)}.html", page.encode())
