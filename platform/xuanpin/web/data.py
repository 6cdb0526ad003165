"""Bringing data in, seeing what was read, and running the analysis."""

import re
from collections.abc import Mapping

from starlette.responses import JSONResponse, Response

from xuanpin.evidence.browse import first_records, list_files, stored_file
from xuanpin.evidence.filing import why_not_movable
from xuanpin.evidence.ingest import Owner, describe
from xuanpin.evidence.inspect import PREVIEWED_RECORDS
from xuanpin.evidence.preview import preview
from xuanpin.evidence.service import Imported, import_uploads, unmatched_files
from xuanpin.infra.paging import page_of
from xuanpin.infra.workers import live_workers
from xuanpin.products.service import id_of
from xuanpin.reports import browse
from xuanpin.reports.edits import move_file
from xuanpin.runs import service as runs
from xuanpin.web.columns import columns_page, doubtful_files, sent_columns, sent_files
from xuanpin.web.routing import Pages
from xuanpin.web.visit import Visit, redirect, url, whole_number
from xuanpin_contracts.errors import BadInput, TooLarge
from xuanpin_contracts.statements import STATEMENT_ROWS

MAX_PASTED = 1000
RECENT = 8
PRODUCTS_NAMED = 12

pages = Pages()


@pages.get("/data")
def data_page(visit: Visit, imported: Imported | None = None, doubtful: Mapping[str, object] = {}) -> Response:
    ctx = visit.ctx
    return visit.show(
        "data",
        imported=imported,
        doubtful=doubtful,
        statement_kinds=STATEMENT_ROWS,
        unmatched=unmatched_files(ctx),
        files=list_files(ctx, limit=RECENT),
        runs=runs.list_runs(ctx, RECENT),
        has_products=bool(browse.shelf_sizes(ctx)["active"]),
    )


@pages.post("/data", back=data_page, uploads=True)
def upload(visit: Visit) -> Response:
    encoding, currency = visit.typed("encoding"), visit.typed("currency")
    files = sent_files(visit)
    imported = import_uploads(visit.ctx, files, _owner(visit), encoding, currency, sent_columns(visit))
    return data_page(visit, imported=imported, doubtful=doubtful_files(visit, files, imported))


@pages.post("/data/columns", back=data_page, uploads=True, needs="read")
def preview_columns(visit: Visit) -> Response:
    return columns_page(visit)


def _owner(visit: Visit) -> Owner:
    """A product's name will do for its id."""
    product = visit.typed("product")
    return Owner(id_of(visit.ctx, product) if product else None, visit.typed("group") or None)


@pages.get("/suggestions")
def suggestions(visit: Visit) -> Response:
    """For a field in which a product is chosen."""
    return JSONResponse([[product.id, product.name] for product in browse.find_products(visit.ctx, visit.query("q"))])


@pages.post("/data/asins", back=data_page)
def paste(visit: Visit) -> Response:
    # A link may hold commas; a list of ASINs may be parted by them.
    pasted = re.findall(r"https?://\S+|[^\s,，;；、]+", visit.typed("asins"))
    if not pasted:
        raise BadInput("web.error.paste_first")
    if len(pasted) > MAX_PASTED:
        raise TooLarge("web.error.too_many_pasted", limit=MAX_PASTED)
    return redirect(f"/runs/{runs.start_run_of(visit.ctx, pasted).id}")


@pages.get("/files/{number}")
def file_page(visit: Visit, number: str) -> Response:
    ctx = visit.ctx
    file = describe(ctx, whole_number(number))
    return visit.show(
        "file",
        file=file,
        problems=page_of(file.problems, visit.number("page")),
        preview=preview(file.kind, first_records(ctx, file.id, PREVIEWED_RECORDS), visit.words),
        served=[browse.named(ctx, product_id) for product_id in file.products[:PRODUCTS_NAMED]],
        owners=stored_file(ctx, file.id).owners,
        movable=not why_not_movable(file.kind, file.format, file.records),
    )


@pages.post("/files/{number}", back=file_page)
def move(visit: Visit, number: str) -> Response:
    move_file(visit.ctx, file_id := whole_number(number), _owner(visit))
    return redirect(url(f"/files/{file_id}", done="moved"))


@pages.post("/runs")
def start_run(visit: Visit) -> Response:
    """For one product, for those that some files serve, or for all."""
    ctx, files = visit.ctx, visit.all_typed("file")
    chosen = visit.all_typed("product") + [id_ for file in files for id_ in describe(ctx, whole_number(file)).products]
    return redirect(f"/runs/{runs.start_run(ctx, chosen if chosen or files else None).id}")


@pages.get("/runs/{run_id}")
def run_page(visit: Visit, run_id: str) -> Response:
    run = runs.get_run(visit.ctx, run_id)
    failures = page_of(runs.run_failures(visit.ctx, run_id), visit.number("page"))
    live = run.status in ("queued", "running")
    return visit.show("run", run=run, failures=failures, live=live, workers=len(live_workers(visit.ctx)))


@pages.post("/runs/{run_id}/cancel")
def cancel_run(visit: Visit, run_id: str) -> Response:
    return redirect(f"/runs/{runs.cancel_run(visit.ctx, run_id).id}")
