"""Bringing data in, seeing what was read, and running the analysis."""

import re

from starlette.datastructures import UploadFile
from starlette.responses import Response

from xuanpin.jobs.queues import follow_up
from xuanpin.jobs.worker import live_workers
from xuanpin.services import browse, runs
from xuanpin.services.imports import Imported, import_uploads
from xuanpin.services.ingest import Owner, describe
from xuanpin.services.loading import read_options
from xuanpin.services.products import add_product, assign_file, get_product, identify, unmatched_files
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
    shop = visit.shop
    return visit.show(
        "data",
        refused=refused,
        imported=imported,
        unmatched=unmatched_files(shop),
        files=browse.newest_files(shop, RECENT),
        runs=runs.list_runs(shop, RECENT),
        products=browse.shelf(shop, "active", size=SUGGESTED_PRODUCTS),
    )


@pages.post("/data", uploads=True)
def upload(visit: Visit) -> Response:
    shop = visit.shop
    files = [file for file in visit.form.getlist("files") if isinstance(file, UploadFile) and file.filename]
    try:
        if not files:
            raise BadInput("web.error.choose_file")
        options = read_options(shop.settings, visit.typed("encoding"), visit.typed("currency"))
        if product_id := visit.typed("product"):
            get_product(shop, product_id)  # A mistyped id would take the files, and no report would show them.
    except BadInput as error:
        return data_page(visit, error)
    owner = Owner(visit.typed("product") or None, visit.typed("group") or None)
    imported = import_uploads(shop, ((str(file.filename), file.file.read()) for file in files), options, owner)
    follow_up(shop)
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
        products = [identify(visit.shop, text) for text in pasted]
    except BadInput as error:
        return data_page(visit, error)
    for product in products:
        add_product(visit.shop, product)
    return redirect(f"/runs/{runs.start_run(visit.shop, [product.product_id for product in products]).id}")


@pages.get("/files/{number}")
def file_page(visit: Visit, number: str, refused: BadInput | None = None) -> Response:
    shop = visit.shop
    file = describe(shop, whole_number(number))
    return visit.show(
        "file",
        refused=refused,
        file=file,
        problems=browse.page_of(file.problems, visit.number("page")),
        preview=preview(file.kind, browse.first_records(shop, file.id, PREVIEWED_RECORDS), visit.words),
        served=[browse.named(shop, product_id) for product_id in file.products[:PRODUCTS_NAMED]],
        products=browse.shelf(shop, "active", size=SUGGESTED_PRODUCTS),
    )


@pages.post("/files/{number}")
def assign(visit: Visit, number: str) -> Response:
    product, group = visit.typed("product") or None, visit.typed("group") or None
    try:
        file = assign_file(visit.shop, whole_number(number), product=product, group=group)
    except BadInput as error:
        return file_page(visit, number, error)
    follow_up(visit.shop)
    return redirect(url(f"/files/{file.id}", done="assigned"))


@pages.post("/runs")
def start_run(visit: Visit) -> Response:
    """For one product, for those that some files serve, or for all."""
    shop, files = visit.shop, visit.all_typed("file")
    chosen = visit.all_typed("product") + [id_ for file in files for id_ in describe(shop, whole_number(file)).products]
    return redirect(f"/runs/{runs.start_run(shop, chosen if chosen or files else None).id}")


@pages.get("/runs/{run_id}")
def run_page(visit: Visit, run_id: str) -> Response:
    run = runs.get_run(visit.shop, run_id)
    failures = browse.page_of(runs.run_failures(visit.shop, run_id), visit.number("page"))
    live = run.status in ("queued", "running")
    return visit.show("run", run=run, failures=failures, live=live, workers=live_workers(visit.shop))


@pages.post("/runs/{run_id}/cancel")
def cancel_run(visit: Visit, run_id: str) -> Response:
    return redirect(f"/runs/{runs.cancel_run(visit.shop, run_id).id}")
