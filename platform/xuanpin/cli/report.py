"""`report` and `show`."""

import os
from datetime import datetime, time
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from xuanpin.cli import running
from xuanpin.cli.app import AsJson, Columns, Currency, Encoding, app
from xuanpin.cli.terminal import FAILED, Terminal, terminal
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.report import Report

BEST_SHOWN = 20
"""More would push the best off the screen, and the files hold the rest."""


@app.command()
def report(
    targets: Annotated[list[str] | None, typer.Argument(metavar="[PATH|ASIN|URL]...")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR")] = Path("xuanpin-reports"),
    as_of: Annotated[str | None, typer.Option(metavar="DATE")] = None,
    card: Annotated[list[str] | None, typer.Option(metavar="NAME")] = None,
    encoding: Encoding = None,
    currency: Currency = None,
    columns: Columns = None,
    as_json: AsJson = False,
) -> None:
    with terminal() as term:
        from xuanpin.products.service import product_ids
        from xuanpin.render.terminal import print_ranking
        from xuanpin.runs.here import report_on

        ctx, options = term.ctx, term.read_options(encoding, currency, columns)
        until = _end_of_day(as_of, term.settings.timezone) if as_of else None
        wanted = [Path(one) if os.path.exists(one) else one for one in targets or ()]  # noqa: PTH110 - a URL may be no valid path
        if not (ranked := report_on(ctx, term, wanted, options, until, card or ())):
            return
        term.status, (rows, reports) = min(term.status, FAILED), ranked
        if rows:
            running.write_files(term, out, rows, reports())
        if as_json:
            running.print_reports_json(term, reports())
        elif len(rows) == 1:
            print_one(term, next(reports()))
        elif rows or not (targets or product_ids(ctx)):
            print_ranking(term.out, rows, term.words, BEST_SHOWN)
        else:
            term.say("cli.no_report")


@app.command()
def show(
    product_id: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    version: Annotated[int | None, typer.Option(metavar="N")] = None,
    as_json: AsJson = False,
) -> None:
    with terminal() as term:
        from xuanpin.render.terminal import print_ranking
        from xuanpin.reports.service import get_report, ranking, reports_of

        if product_id:
            print_one(term, get_report(term.ctx, product_id, version), as_json)
        elif version is not None:
            raise BadInput("cli.version_needs_id")
        elif as_json:
            running.print_reports_json(term, reports_of(term.ctx, ranking(term.ctx)))
        else:
            print_ranking(term.out, ranking(term.ctx), term.words)


def print_one(term: Terminal, report: Report, as_json: bool = False) -> None:
    if as_json:
        from xuanpin.render.json import report_json

        term.write(report_json(report, term.language, term.settings.timezone))
    else:
        from xuanpin.render.terminal import print_report

        print_report(term.out, report, term.words)


def _end_of_day(text: str, timezone: str) -> datetime:
    from xuanpin_pipelines.files.values.times import parse_time

    zone = ZoneInfo(timezone)
    return datetime.combine(parse_time(text, timezone).astimezone(zone).date(), time.max, zone)
