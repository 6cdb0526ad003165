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


@app.command()
def crisis(
    product_id: ProductId,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]")] = None,
    count: Annotated[str | None, typer.Option(metavar="N")] = None,
    hours: Annotated[str | None, typer.Option(metavar="H")] = None,
    influencers: Annotated[str | None, typer.Option(metavar="N")] = None,
    negative_ratio: Annotated[str | None, typer.Option(metavar="RATIO")] = None,
    returns: Annotated[str | None, typer.Option(metavar="N")] = None,
    orders: Annotated[str | None, typer.Option(metavar="N")] = None,
    points: Annotated[str | None, typer.Option(metavar="N")] = None,
    hazard: Annotated[list[str] | None, typer.Option(metavar="KIND")] = None,
    kind: Annotated[list[str] | None, typer.Option(metavar="KIND")] = None,
    further: Annotated[bool, typer.Option("--further")] = False,
    again: Annotated[bool, typer.Option("--again")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run")] = False,
    correct: Annotated[bool, typer.Option("--correct")] = False,
    withdrawn: Annotated[bool, typer.Option("--withdraw")] = False,
    resolved: Annotated[bool, typer.Option("--resolve")] = False,
    as_json: AsJson = False,
) -> None:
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


@app.command()
def hazard(
    product_id: ProductId,
    kind: Annotated[HazardKind, typer.Argument(metavar="KIND")],
    confirm: Annotated[bool, typer.Option("--confirm")] = False,
    dismiss: Annotated[bool, typer.Option("--dismiss")] = False,
    as_json: AsJson = False,
) -> None:
    with terminal() as term:
        from xuanpin.reports.hazards import rule_on_hazard

        if confirm == dismiss:
            raise BadInput("hazard_warning.choose")
        report = rule_on_hazard(term.ctx, product_id, kind, "confirm" if confirm else "dismiss")
        term.tell(remark("cli.hazard_confirmed" if confirm else "cli.hazard_dismissed", id=product_id))
        print_one(term, report, as_json)
