"""`replay`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from xuanpin.cli import running
from xuanpin.cli.app import AsJson, Encoding, app
from xuanpin.cli.terminal import Terminal, terminal

if TYPE_CHECKING:
    from xuanpin_contracts.detection import Replay

_GAPS_SHOWN = 5
_COLUMNS = {"at": "time", "change": "replay.change", "severity": "severity"}
_COLUMNS |= {"negative_notes": "number", "influencers": "number", "hazards": "hazard"}


@app.command()
def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE")], encoding: Encoding = None, as_json: AsJson = False
) -> None:
    with terminal() as term:
        from xuanpin.crises.replay import replay_file
        from xuanpin.evidence.loading import load_file, printable

        name = printable(file.name)
        result = replay_file(name, load_file(file)[0], term.read_options(encoding, None), term.settings)
        term.warn_of_rows(name, result.problems)
        if as_json:
            running.print_read_json(term, result)
        else:
            _print(term, result)


def _print(term: Terminal, result: "Replay") -> None:
    from xuanpin.render.page import Column, Table

    words = term.words
    term.say(
        "replay.summary", first=result.first_at, last=result.last_at, timezone=words.zone, notes=result.negative_notes
    )
    for start, end in result.gaps[:_GAPS_SHOWN]:
        term.say("replay.gap", first=start, last=end)
    if len(result.gaps) > _GAPS_SHOWN:
        term.say("replay.more_gaps", count=len(result.gaps) - _GAPS_SHOWN)
    if not result.alerts:
        term.say("replay.no_alerts")
        return
    rows = [[words.show(getattr(alert, name), spec) for name, spec in _COLUMNS.items()] for alert in result.alerts]
    term.show(Table([Column(words(f"replay.column.{name}")) for name in _COLUMNS], rows))
    if result.alerts[-1].change != "calmed":
        term.say("replay.still_open")
