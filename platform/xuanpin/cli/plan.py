"""`plan` and `plans`."""

from pathlib import Path
from typing import Annotated

import typer

from xuanpin.cli.app import AsJson, app
from xuanpin.cli.terminal import Terminal, terminal
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.plan import Plan

Out = Annotated[Path | None, typer.Option(metavar="FILE")]


@app.command()
def plan(
    budget: Annotated[str, typer.Option(metavar="MONEY")],
    max_share: Annotated[str, typer.Option(metavar="RATIO")] = "",
    max_loss: Annotated[str, typer.Option(metavar="MONEY")] = "",
    pin: Annotated[list[str] | None, typer.Option(metavar="ID[=UNITS]")] = None,
    strike: Annotated[list[str] | None, typer.Option(metavar="ID")] = None,
    ordered: Annotated[bool, typer.Option("--ordered")] = False,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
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


@app.command()
def plans(
    plan_id: Annotated[int | None, typer.Argument(metavar="[N]")] = None,
    cancel: Annotated[bool, typer.Option("--cancel")] = False,
    restore: Annotated[bool, typer.Option("--restore")] = False,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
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
