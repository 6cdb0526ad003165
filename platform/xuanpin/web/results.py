"""The results of all shops, and giving SKUs to products."""

from starlette.responses import Response

from xuanpin.infra.paging import page_of
from xuanpin.products.service import id_of
from xuanpin.render import result_sections
from xuanpin.reports import browse
from xuanpin.reports.edits import map_sku
from xuanpin.reports.results import read_results
from xuanpin.web.routing import Pages
from xuanpin.web.visit import Visit, redirect, url

pages = Pages()


@pages.get("/results")
def results_page(visit: Visit) -> Response:
    found = read_results(visit.ctx)
    urgent_first = sorted(found.items, key=lambda item: (item.decision == "wait", -item.units))
    return visit.show(
        "results",
        found=found,
        items=[(item, browse.named(visit.ctx, item.product_id).name) for item in urgent_first],
        unassigned=page_of(found.unassigned, visit.number("page")),
        sections=result_sections,
        today=visit.words.today,
    )


@pages.post("/results", back=results_page)
def give_sku(visit: Visit) -> Response:
    """With no product, it takes the SKU back."""
    product_id = id_of(visit.ctx, visit.typed("product")) if visit.typed("product") else None
    map_sku(visit.ctx, visit.typed("sku"), product_id)
    return redirect(url("/results", done="mapped" if product_id else "unmapped"))
