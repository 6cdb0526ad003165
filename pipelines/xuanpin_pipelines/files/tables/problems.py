"""Collects a file's problems, so that the same fault on a million rows is still a short list."""

from collections import Counter
from collections.abc import Iterable, Sequence

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.columns import Column
from xuanpin_contracts.evidence import Problem, Reading, Record
from xuanpin_pipelines.files.packed import Packed
from xuanpin_pipelines.files.tables.layouts import Layout
from xuanpin_pipelines.files.values.spelling import shorten

_MOST_LISTED = 1000
_MOST_ALIKE = 10


class Problems:
    def __init__(self, *, name_sheets: bool = False) -> None:
        self._name_sheets = name_sheets
        self._listed: list[Problem] = []
        self._alike: Counter[Remark] = Counter()
        self._unlisted = 0
        self.tables: list[tuple[Column, ...]] = []
        """The columns of each table that was read."""

    def add(self, row: int | None, message: Remark, *, sheet: str = "") -> None:
        if len(self._listed) >= _MOST_LISTED:
            self._unlisted += 1
            return
        if sheet and self._name_sheets:
            message = remark("read.in_sheet", sheet=shorten(sheet), cause=message)
        self._alike[message] += 1
        if self._alike[message] <= _MOST_ALIKE:
            self._listed.append(Problem(row=row, message=message))
        else:
            self._unlisted += 1

    def add_row(self, row: int, faults: Sequence[Remark], *, left_out: bool, sheet: str) -> None:
        self.add(row, remark("read.row_left_out" if left_out else "read.taken_as_unknown", causes=faults), sheet=sheet)

    def listed(self) -> tuple[Problem, ...]:
        rest = remark("read.more_problems", unlisted=self._unlisted)
        return (*self._listed, Problem(message=rest)) if self._unlisted else tuple(self._listed)

    def reading(self, layout: Layout, records: Iterable[Record]) -> Reading:
        packed = Packed(records)  # A reader files its problems as it goes.
        return Reading(
            kind=layout.kind, format=layout.format, records=packed, problems=self.listed(), tables=tuple(self.tables)
        )
