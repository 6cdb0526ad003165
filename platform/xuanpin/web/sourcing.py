"""Starting with no file: the box for a name, and a product's page of quotes and rivals."""

from typing import get_args

from starlette.responses import Response

from xuanpin.reports import sourcing
from xuanpin.web.product import heading
from xuanpin.web.ranking import ranking_page
from xuanpin.web.routing import Pages
from xuanpin.web.visit import Visit, product_url, redirect
from xuanpin_contracts.base import Market
from xuanpin_contracts.money import MARKET_CURRENCY
from xuanpin_pipelines.files.readers.candidate_columns import headed

FEWEST_ROWS, SPARE_ROWS = 6, 2

pages = Pages()


@pages.post("/", back=ranking_page)
def add(visit: Visit) -> Response:
    report = sourcing.start_product(visit.ctx, visit.typed("name"))
    return redirect(product_url(report.product_id))


@pages.get("/sourcing/{product_id:path}")
def sourcing_page(visit: Visit, product_id: str) -> Response:
    top, market = heading(visit, product_id), _market(visit)
    kept = sourcing.typed_rivals(visit.ctx, product_id, market)
    rows = _rivals(visit) or [sourcing.Rival(price=f"{each.price.amount:f}", sold=str(each.sold)) for each in kept]
    rows += [sourcing.Rival(price="", sold="")] * max(SPARE_ROWS, FEWEST_ROWS - len(rows))
    return visit.show(
        "sourcing",
        quotes=sourcing.quotes_of(visit.ctx, product_id),
        market=market,
        markets=dict.fromkeys([*visit.ctx.settings.markets, market]),
        currency=MARKET_CURRENCY[market],
        rivals=rows,
        monthly=bool(visit.typed("monthly")) if _rivals(visit) else any(each.monthly_sold is not None for each in kept),
        **top,
    )


@pages.post("/sourcing/{product_id:path}", back=sourcing_page)
def save(visit: Visit, product_id: str) -> Response:
    ctx, supplier = visit.ctx, visit.typed("supplier")
    if visit.typed("remove"):
        sourcing.remove_quote(ctx, product_id, visit.typed("remove"))
    elif "supplier" in visit.form:
        cells = {name: visit.typed(name) for name in ("cost", "moq", "lead_days")}
        sourcing.set_quote(ctx, product_id, supplier, headed(cells, visit.words.language))
    else:
        sourcing.set_rivals(ctx, product_id, _market(visit), _rivals(visit), monthly=bool(visit.typed("monthly")))
    return redirect(visit.link(done="saved"))


def _market(visit: Visit) -> Market:
    markets: tuple[Market, ...] = get_args(Market)
    return next((market for market in markets if market == visit.query("market")), visit.ctx.settings.markets[0])


def _rivals(visit: Visit) -> list[sourcing.Rival]:
    rows = zip(visit.all_typed("price"), visit.all_typed("sold"), strict=False)
    return [sourcing.Rival(price=price, sold=sold) for price, sold in rows if price or sold]
