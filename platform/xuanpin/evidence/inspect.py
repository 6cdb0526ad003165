"""What is read from a file and what is made of it. Stores nothing."""

from collections.abc import Sequence

from pydantic import SerializeAsAny

from xuanpin.infra.settings import Settings
from xuanpin_contracts.base import Contract
from xuanpin_contracts.evidence import EvidenceKind, Note, Problem, TrendSeries
from xuanpin_contracts.sentiment import Sentiment
from xuanpin_contracts.statements import STATEMENT_ROWS, StatementSummary
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.read import read_file
from xuanpin_pipelines.files.readers.statements.exports import add_up
from xuanpin_pipelines.sentiment.labelling import label_notes
from xuanpin_pipelines.sentiment.summary import summarise
from xuanpin_pipelines.trends.judge import judge_series


class Inspection(Contract):
    kind: EvidenceKind
    format: str
    records: tuple[SerializeAsAny[Contract], ...]
    problems: tuple[Problem, ...]
    summary: Sentiment | StatementSummary | None


def inspect_file(name: str, data: bytes, options: ReadOptions, settings: Settings) -> Inspection:
    reading = read_file(name, data, options)
    records: Sequence[Contract] = [judge_series(r) if isinstance(r, TrendSeries) else r for r in reading.records]
    summary: Sentiment | StatementSummary | None = add_up(reading.records) if reading.kind in STATEMENT_ROWS else None
    if reading.kind == "notes":
        records = labelled = label_notes([r for r in reading.records if isinstance(r, Note)], settings)
        summary = summarise(labelled, "product", settings)
    return Inspection(
        kind=reading.kind, format=reading.format, records=tuple(records), problems=reading.problems, summary=summary
    )
