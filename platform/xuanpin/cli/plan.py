"""`plan` and `plans`."""

from pathlib import Path
from typing import Annotated

import typer

from xuanpin.cli.app import AsJson, app
from xuanpin.cli.terminal import Terminal, terminal
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.plan import Plan

Out = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A new .xlsx, with a sheet for each supplier. 导出采购单。")
]


@app.command(epilog="Example:  xuanpin plan --budget 4000 --out purchase.xlsx")
def plan(
    budget: Annotated[str, typer.Option(metavar="MONEY", help="The cash to spend; a bare number is CNY. 预算。")],
    max_share: Annotated[
        str, typer.Option(metavar="RATIO", help="The most for one product; by default 40%. 单品最多占预算的比例。")
    ] = "",
    max_loss: Annotated[
        str, typer.Option(metavar="MONEY", help="The most that may be lost; by default the budget. 亏损上限。")
    ] = "",
    pin: Annotated[list[str] | None, typer.Option(metavar="ID[=UNITS]", help="Buy it in any case. 指定购买。")] = None,
    strike: Annotated[list[str] | None, typer.Option(metavar="ID", help="Do not buy it. 划掉不买。")] = None,
    ordered: Annotated[
        bool, typer.Option("--ordered", help="Mark it as ordered, and keep its forecast. 标记为已下单。")
    ] = False,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """What to buy, how many and from whom, within a budget. 按预算排采购计划。"""
    with terminal() as term:
        from xuanpin.plans.requests import PlanRequest
        from xuanpin.plans.service import order_plan
        from xuanpin.runs.here import plan_afresh

        _check_new(out)
        request = PlanRequest(budget=budget, max_share=max_share, max_loss=max_loss, pin=pin or [], strike=strike or [])
        made = plan_afresh(term.ctx, term, request)
        _write(term, made, out)
        if ordered:
            made = order_plan(term.ctx, request, made.digest)
            term.tell("cli.plan_ordered", id=made.id)
        _print(term, made, as_json)


@app.command(epilog="Example:  xuanpin plans 1 --out purchase.xlsx")
def plans(
    plan_id: Annotated[int | None, typer.Argument(metavar="[N]", help="Without one, the list. 计划编号。")] = None,
    cancel: Annotated[bool, typer.Option("--cancel", help="It was not ordered after all. 撤销下单。")] = False,
    restore: Annotated[bool, typer.Option("--restore", help="Take back a cancellation. 恢复已撤销的计划。")] = False,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """The plans that were marked as ordered. 已下单的采购计划。"""
    with terminal() as term:
        from xuanpin.plans.service import cancel_plan, get_plan, ordered_plans, restore_plan

        if plan_id is None:
            if cancel or restore or out:
                raise BadInput("cli.which_plan")
            every = ordered_plans(term.ctx)
            if as_json:
                term.json({"items": every})
                return
            for each in every:
                term.say("plan.ordered", **dict(each), n=len(each.items))
            if not every:
                term.say("plan.none_ordered")
        elif cancel:
            cancel_plan(term.ctx, plan_id)
            term.say("cli.plan_cancelled", id=plan_id)
        else:
            _check_new(out)
            _write(term, kept := (restore_plan if restore else get_plan)(term.ctx, plan_id), out)
            _print(term, kept, as_json)


def _check_new(file: Path | None) -> None:
    if file and file.suffix.lower() != ".xlsx":
        raise BadInput("cli.workbook_suffix")
    if file and file.exists():
        raise BadInput("error.file_exists", file=file)


def _write(term: Terminal, made: Plan, file: Path | None) -> None:
    if file:
        from xuanpin.render.plan import purchase_workbook

        file.write_bytes(purchase_workbook(made, term.words))
        term.tell("cli.written", written=file)


def _print(term: Terminal, made: Plan, as_json: bool) -> None:
    if as_json:
        term.json(made)
    else:
        from xuanpin.render.plan import plan_blocks

        term.show(*plan_blocks(made, term.words))
