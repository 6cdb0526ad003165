"""What `inspect` prints for a person."""

from typing import TYPE_CHECKING

from xuanpin.cli.terminal import Terminal, plain
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.statements import StatementSummary
from xuanpin_pipelines.files.kinds import KINDS

if TYPE_CHECKING:
    from xuanpin.evidence.inspect import Inspection

ROWS = 20
_JUDGED = ("mean_90d", "change_90d", "peak_date", "direction", "seasonal", "fad", "hazards")
"""What `inspect` makes of a record, shown after what was read."""
_LONG = {"title", "text", "name"}


def print_inspection(term: Terminal, inspection: "Inspection") -> None:
    from rich.table import Column, Table

    records, count = inspection.records[:ROWS], len(inspection.records)
    term.say("cli.inspected", format=inspection.format, count=count, kind=inspection.kind)
    shown = [name for name in (*KINDS[inspection.kind].shown, *_JUDGED) if name != "points"]
    if inspection.kind == "candidates":
        shown += [name for name in Candidate.model_fields if name not in (*shown, "asin", "sku")]
    names = [name for name in shown if any(getattr(record, name, None) not in (None, ()) for record in records)]
    table = Table(*(Column(name, overflow="fold", ratio=3 if name in _LONG else None) for name in names), box=None)
    for record in records:
        table.add_row(*(_cell(getattr(record, name)) for name in names))
    term.out.print(table)
    if unread := inspection.unread_columns:
        term.say("cli.unread_columns", names=unread)
    if count > ROWS:
        term.say("cli.more_records", count=count - ROWS)
    if isinstance(summary := inspection.summary, StatementSummary):
        term.say("cli.inspected_statement", **dict(summary))
    elif summary and summary.negative_ratio is not None:
        share = term.words.format_field(summary.negative_ratio, "pct")
        term.say("cli.inspected_notes", counted=summary.counted, share=share)


def _cell(value: object) -> str:
    match value:
        case None:
            return "—"
        case float():
            return f"{value:.6g}"
        case tuple():
            return ", ".join(map(_cell, value))
    text = " ".join(plain(str(value)).split())
    return text if len(text) <= 50 else f"{text[:50]}…"
