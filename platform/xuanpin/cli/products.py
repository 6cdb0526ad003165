"""Keeping the list: `sheet`, `edit`, `watch` and `archive`."""

from pathlib import Path
from typing import Annotated

import typer

from xuanpin.cli.app import AsJson, ProductId, app
from xuanpin.cli.report import print_one
from xuanpin.cli.terminal import terminal
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Label

Undo = Annotated[bool, typer.Option("--undo")]


@app.command()
def sheet(
    file: Annotated[Path, typer.Argument(metavar="FILE")], empty: Annotated[bool, typer.Option("--empty")] = False
) -> None:
    with terminal() as term:
        from xuanpin.reports.sheet import candidates_sheet

        kind = file.suffix.lower()
        if kind not in (".xlsx", ".csv"):
            raise BadInput("cli.sheet_suffix")
        if file.exists():
            raise BadInput("error.file_exists", file=file)
        file.write_bytes(candidates_sheet(term.ctx, "csv" if kind == ".csv" else "xlsx", term.language, empty=empty))
        term.say("cli.sheet_written", file=file)


@app.command()
def edit(
    product_id: ProductId,
    changes: Annotated[list[str], typer.Argument(metavar="COLUMN=VALUE...")],
    as_json: AsJson = False,
) -> None:
    with terminal() as term:
        from xuanpin.reports.edits import edit_product

        print_one(term, edit_product(term.ctx, product_id, cells_of(changes)), as_json)


def cells_of(changes: list[str]) -> dict[str, str]:
    if stray := [change for change in changes if "=" not in change]:
        raise BadInput("cli.column_value", text=stray[0])
    return dict(change.split("=", 1) for change in changes)


@app.command()
def label(
    product_id: ProductId,
    note_id: Annotated[str, typer.Argument(metavar="NOTE")],
    right: Annotated[Label, typer.Argument(metavar="negative|neutral|positive")],
    as_json: AsJson = False,
) -> None:
    with terminal() as term:
        from xuanpin.reports.edits import correct_label

        print_one(term, correct_label(term.ctx, product_id, note_id, right), as_json)


@app.command()
def watch(product_id: ProductId, undo: Undo = False) -> None:
    with terminal() as term:
        from xuanpin.evidence.editing import store_change

        store_change(term.ctx, product_id, watched=not undo)
        term.say("cli.unwatched" if undo else "cli.watched", product_id=product_id)


@app.command()
def archive(product_id: ProductId, undo: Undo = False) -> None:
    with terminal() as term:
        from xuanpin.evidence.editing import store_change

        store_change(term.ctx, product_id, archived=not undo)
        term.say("cli.unarchived" if undo else "cli.archived", product_id=product_id)
