"""Starting with no file: `add`, `quote` and `rivals`, and `searches` for what to fetch next."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from xuanpin.cli.app import AsJson, ProductId, app
from xuanpin.cli.products import cells_of
from xuanpin.cli.report import print_one
from xuanpin.cli.terminal import SHOWN, Terminal, terminal
from xuanpin_contracts.base import Market
from xuanpin_contracts.errors import BadInput

if TYPE_CHECKING:
    from xuanpin_contracts.search import Search


@app.command(epilog="Example:  xuanpin add 毛毡桌垫 weight=150g")
def add(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What it is called, or its ASIN. 商品名称或 ASIN。")],
    figures: Annotated[
        list[str] | None, typer.Argument(metavar="[COLUMN=VALUE]...", help="As in the sheet. 列名=值。")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Start from a product's name, and see what to find out. 从一个商品名开始。"""
    with terminal() as term:
        from xuanpin.reports.searches import searches_for
        from xuanpin.reports.sourcing import start_product

        report = start_product(term.ctx, name, cells_of(figures or []))
        print_one(term, report, as_json)
        if not as_json:
            term.out.print()
            _print_searches(term, searches_for(term.ctx, report.product_id))


@app.command(epilog='Example:  xuanpin quote CUP-1 义乌张姐 "50个起12块5 200个起11" --lead-days 5')
def quote(
    product_id: ProductId,
    supplier: Annotated[str, typer.Argument(metavar="SUPPLIER", help="Their name. 供应商。")],
    price: Annotated[str, typer.Argument(metavar="[PRICE]", help="As they wrote it, tiers and all. 报价原话。")] = "",
    moq: Annotated[str, typer.Option(metavar="UNITS", help="The least order. 起订量。")] = "",
    lead_days: Annotated[str, typer.Option(metavar="DAYS", help="From order to delivery. 交期。")] = "",
    remove: Annotated[bool, typer.Option("--remove", help="Take this supplier's quote back. 删除报价。")] = False,
    as_json: AsJson = False,
) -> None:
    """Give one supplier's quote, and see the new report. 录入一家供应商的报价。"""
    with terminal() as term:
        from xuanpin.reports.sourcing import remove_quote, set_quote

        if remove:
            report = remove_quote(term.ctx, product_id, supplier)
        else:
            report = set_quote(term.ctx, product_id, supplier, {"cost": price, "moq": moq, "lead_days": lead_days})
        print_one(term, report, as_json)


@app.command(epilog="Example:  xuanpin rivals CUP-1 TH 459/1.2k 499/830 429/2.1k 520/640 479/950")
def rivals(
    product_id: ProductId,
    market: Annotated[Market, typer.Argument(metavar="MARKET", case_sensitive=False, help="TH, VN, MY, SG or PH.")],
    offers: Annotated[
        list[str] | None, typer.Argument(metavar="PRICE/SOLD...", help="As the search page shows them. 售价/销量。")
    ] = None,
    monthly: Annotated[bool, typer.Option("--monthly", help="The sales are a month's. 填的是月销量。")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take back those typed before. 删除手填的竞品。")] = False,
    as_json: AsJson = False,
) -> None:
    """Type in a few rivals' prices and sales, and see the new report. 手填几个竞品的售价和销量。"""
    with terminal() as term:
        from xuanpin.reports.sourcing import Rival, set_rivals

        if bool(offers) == remove:
            raise BadInput("cli.rivals_or_remove")
        typed = [Rival(price=price, sold=sold) for price, _, sold in (each.partition("/") for each in offers or [])]
        print_one(term, set_rivals(term.ctx, product_id, market, typed, monthly=monthly), as_json)


@app.command(epilog="Example:  xuanpin searches CUP-1")
def searches(
    product_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Without one, the best ten. 不填则取前十名。")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """The searches that would fill a report's gaps, most useful first. 接下来该搜什么。"""
    with terminal() as term:
        from xuanpin.reports.searches import searches_for
        from xuanpin.reports.service import ranking

        ids = [product_id] if product_id else [row.product_id for row in ranking(term.ctx)[:SHOWN]]
        found = [search for one in ids for search in searches_for(term.ctx, one)]
        if as_json:
            term.json({"searches": found})
        else:
            _print_searches(term, found)


def _print_searches(term: Terminal, found: Sequence["Search"]) -> None:
    aim = None
    for search in found:
        product_id = search.product_id if search.product_id.isidentifier() else f'"{search.product_id}"'
        if aim != (aim := (product_id, search.finds)):
            term.say(f"cli.to_find.{search.finds}", product_id=product_id, market=search.market)
        fill = f"xuanpin edit {product_id} {search.column}="
        term.say("cli.search" if search.url else "cli.search_needs_words", site=search.site, url=search.url, fill=fill)
        if search.by_model:
            term.say("cli.model_chose_words", words=search.words, fill=fill)
    term.say("cli.save_searches" if found else "cli.no_searches")
