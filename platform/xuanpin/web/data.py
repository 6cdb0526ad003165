"""Bringing data in, seeing what was read, and running the analysis."""

import re

from starlette.datastructures import UploadFile
from starlette.responses import Response

from xuanpin.evidence.browse import first_records, list_files
from xuanpin.evidence.ingest import Owner, describe
from xuanpin.evidence.loading import read_options
from xuanpin.evidence.service import Imported, assign_file, import_uploads, unmatched_files
from xuanpin.infra.paging import page_of
from xuanpin.infra.workers import live_workers
from xuanpin.products.service import add_product, get_product, identify
from xuanpin.reports import browse
from xuanpin.runs import service as runs
from xuanpin.web.preview import preview
from xuanpin.web.routing import Pages
from xuanpin.web.visit import Visit, redirect, url, whole_number
from xuanpin_contracts.errors import BadInput, TooLarge

MAX_PASTED = 1000
RECENT = 8
SUGGESTED_PRODUCTS = 300
PREVIEWED_RECORDS = 10
PRODUCTS_NAMED = 12

pages = Pages()


@pages.get("/data")
def data_page(visit: Visit, refused: BadInput | None = None, imported: Imported | None = None) -> Response:
    ctx = visit.ctx
    return visit.show(
        "data",
        refused=refused,
        imported=imported,
        unmatched=unmatched_files(ctx),
        files=list_files(ctx, limit=RECENT),
        runs=runs.list_runs(ctx, RECENT),
        products=browse.shelf(ctx, "active", size=SUGGESTED_PRODUCTS),
    )


@pages.post("/data", uploads=True)
def upload(visit: Visit) -> Response:
    ctx = visit.ctx
    files = [file for file in visit.form.getlist("files") if isinstance(file, UploadFile) and file.filename]
    try:
        if not files:
            raise BadInput("web.error.choose_file")
        options = read_options(ctx.settings, visit.typed("encoding"), visit.typed("currency"))
        if product_id := visit.typed("product"):
            get_product(ctx, product_id)  # A mistyped id would take the files, and no report would show them.
    except BadInput as error:
        return data_page(visit, error)
    owner = Owner(visit.typed("product") or None, visit.typed("group") or None)
    imported = import_uploads(ctx, ((str(file.filename), file.file.read()) for file in files), options, owner)
    return data_page(visit, imported=imported)


@pages.post("/data/asins")
def paste(visit: Visit) -> Response:
    # A link may hold commas; a list of ASINs may be parted by them.
    pasted = re.findall(r"https?://\S+|[^\s,，;；、]+", visit.typed("asins"))
    try:
        if not pasted:
            raise BadInput("web.error.paste_first")
        if len(pasted) > MAX_PASTED:
            raise TooLarge("web.error.too_many_pasted", limit=MAX_PASTED)
        products = [identify(visit.ctx, text) for text in pasted]
    except BadInput as error:
        return data_page(visit, error)
    for product in products:
        add_product(visit.ctx, product)
    return redirect(f"/runs/{runs.start_run(visit.ctx, [product.product_id for product in products]).id}")


@pages.get("/files/{number}")
def file_page(visit: Visit, number: str, refused: BadInput | None = None) -> Response:
    ctx = visit.ctx
    file = describe(ctx, whole_number(number))
    return visit.show(
        "file",
        refused=refused,
        file=file,
        problems=page_of(file.problems, visit.number("page")),
        preview=preview(file.kind, first_records(ctx, file.id, PREVIEWED_RECORDS), visit.words),
        served=[browse.named(ctx, product_id) for product_id in file.products[:PRODUCTS_NAMED]],
        products=browse.shelf(ctx, "active", size=SUGGESTED_PRODUCTS),
    )


@pages.post("/files/{number}")
def assign(visit: Visit, number: str) -> Response:
    product, group = visit.typed("product") or None, visit.typed("group") or None
    try:
        file = assign_file(visit.ctx, whole_number(number), product=product, group=group)
    except BadInput as error:
        return file_page(visit, number, error)
    return redirect(url(f"/files/{file.id}", done="assigned"))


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
