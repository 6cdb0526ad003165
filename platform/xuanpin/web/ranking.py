"""The ranking, its downloads, and the lists of products that stand outside it."""

from typing import Literal, get_args

from starlette.responses import Response

from xuanpin.crises.service import open_crises
from xuanpin.reports import browse
from xuanpin.reports.service import ranking_file
from xuanpin.reports.sheet import candidates_sheet
from xuanpin.web.routing import Pages
from xuanpin.web.visit import Visit, attachment
from xuanpin_pipelines.report.ranking import VERDICT_ORDER

CRISES_ON_TOP = 5
SHELVES: tuple[browse.Shelf, ...] = get_args(browse.Shelf)

pages = Pages()


@pages.get("/")
def ranking_page(visit: Visit) -> Response:
    ctx = visit.ctx
    sizes = browse.shelf_sizes(ctx)
    if not sizes["active"]:
        return visit.show("welcome", sizes=sizes)
    search = browse.RankingSearch(
        text=visit.query("q"),
        card=visit.query("card"),
        verdict=visit.query("verdict"),
        sort=visit.query("sort"),
        unfolded=bool(visit.query("variants")),
    )
    found, crises = browse.search_ranking(ctx, search, visit.number("page")), open_crises(ctx, CRISES_ON_TOP + 1)
    return visit.show(
        "ranking",
        page=found.page,
        verdicts={name: found.verdicts[name] for name in VERDICT_ORDER if found.verdicts[name]},
        cards=found.cards,
        sorts=browse.SORTS,
        has_variants=found.has_variants,
        sizes=sizes,
        crises=[(crisis, browse.named(ctx, crisis.product_id)) for crisis in crises[:CRISES_ON_TOP]],
        more_crises=len(crises) > CRISES_ON_TOP,
    )


@pages.get("/products")
def shelf_page(visit: Visit) -> Response:
    which = next((name for name in SHELVES if name == visit.query("list")), SHELVES[0])
    page = browse.shelf(visit.ctx, which, visit.number("page"))
    return visit.show("shelf", page=page, which=which, sizes=browse.shelf_sizes(visit.ctx))


@pages.get("/downloads/reports.html")
def download_html(visit: Visit) -> Response:
    return attachment("reports.html", ranking_file(visit.ctx, "html", visit.words.language))


@pages.get("/downloads/reports.xlsx")
def download_workbook(visit: Visit) -> Response:
    return attachment("reports.xlsx", ranking_file(visit.ctx, "xlsx", visit.words.language))


@pages.get("/downloads/candidates.xlsx")
@pages.get("/downloads/candidates.csv")
def download_sheet(visit: Visit) -> Response:
    kind: Literal["csv", "xlsx"] = "csv" if visit.path.endswith(".csv") else "xlsx"
    sheet = candidates_sheet(visit.ctx, kind, visit.words.language, empty=bool(visit.query("empty")))
    return attachment(f"candidates.{kind}", sheet)
