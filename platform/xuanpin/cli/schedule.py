"""`schedule add`, `list` and `remove`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer

from xuanpin.cli.app import AsJson, app
from xuanpin.cli.terminal import Terminal, terminal
from xuanpin_contracts.base import remark

if TYPE_CHECKING:
    from xuanpin.runs.schedules import Schedule

commands = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(
    commands,
    name="schedule",
    help="Report on every product at set times. 定时出报告。",
    epilog='Example:  xuanpin schedule add morning --cron "7 9 * * *" --path my-folder',
)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The schedule's name. 定时任务的名称。")]


@commands.command(epilog='Example:  xuanpin schedule add morning --cron "7 9 * * *" --path my-folder')
def add(
    name: Name,
    cron: Annotated[str, typer.Option(metavar="EXPR", help="Minute, hour, day, month, weekday. 分 时 日 月 星期。")],
    timezone: Annotated[
        str | None, typer.Option(metavar="TZ", help="Such as Asia/Bangkok; XUANPIN_TIMEZONE by default. 时区。")
    ] = None,
    path: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder to import before each run. 每次先导入的文件夹。")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add a schedule. 添加定时任务。"""
    with terminal() as term:
        from xuanpin.runs.schedules import add_schedule

        schedule = add_schedule(term.ctx, name, cron, timezone, path)
        if as_json:
            term.json(schedule)
        else:
            _print(term, schedule)
        _warn_if_no_worker(term)


@commands.command("list", epilog="Example:  xuanpin schedule list")
def list_all(as_json: AsJson = False) -> None:
    """Show the schedules, and how each last ran. 查看定时任务和上次运行的情况。"""
    with terminal() as term:
        from xuanpin.runs.schedules import list_schedules

        schedules = list_schedules(term.ctx)
        if as_json:
            term.json({"schedules": [dict(one) | {"last_run": _last_run_json(term, one)} for one in schedules]})
        elif not schedules:
            term.say("cli.no_schedules")
        else:
            for schedule in schedules:
                _print(term, schedule)
                _print_last_run(term, schedule)
            _warn_if_no_worker(term)


@commands.command(epilog="Example:  xuanpin schedule remove morning")
def remove(name: Name) -> None:
    """Remove a schedule. 删除定时任务。"""
    with terminal() as term:
        from xuanpin.runs.schedules import remove_schedule

        remove_schedule(term.ctx, name)
        term.say("cli.schedule_removed", name=name)


def _print(term: Terminal, schedule: "Schedule") -> None:
    at = f"{schedule.next_at.astimezone(ZoneInfo(schedule.timezone)):%Y-%m-%d %H:%M} {schedule.timezone}"
    term.say("cli.schedule", name=schedule.name, cron=schedule.cron, at=at)
    if schedule.path:
        term.say("cli.schedule_folder", path=schedule.path)


def _print_last_run(term: Terminal, schedule: "Schedule") -> None:
    from xuanpin.cli.running import SHOWN
    from xuanpin.runs.service import list_runs, run_failures

    for run in list_runs(term.ctx, 1, schedule=schedule.name):
        at = f"{run.created_at.astimezone(ZoneInfo(schedule.timezone)):%Y-%m-%d %H:%M}"
        term.say("cli.schedule_last_run", at=at, done=run.done, total=run.total, failed=run.failed)
        for name, failure in run_failures(term.ctx, run.id)[:SHOWN]:
            term.warn(failure, f"  {name}")


def _last_run_json(term: Terminal, schedule: "Schedule") -> dict[str, object] | None:
    from xuanpin.runs.service import list_runs, run_failures

    for run in list_runs(term.ctx, 1, schedule=schedule.name):
        failures = [{"name": name, "message": term.words(why)} for name, why in run_failures(term.ctx, run.id)]
        return dict(run) | {"failures": failures}
    return None


def _warn_if_no_worker(term: Terminal) -> None:
    from xuanpin.infra.workers import live_workers

    if not live_workers(term.ctx):
        term.warn(remark("cli.not_serving"))
