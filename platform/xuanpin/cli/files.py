"""`import`, `inspect` and `assign`."""

from pathlib import Path
from typing import Annotated

import typer
from pydantic_core import to_json

from xuanpin.cli import running
from xuanpin.cli.app import AsJson, Columns, Currency, Encoding, app
from xuanpin.cli.history import Group, Product
from xuanpin.cli.terminal import terminal


@app.command("import", epilog="Example:  xuanpin import notes.csv --product CUP-1")
def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders. 文件或文件夹。")],
    product: Product = None,
    group: Group = None,
    encoding: Encoding = None,
    currency: Currency = None,
    columns: Columns = None,
    as_json: AsJson = False,
) -> None:
    """Store evidence without reporting. 只导入数据，不出报告。"""
    with terminal() as term:
        from xuanpin.evidence.ingest import Owner
        from xuanpin.evidence.service import import_paths

        imported = import_paths(term.ctx, paths, term.read_options(encoding, currency, columns), Owner(product, group))
        problems = running.tell_imported(term, imported)
        running.reassess(term, problems)
        if as_json:
            files = [file.model_dump(exclude={"problems"}) for file in imported.files]
            term.json(to_json({"files": files, "problems": problems}))


@app.command(epilog="Example:  xuanpin inspect multiTimeline.csv")
def inspect(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Any file that xuanpin reads. 要查看的文件。")],
    encoding: Encoding = None,
    currency: Currency = None,
    columns: Columns = None,
    as_json: AsJson = False,
) -> None:
    """Show what is read from a file. Stores nothing. 查看文件被读成了什么。"""
    with terminal() as term:
        from xuanpin.evidence.columns import with_remembered
        from xuanpin.evidence.inspect import inspect_file
        from xuanpin.evidence.loading import load_file, printable

        name = printable(file.name)
        options = term.read_options(encoding, currency, columns)
        if term.settings.database_url or (term.settings.home / "xuanpin.db").exists():  # Looking makes no shop.
            options = with_remembered(term.ctx, options)
        inspection = inspect_file(name, load_file(file)[0], options, term.settings)
        running.warn_of_rows(term, name, inspection.problems)
        if as_json:
            document = inspection.model_dump(mode="json", context={"words": term.words})
            problems = [{"row": p.row, "message": term.words(p.message)} for p in inspection.problems]
            term.json(to_json(document | {"problems": problems}))
        else:
            from xuanpin.cli.inspection import print_inspection

            print_inspection(term, inspection)


@app.command(epilog="Example:  xuanpin assign 3 --group 保温杯")
def assign(
    file: Annotated[
        int | None,
        typer.Argument(metavar="[NUMBER]", help="Without one, list the files that match no product. 文件编号。"),
    ] = None,
    product: Product = None,
    group: Group = None,
    as_json: AsJson = False,
) -> None:
    """Say whose an unmatched file is. 把没对上的文件指派给商品或品类。"""
    with terminal() as term:
        from xuanpin.evidence.service import assign_file, unmatched_files

        files = (
            unmatched_files(term.ctx) if file is None else [assign_file(term.ctx, file, product=product, group=group)]
        )
        if file is not None:
            running.reassess(term, [])
        if as_json:
            term.json(to_json({"files": [one.model_dump(exclude={"problems"}) for one in files]}))
            return
        for one in files:
            term.say("cli.unmatched_file", id=one.id, file=one.file, records=one.records, unmatched=one.unmatched)
        if not files:
            term.say("cli.all_matched")
