"""`schedule add`, `list` and `remove`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from xuanpin.cli.app import AsJson, app
from xuanpin.cli.help import Commands
from xuanpin.cli.terminal import SHOWN, Terminal, terminal
from xuanpin.locales.words import Words
from xuanpin_contracts.base import Remark, remark

if TYPE_CHECKING:
    from xuanpin.runs.schedules import Schedule
    from xuanpin.runs.service import Run

commands = Commands()
app.add_typer(commands, name="schedule")

Name = Annotated[str, typer.Argument(metavar="NAME")]


@commands.command()
def add(
    name: Name,
    cron: Annotated[str, typer.Option(metavar="EXPR")],
    timezone: Annotated[str | None, typer.Option(metavar="TZ")] = None,
    path: Annotated[Path | None, typer.Option(metavar="DIR")] = None,
    as_json: AsJson = False,
) -> None:
    with terminal() as term:
        from xuanpin.runs.schedules import add_schedule

        schedule = add_schedule(term.ctx, name, cron, timezone, path)
        if as_json:
            term.json(schedule)
        else:
            _print(term, schedule)
        _warn_if_no_worker(term)


@commands.command("list")
def list_all(as_json: AsJson = False) -> None:
    with terminal() as term:
        from xuanpin.runs.schedules import list_schedules
        from xuanpin.runs.service import list_runs, run_failures

        listed = []
        for schedule in list_schedules(term.ctx):
            run = next(iter(list_runs(term.ctx, 1, schedule=schedule.name)), None)
            failures = run_failures(term.ctx, run.id) if run else []
            worded = [{"name": name, "message": term.words(why)} for name, why in failures]
            listed.append(dict(schedule) | {"last_run": run and dict(run) | {"failures": worded}})
            if not as_json:
                _print(term, schedule, run, failures)
        if as_json:
            term.json({"schedules": listed})
        elif listed:
            _warn_if_no_worker(term)
        else:
            term.say("cli.no_schedules")


@commands.command()
def remove(name: Name) -> None:
    with terminal() as term:
        from xuanpin.runs.schedules import remove_schedule

        remove_schedule(term.ctx, name)
        term.say("cli.schedule_removed", name=name)


def _print(
    term: Terminal, schedule: "Schedule", run: "Run | None" = None, failures: Sequence[tuple[str, Remark]] = ()
) -> None:
    show = Words(term.language, schedule.timezone).show
    at = f"{show(schedule.next_at, 'time')} {schedule.timezone}"
    term.say("cli.schedule", name=schedule.name, cron=schedule.cron, at=at)
    if schedule.path:
        term.say("cli.schedule_folder", path=schedule.path)
    if run:
        term.say("cli.schedule_last_run", at=show(run.created_at, "time"), **dict(run))
        for name, failure in failures[:SHOWN]:
            term.warn(failure, f"  {name}")


def _warn_if_no_worker(term: Terminal) -> None:
    from xuanpin.infra.workers import live_workers

    if not live_workers(term.ctx):
        term.warn(remark("cli.not_serving"))
