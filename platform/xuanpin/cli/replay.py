"""`replay`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic_core import to_json

from xuanpin.cli import running
from xuanpin.cli.app import AsJson, Encoding, app
from xuanpin.cli.terminal import Terminal, terminal

if TYPE_CHECKING:
    from xuanpin_contracts.detection import Replay

_GAPS_SHOWN = 5
_COLUMNS = ("at", "change", "severity", "negative_notes", "influencers", "hazards")


@app.command(epilog="Example:  xuanpin replay last-year.csv")
def replay(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="One product's notes, or a timestamp,value table. 笔记或数量表。")
    ],
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Show the alerts that past notes would have raised. Stores nothing. 用历史笔记回放舆情预警。"""
    with terminal() as term:
        from xuanpin.crises.replay import replay_file
        from xuanpin.evidence.loading import load_file, printable

        name = printable(file.name)
        result = replay_file(name, load_file(file)[0], term.read_options(encoding, None), term.settings)
        running.warn_of_rows(term, name, result.problems)
        if as_json:
            problems = [{"row": p.row, "message": term.words(p.message)} for p in result.problems]
            term.json(to_json(result.model_dump(mode="json") | {"problems": problems}))
        else:
            _print(term, result)


def _print(term: Terminal, result: "Replay") -> None:
    from rich.table import Table

    from xuanpin.locales.words import Words

    words = Words(term.language, term.settings.timezone)

    def say(code: str, **params: object) -> None:
        term.out.print(words(f"replay.{code}", **params), soft_wrap=True)

    say("summary", first=result.first_at, last=result.last_at, timezone=words.zone, notes=result.negative_notes)
    for start, end in result.gaps[:_GAPS_SHOWN]:
        say("gap", first=start, last=end)
    if len(result.gaps) > _GAPS_SHOWN:
        say("more_gaps", count=len(result.gaps) - _GAPS_SHOWN)
    if not result.alerts:
        say("no_alerts")
        return
    table = Table(*(words(f"replay.column.{name}") for name in _COLUMNS), box=None)
    for alert in result.alerts:
        table.add_row(
            words.show(alert.at, "time"),
            words(f"replay.change.{alert.change}"),
            words.name("severity", alert.severity),
            words.show(alert.negative_notes, "number"),
            words.show(alert.influencers, "number"),
            words.show(alert.hazards, "hazard"),
        )
    term.out.print(table)
    if result.alerts[-1].change != "calmed":
        say("still_open")
