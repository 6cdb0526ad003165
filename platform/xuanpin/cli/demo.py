"""`demo`."""

from pathlib import Path
from typing import Annotated

import typer

from xuanpin.cli import running
from xuanpin.cli.app import AsJson, app
from xuanpin.cli.report import print_one
from xuanpin.cli.terminal import terminal


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("xuanpin-demo"), as_json: AsJson = False
) -> None:
    with terminal() as term:
        from xuanpin.crises.service import report_crisis
        from xuanpin.infra.settings import Settings
        from xuanpin.ops.demo.sample import CRISIS, CRISIS_PRODUCT, start_demo
        from xuanpin.render.terminal import print_ranking
        from xuanpin.reports.service import ranking, reports_of
        from xuanpin.runs.here import reassess, report_on

        # None of the user's database, keys, model or alert channels.
        yours = term.settings
        term.settings = Settings(
            home=(folder / "home").absolute(), offline=True, lang=yours.lang, timezone=yours.timezone
        )
        start_demo(folder, term.language)
        term.tell("cli.demo_written", folder=folder / "sample")

        ctx = term.ctx
        ranked = report_on(ctx, term, [folder / "sample"], term.read_options(None, None))
        assert ranked
        rows, reports = ranked
        if not as_json:
            print_ranking(term.out, rows, term.words)
            print_one(term, next(reports()))
            term.say("cli.demo_crisis", text=CRISIS)

        report_crisis(ctx, CRISIS_PRODUCT, term.words(CRISIS))
        revised = reassess(ctx, term)
        rows = ranking(ctx)
        if as_json:
            running.print_reports_json(term, reports_of(ctx, rows))
        else:
            for report in revised.values():
                print_one(term, report)
        running.write_files(term, folder / "reports", rows, reports_of(ctx, rows))
        term.tell("cli.demo_next")
