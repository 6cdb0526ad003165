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


@app.command()
def add(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    figures: Annotated[list[str] | None, typer.Argument(metavar="[COLUMN=VALUE]...")] = None,
    as_json: AsJson = False,
) -> None:
    with terminal() as term:
        from xuanpin.reports.searches import searches_for
        from xuanpin.reports.sourcing import start_product

        report = start_product(term.ctx, name, cells_of(figures or []))
        print_one(term, report, as_json)
        if not as_json:
            term.out.print()
            _print_searches(term, searches_for(term.ctx, report.product_id))


@app.command()
def quote(
    product_id: ProductId,
    supplier: Annotated[str, typer.Argument(metavar="SUPPLIER")],
    price: Annotated[str, typer.Argument(metavar="[PRICE]")] = "",
    moq: Annotated[str, typer.Option(metavar="UNITS")] = "",
    lead_days: Annotated[str, typer.Option(metavar="DAYS")] = "",
    remove: Annotated[bool, typer.Option("--remove")] = False,
    as_json: AsJson = False,
) -> None:
    with terminal() as term:
        from xuanpin.reports.sourcing import remove_quote, set_quote

        if remove:
            report = remove_quote(term.ctx, product_id, supplier)
        else:
            report = set_quote(term.ctx, product_id, supplier, {"cost": price, "moq": moq, "lead_days": lead_days})
        print_one(term, report, as_json)


@app.command()
def rivals(
    product_id: ProductId,
    market: Annotated[Market, typer.Argument(metavar="MARKET", case_sensitive=False)],
    offers: Annotated[list[str] | None, typer.Argument(metavar="PRICE/SOLD...")] = None,
    monthly: Annotated[bool, typer.Option("--monthly")] = False,
    remove: Annotated[bool, typer.Option("--remove")] = False,
    as_json: AsJson = False,
) -> None:
    with terminal() as term:
        from xuanpin.reports.sourcing import Rival, set_rivals

        if bool(offers) == remove:
            raise BadInput("cli.rivals_or_remove")
        typed = [Rival(price=price, sold=sold) for price, _, sold in (each.partition("/") for each in offers or [])]
        print_one(term, set_rivals(term.ctx, product_id, market, typed, monthly=monthly), as_json)


@app.command()
def searches(product_id: Annotated[str | None, typer.Argument(metavar="[ID]")] = None, as_json: AsJson = False) -> None:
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
