"""What is read from a file and what is made of it. Stores nothing."""

from collections.abc import Sequence

from pydantic import Field, SerializeAsAny, computed_field

from xuanpin.evidence.columns import absent_headers, told_of, with_remembered
from xuanpin.infra.context import AppContext
from xuanpin.infra.settings import Settings
from xuanpin_contracts.base import Contract, Remark
from xuanpin_contracts.columns import Column
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import EvidenceKind, Note, Problem, TrendSeries
from xuanpin_contracts.sentiment import Sentiment
from xuanpin_contracts.statements import STATEMENT_ROWS, StatementSummary
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.read import read_file
from xuanpin_pipelines.files.readers.statements.exports import add_up
from xuanpin_pipelines.files.recognise import UnknownColumns
from xuanpin_pipelines.sentiment.labelling import label_notes
from xuanpin_pipelines.sentiment.summary import summarise
from xuanpin_pipelines.trends.judge import judge_series

PREVIEWED_RECORDS = 10


class Inspection(Contract):
    kind: EvidenceKind
    format: str
    records: tuple[SerializeAsAny[Contract], ...]
    problems: tuple[Problem, ...]
    columns: tuple[Column, ...]
    summary: Sentiment | StatementSummary | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def unread_columns(self) -> list[str]:
        return [column.header for column in self.columns if column.field is None and column.header]


class Preview(Contract):
    """A file as an import would read it. One that would be refused has a `refusal` in place of its `inspection`."""

    file: str
    inspection: Inspection | None = None
    refusal: Remark | None = None
    columns: tuple[Column, ...]
    told: dict[str, str] = Field(description="The field that the seller has given to a header, now or earlier")
    count: int = Field(0, description="The records in the file, of which `inspection` has the first ten")


def preview_file(ctx: AppContext, name: str, data: bytes, options: ReadOptions) -> Preview:
    options = with_remembered(ctx, options)
    try:
        whole = inspect_file(name, data, options, ctx.settings)
    except BadInput as error:
        columns = error.columns if isinstance(error, UnknownColumns) else ()
        return Preview(file=name, refusal=error.remark, columns=columns, told=told_of(columns, options))
    first = whole.model_copy(update={"records": whole.records[:PREVIEWED_RECORDS]})
    told = told_of(whole.columns, options)
    return Preview(file=name, inspection=first, columns=whole.columns, told=told, count=len(whole.records))


def inspect_file(name: str, data: bytes, options: ReadOptions, settings: Settings) -> Inspection:
    reading = read_file(name, data, options)
    records: Sequence[Contract] = [judge_series(r) if isinstance(r, TrendSeries) else r for r in reading.records]
    summary: Sentiment | StatementSummary | None = add_up(reading.records) if reading.kind in STATEMENT_ROWS else None
    if reading.kind == "notes":
        records = labelled = label_notes([r for r in reading.records if isinstance(r, Note)], settings)
        summary = summarise(labelled, settings)
    columns = tuple({column.header: column for table in reading.tables for column in table}.values())
    return Inspection(
        kind=reading.kind,
        format=reading.format,
        records=tuple(records),
        problems=(
            *(Problem(message=fault) for fault in absent_headers(reading.tables, options).values()),
            *reading.problems,
        ),
        columns=columns,
        summary=summary,
    )
