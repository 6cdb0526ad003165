"""The JSON and the files that several commands write."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic_core import to_json

from xuanpin.cli.terminal import Terminal
from xuanpin_contracts.report import RankingRow, Report

if TYPE_CHECKING:
    from xuanpin.evidence.inspect import Inspection
    from xuanpin_contracts.detection import Replay


def print_read_json(term: Terminal, read: "Inspection | Replay") -> None:
    problems = [{"row": problem.row, "message": term.words(problem.message)} for problem in read.problems]
    term.json(read.model_dump(mode="json", context={"words": term.words}) | {"problems": problems})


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
