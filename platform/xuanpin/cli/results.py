"""`results`."""

from typing import TYPE_CHECKING, Annotated

import typer

from xuanpin.cli.app import AsJson, app
from xuanpin.cli.terminal import Terminal, terminal
from xuanpin_contracts.errors import BadInput

if TYPE_CHECKING:
    from xuanpin_contracts.results import Results

UNASSIGNED_SHOWN = 30


@app.command()
def results(
    product_id: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    to_map: Annotated[list[str] | None, typer.Option("--map", metavar="SKU")] = None,
    unmap: Annotated[list[str] | None, typer.Option(metavar="SKU")] = None,
    as_json: AsJson = False,
) -> None:
    with terminal() as term:
        from xuanpin.reports.edits import map_sku
        from xuanpin.reports.results import read_results

        if to_map and product_id is None:
            raise BadInput("cli.map_to_which")
        for sku, owner in [*((sku, None) for sku in unmap or ()), *((sku, product_id) for sku in to_map or ())]:
            map_sku(term.ctx, sku, owner)
        found = read_results(term.ctx, product_id)
        if as_json:
            term.json(found)
        else:
            _print(term, found, in_full=product_id is not None)


def _print(term: Terminal, found: "Results", *, in_full: bool) -> None:
    from xuanpin.render import result_sections as sections
    from xuanpin.render.page import Block, Bullets, Paragraph

    words, today = term.words, term.words.today
    blocks: list[Block] = []
    if found.shops:
        blocks.append(Bullets([sections.shop_total(shop, words) for shop in found.shops]))
    if in_full:
        blocks += sections.results(found.items, words, today)
    elif found.items:
        blocks.append(sections.overview(found.items, words, today))
    if found.unassigned:
        largest = sorted(found.unassigned, key=lambda line: (line.holder == "goods", -(line.units or 0)))
        shown = [line for line in found.unassigned if line in largest[:UNASSIGNED_SHOWN]]
        blocks += [Paragraph(words("cli.unassigned", count=len(largest))), sections.unassigned(shown, words)]
    term.show(*blocks or [Paragraph(words("result.none_of_product" if in_full else "result.none"))])
