"""`import`, `inspect` and `assign`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from xuanpin.cli import running
from xuanpin.cli.app import AsJson, Columns, Currency, Encoding, app
from xuanpin.cli.history import Group, Product
from xuanpin.cli.terminal import Terminal, terminal

if TYPE_CHECKING:
    from xuanpin.evidence.inspect import Inspection

INSPECTED = 20


@app.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...")],
    product: Product = None,
    group: Group = None,
    encoding: Encoding = None,
    currency: Currency = None,
    columns: Columns = None,
    as_json: AsJson = False,
) -> None:
    with terminal() as term:
        from xuanpin.evidence.ingest import Owner
        from xuanpin.runs.here import bring_in

        options = term.read_options(encoding, currency, columns)
        imported = bring_in(term.ctx, term, paths, options, Owner(product, group))
        if as_json:
            files = [file.model_dump(exclude={"problems"}) for file in imported.files]
            term.json({"files": files, "problems": term.problems})


@app.command()
def inspect(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    encoding: Encoding = None,
    currency: Currency = None,
    columns: Columns = None,
    as_json: AsJson = False,
) -> None:
    with terminal() as term:
        from xuanpin.evidence.columns import with_remembered
        from xuanpin.evidence.inspect import inspect_file
        from xuanpin.evidence.loading import load_file, printable

        name = printable(file.name)
        options = term.read_options(encoding, currency, columns)
        if term.settings.has_database:
            options = with_remembered(term.ctx, options)
        inspection = inspect_file(name, load_file(file)[0], options, term.settings)
        term.warn_of_rows(name, inspection.problems)
        if as_json:
            running.print_read_json(term, inspection)
        else:
            _print_inspection(term, inspection)


def _print_inspection(term: Terminal, read: "Inspection") -> None:
    from xuanpin.evidence.preview import preview
    from xuanpin_contracts.statements import StatementSummary

    term.say("cli.inspected", format=read.format, count=len(read.records), kind=read.kind)
    term.show(preview(read.kind, read.records[:INSPECTED], term.words))
    if read.unread_columns:
        term.say("cli.unread_columns", names=read.unread_columns)
    if (more := len(read.records) - INSPECTED) > 0:
        term.say("cli.more_records", count=more)
    if isinstance(summary := read.summary, StatementSummary):
        term.say("cli.inspected_statement", **dict(summary))
    elif summary and summary.negative_ratio is not None:
        term.say("cli.inspected_notes", counted=summary.counted, share=term.words.show(summary.negative_ratio, "pct"))


@app.command()
def assign(
    file: Annotated[int | None, typer.Argument(metavar="[NUMBER]")] = None,
    product: Product = None,
    group: Group = None,
    as_json: AsJson = False,
) -> None:
    with terminal() as term:
        from xuanpin.evidence.delivery import Owner
        from xuanpin.evidence.service import unmatched_files
        from xuanpin.runs import here

        ctx = term.ctx
        files = unmatched_files(ctx) if file is None else [here.assign(ctx, term, file, Owner(product, group))]
        if as_json:
            term.json({"files": [one.model_dump(exclude={"problems"}) for one in files]})
            return
        for one in files:
            term.say("cli.unmatched_file", id=one.id, file=one.file, records=one.records, unmatched=one.unmatched)
        if not files:
            term.say("cli.all_matched")
