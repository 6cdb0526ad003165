"""`files list`, `move` and `remove`; `history` and `undo`."""

from typing import TYPE_CHECKING, Annotated

import typer

from xuanpin.cli.app import AsJson, app
from xuanpin.cli.terminal import Terminal, terminal

if TYPE_CHECKING:
    from xuanpin.evidence.past import Item

Product = Annotated[
    str | None, typer.Option(metavar="ID", help="The evidence is this product's own. 数据属于这个商品。")
]
Group = Annotated[
    str | None, typer.Option(metavar="NAME", help="It speaks for this kind of product. 数据属于这个品类。")
]
FileNumber = Annotated[int, typer.Argument(metavar="NUMBER", help="From `files list`. 文件编号。")]
Limit = Annotated[int, typer.Option(metavar="N", min=1, max=10**6, help="The newest so many. 最多显示几条。")]

files = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(
    files,
    name="files",
    help="List, move and remove stored files. 查看、改归属或移除已导入的文件。",
    epilog="Example:  xuanpin files move 3 --product CUP-1",
)


@files.command("list", epilog="Example:  xuanpin files list")
def list_all(
    automatic: Annotated[bool, typer.Option("--all", help="With fetches and pushes. 含自动抓取和推送。")] = False,
    limit: Limit = 1000,
    as_json: AsJson = False,
) -> None:
    """Show the stored files, newest first. 查看已导入的文件。"""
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


@files.command(epilog="Example:  xuanpin files move 3 --product CUP-1")
def move(number: FileNumber, product: Product = None, group: Group = None, as_json: AsJson = False) -> None:
    """Give a file to another product or group. 把文件改到别的商品或品类。"""
    with terminal() as term:
        from xuanpin.evidence.delivery import Owner
        from xuanpin.reports.edits import move_file

        _tell(term, "cli.file_moved", move_file(term.ctx, number, Owner(product, group), most=None), as_json)


@files.command(epilog="Example:  xuanpin files remove 3")
def remove(number: FileNumber, as_json: AsJson = False) -> None:
    """Take a file out, as if it had never come. 移除文件，就像没导入过。"""
    with terminal() as term:
        from xuanpin.reports.edits import remove_file

        _tell(term, "cli.file_removed", remove_file(term.ctx, number, most=None), as_json)


def _tell(term: Terminal, code: str, products: list[str], as_json: bool) -> None:
    if as_json:
        term.json({"products": products})
    else:
        term.say(code, n=len(products))


@app.command(epilog="Example:  xuanpin history CUP-1")
def history(
    product_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Without one, the whole shop's. 不填则显示全部。")
    ] = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """Who changed what, newest first. 查看谁在什么时候改了什么。"""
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


@app.command(epilog="Example:  xuanpin undo 12")
def undo(
    number: Annotated[int, typer.Argument(metavar="NUMBER", help="From `history`. 修改记录的编号。")],
    as_json: AsJson = False,
) -> None:
    """Take back an item of the history. 撤销一条修改。"""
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
