"""The steps that `report`, `import` and `demo` share, and how each is told to the user."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pydantic_core import to_json

from xuanpin.cli.terminal import BAD_INPUT, Terminal
from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.evidence import Problem
from xuanpin_contracts.report import RankingRow, Report

if TYPE_CHECKING:
    from xuanpin.evidence.inspect import Inspection
    from xuanpin.evidence.service import Imported
    from xuanpin_contracts.detection import Replay

T = TypeVar("T")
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


def tell_imported(term: Terminal, imported: "Imported") -> list[dict[str, object]]:
    """Gives the problems as JSON has them."""
    problems: list[dict[str, object]] = []
    for file in imported.files:
        term.tell("cli.imported", file=file.file, records=file.records, kind=file.kind, products=len(file.products))
        if file.duplicate_of:
            term.warn(remark("history.duplicate", file=file.duplicate_of), file.file)
        found = list(file.problems)
        if file.unmatched:
            message = remark("cli.unmatched", unmatched=file.unmatched, id=file.id)
            found.insert(0, Problem(message=message))
        warn_of_rows(term, file.file, found)
        problems += [_problem(term, p.message, file=file.file, row=p.row) for p in found]
    if imported.skipped:
        names = ", ".join(imported.skipped[:SHOWN])
        term.tell("cli.skipped", names=names, count=len(imported.skipped))
    if imported.left_removed:
        term.tell("history.left_removed", names=", ".join(imported.left_removed[:SHOWN]))
    for failure in imported.failures:
        term.fail(failure.message, failure.file)
        problems.append(_problem(term, failure.message, file=failure.file))
    if imported.failures and not imported.files:
        term.status = BAD_INPUT
    return problems


def run(
    term: Terminal, product_ids: Collection[str], work: Callable[[str], T], problems: list[dict[str, object]]
) -> dict[str, T]:
    """Each product's result. One that fails is named, and added to `problems`."""
    from xuanpin.runs.service import for_each_product

    results: dict[str, T] = {}
    outcomes = for_each_product(term.ctx, product_ids, work)
    for product_id, result, failure in term.progress(outcomes, len(product_ids), "cli.analysing"):
        if failure:
            term.fail(failure, product_id)
            problems.append(_problem(term, failure, product_id=product_id))
        elif result is not None:
            results[product_id] = result
    return results


def publish_stops(term: Terminal, product_ids: Iterable[str]) -> None:
    """The seller and the team hear of a stop before the negotiation begins."""
    from xuanpin.reports.update import publish_stop

    if stopped := [product_id for product_id in product_ids if publish_stop(term.ctx, product_id)]:
        for product_id in stopped:
            term.warn(remark("cli.stop_now"), product_id)
        term.send_alerts()


def reassess(term: Terminal, problems: list[dict[str, object]]) -> dict[str, Report]:
    """Reassesses every product whose crisis has opened, grown or ended."""
    from xuanpin.reports.update import current_report, detect_crises

    publish_stops(term, waiting := detect_crises(term.ctx))
    settled = run(term, waiting, lambda product_id: current_report(term.ctx, product_id), problems)
    for report in settled.values():
        code = "settled.in_crisis" if report.reassessment else "settled.over"
        term.warn(term.words(code, verdict=report.verdict), report.product_id)
    return settled


def print_reports_json(term: Terminal, reports: Iterable[Report], problems: Sequence[object] = ()) -> None:
    from xuanpin.render.json import report_json

    def documents() -> Iterator[bytes]:
        for index, report in enumerate(reports):
            yield (b"," if index else b"") + report_json(report, term.language, term.settings.timezone)

    term.write(b'{"reports":[', documents(), b'],"problems":', to_json(problems), b"}")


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


def _problem(
    term: Terminal, message: Remark, *, file: str | None = None, row: int | None = None, product_id: str | None = None
) -> dict[str, object]:
    return {"file": file, "row": row, "product_id": product_id, "message": term.words(message)}
