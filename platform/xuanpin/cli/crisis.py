"""`crisis` and `hazard`."""

from datetime import UTC, datetime
from typing import Annotated, Any

import typer

from xuanpin.cli.app import AsJson, ProductId, app
from xuanpin.cli.report import print_one
from xuanpin.cli.terminal import terminal
from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.sentiment import HazardKind

_KINDS = "complaints, hazard, delisting, penalty, recall or returns: only these are read from TEXT. 危机类型。"


def _figure(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


@app.command(epilog='Example:  xuanpin crisis CUP-1 "近两小时多了127篇负面笔记，很多人说漏液"')
def crisis(
    product_id: ProductId,
    text: Annotated[
        str | None, typer.Argument(metavar="[TEXT]", help="What happened, in Chinese or English. 发生了什么。")
    ] = None,
    count: Annotated[str | None, _figure("N", "Negative notes or reviews. 差评数。")] = None,
    hours: Annotated[str | None, _figure("H", "The hours in which they came. 多少小时内。")] = None,
    influencers: Annotated[str | None, _figure("N", "Influencers among the authors. 大博主人数。")] = None,
    negative_ratio: Annotated[
        str | None, _figure("RATIO", "The negative share now, such as 0.287 or 28.7%. 现在的负面占比。")
    ] = None,
    returns: Annotated[str | None, _figure("N", "Orders returned. 退货单数。")] = None,
    orders: Annotated[str | None, _figure("N", "The orders that they are among. 同期订单数。")] = None,
    points: Annotated[str | None, _figure("N", "Penalty points. 扣分。")] = None,
    hazard: Annotated[list[str] | None, _figure("KIND", "A hazard, such as fire or leak. 安全问题。")] = None,
    kind: Annotated[list[str] | None, _figure("KIND", _KINDS)] = None,
    further: Annotated[bool, typer.Option("--further", help="On top of the count so far. 在已报数量上累加。")] = False,
    again: Annotated[bool, typer.Option("--again", help="It has happened again. 同样的情况又发生了。")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would follow. 只预览，不保存。")] = False,
    correct: Annotated[bool, typer.Option("--correct", help="Replace the last event. 更正上一条。")] = False,
    withdrawn: Annotated[bool, typer.Option("--withdraw", help="Take the crisis back. 撤回误报的危机。")] = False,
    resolved: Annotated[bool, typer.Option("--resolve", help="Close the open crisis. 解除危机。")] = False,
    as_json: AsJson = False,
) -> None:
    """Report a crisis and reassess the product, or correct or close one. 上报危机并紧急重评，或更正、解除。"""
    with terminal() as term:
        from xuanpin.crises import service
        from xuanpin.crises.events import TYPED, understand
        from xuanpin.reports.supposing import foresee
        from xuanpin.reports.update import current_report
        from xuanpin.runs.here import publish_stops

        typed = dict(zip(TYPED, (count, hours, influencers, negative_ratio, returns, orders, points), strict=True))
        fields: dict[str, Any] = {name: TYPED[name](figure) for name, figure in typed.items() if figure is not None}
        others = {"kinds": kind, "hazards": hazard, "further": further, "at": again and datetime.now(UTC)}
        fields |= {name: value for name, value in others.items() if value}
        if (resolved or withdrawn) and (text is not None or fields or dry_run or correct or resolved == withdrawn):
            raise BadInput("cli.resolve_alone")
        ctx = term.ctx
        if resolved or withdrawn:
            (service.resolve if resolved else service.withdraw)(ctx, product_id)
        else:
            event = understand(ctx.settings, text, **fields)
            if correct:
                reported = service.correct_crisis(ctx, service.crisis_of(ctx, product_id).id, event, dry_run=dry_run)
            else:
                reported = service.record_event(ctx, product_id, event, dry_run=dry_run)
            (term.warn if reported.repeated else term.tell)(reported.understood)
            if "unclear" in event.kinds:
                term.warn(remark("cli.crisis_unclear"))
            if dry_run:
                print_one(term, foresee(ctx, reported.crisis), as_json)
                return
        publish_stops(ctx, term, [product_id])
        print_one(term, current_report(ctx, product_id), as_json)


@app.command(epilog="Example:  xuanpin hazard CUP-1 leak --dismiss")
def hazard(
    product_id: ProductId,
    kind: Annotated[HazardKind, typer.Argument(metavar="KIND", help="As the report names it. 报告里提示的类型。")],
    confirm: Annotated[bool, typer.Option("--confirm", help="It is real: stop sales. 属实，停售。")] = False,
    dismiss: Annotated[bool, typer.Option("--dismiss", help="It is a false alarm. 误报，排除。")] = False,
    as_json: AsJson = False,
) -> None:
    """Confirm or dismiss a report's warning of a hazard. 确认或排除报告里的安全提示。"""
    with terminal() as term:
        from xuanpin.reports.hazards import rule_on_hazard

        if confirm == dismiss:
            raise BadInput("hazard_warning.choose")
        report = rule_on_hazard(term.ctx, product_id, kind, "confirm" if confirm else "dismiss")
        term.tell(remark("cli.hazard_confirmed" if confirm else "cli.hazard_dismissed", id=product_id))
        print_one(term, report, as_json)
