"""A file's first records as a table, so that a misread column is seen at once."""

from collections.abc import Sequence

from xuanpin.locales.words import Words
from xuanpin.render.page import Column, Table, table
from xuanpin.render.text import shorten
from xuanpin_contracts.base import Contract
from xuanpin_contracts.evidence import EvidenceKind
from xuanpin_pipelines.files.kinds import KINDS

LONGEST_CELL = 60


def preview(kind: EvidenceKind, records: Sequence[Contract], words: Words) -> Table:
    formats = KINDS[kind].shown

    def cell(record: Contract, name: str) -> str:
        value = getattr(record, name)
        return shorten(words.show(len(value) if isinstance(value, tuple) else value, formats[name]), LONGEST_CELL)

    columns = [Column(words.name("web.field", name), spec in ("money", "number")) for name, spec in formats.items()]
    return table(columns, [[cell(record, name) for name in formats] for record in records])
