"""The rate cards with the seller's own commissions, and what one order earns on a card."""

from starlette.responses import Response

from xuanpin.products.commissions import calculate_on_card, set_commission, terms_in_force
from xuanpin.render.money_sections import calculation
from xuanpin.render.page import Block, Paragraph
from xuanpin.web.routing import Pages
from xuanpin.web.visit import Visit, redirect, url

pages = Pages()


@pages.get("/rates")
def rates_page(visit: Visit) -> Response:
    blocks: list[Block] = []
    if visit.query("price"):
        with visit.refusable():
            figures = {name: visit.query(name) for name in ("price", "cost", "weight")}
            found = calculate_on_card(visit.ctx, visit.query("card"), **figures)
            blocks += calculation(found.profit, visit.ctx.settings.target_margin, visit.words)
            blocks += [Paragraph(visit.words(warning)) for warning in found.warnings]
    cards = [file for file in terms_in_force(visit.ctx) if file.market]
    return visit.show("rates", cards=cards, blocks=blocks)


@pages.post("/rates", back=rates_page)
def give_commission(visit: Visit) -> Response:
    set_commission(visit.ctx, visit.typed("card"), visit.typed("commission"))
    return redirect(url("/rates", done="commission"))
