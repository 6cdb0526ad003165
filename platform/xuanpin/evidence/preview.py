"""A file's first records as a table, so that a misread column is seen at once."""

from collections.abc import Sequence

from xuanpin.locales.words import Words
from xuanpin.render.page import Column, Table, table
from xuanpin.render.text import shorten
from xuanpin_contracts.base import Contract
from xuanpin_contracts.evidence import EvidenceKind
from xuanpin_contracts.product import Candidate
from xuanpin_pipelines.files.kinds import KINDS
from xuanpin_pipelines.files.readers.candidates import candidate_cells

LONGEST_CELL = 60
_JUDGED = {"mean_90d": "number", "change_90d": "change", "peak_date": "day", "direction": "trend_direction"}
_JUDGED |= {"peak_month": "calendar_month", "hazards": "hazard"}
"""What is made of a record, shown after what was read."""


def preview(kind: EvidenceKind, records: Sequence[Contract], words: Words) -> Table:
    formats = {**KINDS[kind].shown, **_JUDGED}

    def cell(record: Contract, name: str) -> str:
        value = getattr(record, name, None)
        return shorten(words.show(len(value or ()) if name == "points" else value, formats[name]), LONGEST_CELL)

    def other_cells(record: Contract) -> str:
        cells = candidate_cells(record) if isinstance(record, Candidate) else {}
        given = [name for name in cells if cells[name] and name not in (*formats, "asin", "sku")]
        return words.show([f"{words.name('web.field', name)} {cells[name]}" for name in given])

    def column(name: str) -> Column:
        title = words.name("column" if name in _JUDGED else "web.field", "season" if name == "peak_month" else name)
        return Column(title, formats[name] in ("money", "number"))

    rows = [[*(cell(record, name) for name in formats), other_cells(record)] for record in records]
    return table([*map(column, formats), Column("")], rows)
