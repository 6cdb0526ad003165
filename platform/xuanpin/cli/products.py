"""Keeping the list: `sheet`, `edit`, `watch`, `archive` and `searches`."""

from pathlib import Path
from typing import Annotated

import typer
from pydantic_core import to_json

from xuanpin.cli import running
from xuanpin.cli.app import AsJson, ProductId, app
from xuanpin.cli.report import print_one
from xuanpin.cli.terminal import terminal
from xuanpin_contracts.base import remark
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
        from xuanpin.products.sheet import candidates_sheet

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

        if stray := [change for change in changes if "=" not in change]:
            raise BadInput("cli.column_value", text=stray[0])
        print_one(term, edit_product(term.ctx, product_id, dict(change.split("=", 1) for change in changes)), as_json)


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
        from xuanpin.products.service import set_watched

        set_watched(term.ctx, product_id, not undo)
        if undo:
            term.say("cli.unwatched", product_id=product_id)
        else:
            term.say("cli.watched", product_id=product_id)


@app.command(epilog="Example:  xuanpin archive CUP-1")
def archive(product_id: ProductId, undo: Undo = False) -> None:
    """Leave a product out of runs and rankings. Nothing is deleted. 归档商品，数据保留。"""
    with terminal() as term:
        from xuanpin.products.service import set_archived

        set_archived(term.ctx, product_id, not undo)
        if undo:
            term.say("cli.unarchived", product_id=product_id)
        else:
            term.say("cli.archived", product_id=product_id)


@app.command(epilog="Example:  xuanpin searches CUP-1")
def searches(
    product_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Without one, the best ten. 不填则取前十名。")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """The Trends and Xiaohongshu searches that would fill a report's gaps. 还缺哪些搜索。"""
    with terminal() as term:
        from xuanpin.reports.searches import searches_for
        from xuanpin.reports.service import ranking

        ids = [product_id] if product_id else [row.product_id for row in ranking(term.ctx)[: running.SHOWN]]
        found = [search for one in ids for search in searches_for(term.ctx, one)]
        if as_json:
            term.json(to_json({"searches": found}))
            return
        for search in found:
            site = remark("cli.on_trends", market=search.market) if search.market else remark("cli.on_xiaohongshu")
            fill = f"xuanpin edit {search.product_id} {search.column}="
            code = "cli.search" if search.url else "cli.search_needs_words"
            term.say(code, product_id=search.product_id, site=site, url=search.url, fill=fill)
            if search.by_model:
                term.say("cli.model_chose_words", words=search.words, fill=fill)
        if found:
            term.say("cli.save_searches")
        else:
            term.say("cli.no_searches")
