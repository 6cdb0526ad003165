"""`crisis`."""

from typing import Annotated

import typer

from xuanpin.cli import running
from xuanpin.cli.app import AsJson, ProductId, app
from xuanpin.cli.report import print_one
from xuanpin.cli.terminal import Terminal, terminal
from xuanpin_contracts.errors import BadInput


@app.command(epilog='Example:  xuanpin crisis CUP-1 "近两小时多了127篇负面笔记，很多人说漏液"')
def crisis(
    product_id: ProductId,
    text: Annotated[
        str | None, typer.Argument(metavar="[TEXT]", help="What happened, in Chinese or English. 发生了什么。")
    ] = None,
    negative_ratio: Annotated[
        str | None,
        typer.Option(metavar="RATIO", help="The negative share now, such as 0.287 or 28.7%. 现在的负面占比。"),
    ] = None,
    resolved: Annotated[bool, typer.Option("--resolve", help="Close the open crisis. 解除危机。")] = False,
    as_json: AsJson = False,
) -> None:
    """Raise a crisis and reassess the product, or close one. 报告口碑危机并紧急重评，或解除危机。"""
    with terminal() as term:
        from xuanpin.crises.service import resolve
        from xuanpin.reports.update import current_report

        if resolved and (text is not None or negative_ratio is not None):
            raise BadInput("cli.resolve_alone")
        term.ctx.terms()  # A mistake in a rate card is told before anything is stored.
        if resolved:
            resolve(term.ctx, product_id)
        else:
            _report(term, product_id, text, negative_ratio)
        running.publish_stops(term, [product_id])
        print_one(term, current_report(term.ctx, product_id), as_json)


def _report(term: Terminal, product_id: str, text: str | None, negative_ratio: str | None) -> None:
    from xuanpin.crises.service import report_crisis
    from xuanpin_pipelines.files.values.amounts import parse_ratio

    ratio = None if negative_ratio is None else parse_ratio(negative_ratio)
    understood = report_crisis(term.ctx, product_id, text, negative_ratio=ratio).understood
    term.tell(understood)
