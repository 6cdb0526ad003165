"""The stored files and the history, with the buttons that take things back."""

from starlette.responses import Response

from xuanpin.evidence.browse import list_files
from xuanpin.evidence.past import read_history
from xuanpin.infra.paging import PAGE_SIZE
from xuanpin.reports import edits
from xuanpin.web.product import heading
from xuanpin.web.routing import Pages
from xuanpin.web.visit import Visit, redirect, url, whole_number

pages = Pages()


@pages.get("/files")
def files_page(visit: Visit) -> Response:
    found = list_files(visit.ctx, visit.number("before"), PAGE_SIZE + 1, automatic=bool(visit.query("all")))
    return visit.show("files", files=found[:PAGE_SIZE], more=len(found) > PAGE_SIZE)


@pages.post("/files/{number}/remove")
def remove(visit: Visit, number: str) -> Response:
    edits.remove_file(visit.ctx, whole_number(number))
    return redirect(url("/history", done="removed"))


@pages.get("/history")
@pages.get("/history/{product_id:path}")
def history_page(visit: Visit, product_id: str | None = None) -> Response:
    items = read_history(visit.ctx, product_id, visit.number("before"), PAGE_SIZE + 1)
    return visit.show(
        "product_history" if product_id else "history",
        items=items[:PAGE_SIZE],
        more=len(items) > PAGE_SIZE,
        **heading(visit, product_id) if product_id else {},
    )


@pages.post("/history", back=history_page)
@pages.post("/history/{product_id:path}", back=history_page)
def undo(visit: Visit, product_id: str | None = None) -> Response:
    edits.undo(visit.ctx, whole_number(visit.typed("item")))
    return redirect(url(visit.path, done="undone"))
