"""What `report`, `import` and `demo` tell the user, and the files that they write."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic_core import to_json

from xuanpin.cli.terminal import BAD_INPUT, Terminal
from xuanpin_contracts.base import remark
from xuanpin_contracts.evidence import Problem
from xuanpin_contracts.report import RankingRow, Report

if TYPE_CHECKING:
    from xuanpin.evidence.inspect import Inspection
    from xuanpin.evidence.service import Imported
    from xuanpin_contracts.detection import Replay

SHOWN = 10
"""Rows of a long list that are printed. The JSON holds them all."""


def warn_of_rows(term: Terminal, file: str, problems: Sequence[Problem]) -> None:
    for problem in problems[:SHOWN]:
        place = term.words("cli.row", file=file, row=problem.row)
        term.warn(problem.message, place if problem.row else file)
    if (more := len(problems) - SHOWN) > 0:
        term.warn(remark("cli.more_problems", more=more), file)


def print_read_json(term: Terminal, read: "Inspection | Replay") -> None:
    problems = [{"row": problem.row, "message": term.words(problem.message)} for problem in read.problems]
    term.json(read.model_dump(mode="json", context={"words": term.words}) | {"problems": problems})


def tell_imported(term: Terminal, imported: "Imported") -> None:
    for file in imported.files:
        term.tell("cli.imported", file=file.file, records=file.records, kind=file.kind, products=len(file.products))
        if file.duplicate_of:
            term.warn(remark("history.duplicate", file=file.duplicate_of), file.file)
        found = list(file.problems)
        if file.unmatched:
            message = remark("cli.unmatched", unmatched=file.unmatched, id=file.id)
            found.insert(0, Problem(message=message))
        warn_of_rows(term, file.file, found)
        for problem in found:
            term.add_problem(problem.message, file=file.file, row=problem.row)
    if imported.skipped:
        names = ", ".join(imported.skipped[:SHOWN])
        term.tell("cli.skipped", names=names, count=len(imported.skipped))
    if imported.left_removed:
        term.tell("history.left_removed", names=", ".join(imported.left_removed[:SHOWN]))
    for failure in imported.failures:
        term.fail(failure.message, failure.file)
        term.add_problem(failure.message, file=failure.file)
    if imported.failures and not imported.files:
        term.status = BAD_INPUT


def print_reports_json(term: Terminal, reports: Iterable[Report]) -> None:
    from xuanpin.render.json import report_json

    def documents() -> Iterator[bytes]:
        for index, report in enumerate(reports):
            yield (b"," if index else b"") + report_json(report, term.language, term.settings.timezone)

    term.write(b'{"reports":[', documents(), b'],"problems":', to_json(term.problems), b"}")


def write_files(term: Terminal, folder: Path, rows: Sequence[RankingRow], reports: Iterable[Report]) -> None:
    from xuanpin.evidence.service import OUTPUT_MARKER
    from xuanpin.infra.failures import explain
    from xuanpin.render.files import write_reports

    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / OUTPUT_MARKER).touch()
        written = ", ".join(map(str, write_reports(folder, rows, reports, term.language, term.settings.timezone)))
        term.tell("cli.written", written=written)
    except OSError as error:
        term.fail(explain(error))
