"""Keeping the list: `sheet`, `edit`, `watch` and `archive`."""

from pathlib import Path
from typing import Annotated

import typer

from xuanpin.cli.app import AsJson, ProductId, app
from xuanpin.cli.report import print_one
from xuanpin.cli.terminal import terminal
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Label

Undo = Annotated[bool, typer.Option("--undo", help="The reverse. 撤销。")]


@app.command(epilog="Example:  xuanpin sheet candidates.xlsx --empty")
def sheet(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A new .xlsx or .csv file. 要写入的新文件。")],
    empty: Annotated[bool, typer.Option("--empty", help="Only the headers. 只写表头。")] = False,
) -> None:
    """Write the candidates sheet, to fill in and import. 导出候选表，填好后再导入。"""
    with terminal() as term:
        from xuanpin.reports.sheet import candidates_sheet

        kind = file.suffix.lower()
        if kind not in (".xlsx", ".csv"):
            raise BadInput("cli.sheet_suffix")
        if file.exists():
            raise BadInput("error.file_exists", file=file)
        file.write_bytes(candidates_sheet(term.ctx, "csv" if kind == ".csv" else "xlsx", term.language, empty=empty))
        term.say("cli.sheet_written", file=file)


@app.command(epilog='Example:  xuanpin edit CUP-1 cost=12.5 weight=350g "price_th=399 THB"')
def edit(
    product_id: ProductId,
    changes: Annotated[
        list[str],
        typer.Argument(metavar="COLUMN=VALUE...", help="As in the sheet; no value clears it. 列名=值，留空即清除。"),
    ],
    as_json: AsJson = False,
) -> None:
    """Change a product's figures and see the new report. 修改商品数据并重新评估。"""
    with terminal() as term:
        from xuanpin.reports.edits import edit_product

        print_one(term, edit_product(term.ctx, product_id, cells_of(changes)), as_json)


def cells_of(changes: list[str]) -> dict[str, str]:
    if stray := [change for change in changes if "=" not in change]:
        raise BadInput("cli.column_value", text=stray[0])
    return dict(change.split("=", 1) for change in changes)


@app.command(epilog="Example:  xuanpin label CUP-1 67b7c8f1000000000302bcc1 neutral")
def label(
    product_id: ProductId,
    note_id: Annotated[str, typer.Argument(metavar="NOTE", help="The note's or comment's id. 笔记或评论的编号。")],
    right: Annotated[Label, typer.Argument(metavar="negative|neutral|positive")],
    as_json: AsJson = False,
) -> None:
    """Correct a note's label, for good. 纠正一条笔记的正负面判断。"""
    with terminal() as term:
        from xuanpin.reports.edits import correct_label

        print_one(term, correct_label(term.ctx, product_id, note_id, right), as_json)


@app.command(epilog="Example:  xuanpin watch CUP-1")
def watch(product_id: ProductId, undo: Undo = False) -> None:
    """Have the server poll Xiaohongshu for a product. 让服务持续监测这个商品的小红书。"""
    with terminal() as term:
        from xuanpin.evidence.editing import store_change

        store_change(term.ctx, product_id, watched=not undo)
        term.say("cli.unwatched" if undo else "cli.watched", product_id=product_id)


@app.command(epilog="Example:  xuanpin archive CUP-1")
def archive(product_id: ProductId, undo: Undo = False) -> None:
    """Leave a product out of runs and rankings. Nothing is deleted. 归档商品，数据保留。"""
    with terminal() as term:
        from xuanpin.evidence.editing import store_change

        store_change(term.ctx, product_id, archived=not undo)
        term.say("cli.unarchived" if undo else "cli.archived", product_id=product_id)
