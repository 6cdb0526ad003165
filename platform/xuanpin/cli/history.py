"""`files list`, `move` and `remove`; `history` and `undo`."""

from typing import TYPE_CHECKING, Annotated

import typer

from xuanpin.cli.app import AsJson, app
from xuanpin.cli.help import Commands
from xuanpin.cli.terminal import Terminal, terminal

if TYPE_CHECKING:
    from xuanpin.evidence.past import Item

Product = Annotated[str | None, typer.Option(metavar="ID")]
Group = Annotated[str | None, typer.Option(metavar="NAME")]
FileNumber = Annotated[int, typer.Argument(metavar="NUMBER")]
Limit = Annotated[int, typer.Option(metavar="N", min=1, max=10**6)]

files = Commands()
app.add_typer(files, name="files")


@files.command("list")
def list_all(
    automatic: Annotated[bool, typer.Option("--all")] = False, limit: Limit = 1000, as_json: AsJson = False
) -> None:
    with terminal() as term:
        from xuanpin.evidence.browse import list_files

        found = list_files(term.ctx, limit=limit, automatic=automatic)
        if as_json:
            term.json({"items": found})
            return
        for file in found:
            term.say("cli.file_line", at=file.imported_at, **dict(file))
        if not found:
            term.say("cli.no_files")


@files.command()
def move(number: FileNumber, product: Product = None, group: Group = None, as_json: AsJson = False) -> None:
    with terminal() as term:
        from xuanpin.evidence.delivery import Owner
        from xuanpin.reports.edits import move_file

        _tell(term, "cli.file_moved", move_file(term.ctx, number, Owner(product, group), most=None), as_json)


@files.command()
def remove(number: FileNumber, as_json: AsJson = False) -> None:
    with terminal() as term:
        from xuanpin.reports.edits import remove_file

        _tell(term, "cli.file_removed", remove_file(term.ctx, number, most=None), as_json)


def _tell(term: Terminal, code: str, products: list[str], as_json: bool) -> None:
    if as_json:
        term.json({"products": products})
    else:
        term.say(code, n=len(products))


@app.command()
def history(
    product_id: Annotated[str | None, typer.Argument(metavar="[ID]")] = None, limit: Limit = 50, as_json: AsJson = False
) -> None:
    with terminal() as term:
        from xuanpin.evidence.past import read_history

        items = read_history(term.ctx, product_id, limit=limit)
        if as_json:
            term.json({"items": items})
            return
        for item in items:
            _print(term, item)
        if not items:
            term.say("cli.no_history")


@app.command()
def undo(number: Annotated[int, typer.Argument(metavar="NUMBER")], as_json: AsJson = False) -> None:
    with terminal() as term:
        from xuanpin.reports.edits import undo as take_back

        item = take_back(term.ctx, number, most=None)
        if as_json:
            term.json(item)
        else:
            _print(term, item)


def _print(term: Terminal, item: "Item") -> None:
    term.say(
        "cli.history_undone" if item.undone else "cli.history_line",
        id=item.id,
        at=item.at,
        by=item.by,
        summary=item.summary,
    )
    for product_id, changes in item.by_product().items():
        term.say("cli.history_changes", product_id=product_id or "", changes=changes)
