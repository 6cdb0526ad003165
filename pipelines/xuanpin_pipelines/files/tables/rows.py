"""A table under its header: its rows, the values in their cells, and what went wrong with them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import TypeVar, cast

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.columns import IGNORE, Column
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Problem
from xuanpin_contracts.money import Money
from xuanpin_pipelines.files.tables.buyers import HIDDEN, is_contact, names_buyers
from xuanpin_pipelines.files.tables.layouts import Heading, Headings, Layout
from xuanpin_pipelines.files.tables.notices import notices
from xuanpin_pipelines.files.tables.problems import Problems
from xuanpin_pipelines.files.values import amounts as values
from xuanpin_pipelines.files.values.spelling import shorten, tidy, unreadable
from xuanpin_pipelines.files.values.times import date_order, parse_time
from xuanpin_pipelines.files.values.units import SHARED_SIGNS

T = TypeVar("T")

SAMPLED_ROWS = 200
_MOST_COLUMNS = 1000
_UNKNOWN = re.compile(
    r"[-—–]{0,2}|[/?？]|n/?a|null|none|nan|tbd|无|暂无|没有|未知|待(定|询价|确认|填)|询价中", re.IGNORECASE
)
_FEWEST_DONG = 1000
_HIGHEST_LIKELY = {"THB": 50_000, "MYR": 6000, "SGD": 2000, "PHP": 80_000}  # About CNY 10,000.
_SPREADSHEET_ERROR = re.compile(r"#(N/A|(VALUE|REF|DIV/0|NUM|NULL|SPILL)!|NAME\?|#+)")
# The two ways in which a CSV file keeps a spreadsheet from taking text for a formula or a number.
_GUARDED = re.compile(r"""'([=+\-@＝＋－＠\t\r\n].*)|="([^"]*)\"""", re.DOTALL)
_TOTALS = re.compile(r"(合计|总计|小计|汇总|(grand |sub)?totals?|sum)[:：]?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Table:
    """`rows` are those below the header; `first_row` is the number that the user sees beside the first of them."""

    layout: Layout
    headers: Sequence[str]
    headings: Headings
    rows: Sequence[list[str]]
    first_row: int = 1
    sheet: str = ""
    separator: str | None = None
    title: str = ""
    """The text above the header."""
    problems: Sequence[Problem] = ()
    """Those found while the text was split into cells."""
    _judged: dict[tuple[int, object], object] = field(default_factory=dict, init=False)

    def each_row(self, problems: Problems) -> Iterator["Row"]:
        """The rows that hold data. The faults that a reader leaves on a row are filed when it asks for the next."""
        problems.tables.append(self.columns)
        for notice in notices(self.layout, self.columns):
            problems.add(self.first_row - 1 or None, notice, sheet=self.sheet)
        first = min((found[0] for found in self.headings.values()), key=lambda heading: heading.index)
        for number, cells in enumerate(self.rows, self.first_row):
            filled = next(filter(str.strip, cells), None)
            repeats_header = len(cells) > first.index and cells[first.index].strip("\ufeff ") == first.text
            if filled is None or repeats_header or filled.startswith("```"):
                continue
            if len(self.headers) == 1 and self.separator:  # With one column, a separator is just punctuation.
                row = Row(self, number, [self.separator.join(cells).rstrip(self.separator)])
            else:
                row = Row(self, number, cells)
            if self._overflows(row.cells):
                row.leave_out("read.extra_cells_unquoted")
            elif _TOTALS.fullmatch(filled.strip()) and (self.layout.kind != "notes" or _has_only_sums(cells)):
                row.leave_out("read.totals_row")
            else:
                yield row
            if row.faults:
                problems.add_row(number, row.faults, left_out=row.left_out, sheet=self.sheet)

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        fields = {index: IGNORE for index, header in enumerate(self.headers) if self.layout.is_ignored(header)}
        fields |= {heading.index: name for name, found in self.headings.items() for heading in found}
        return columns_of(self.headers, self.rows, fields)

    def judge(self, heading: Heading, rule: Callable[[Iterator[str]], T]) -> T:
        """What `rule` makes of a whole column, worked out once."""
        if (heading.index, rule) not in self._judged:
            self._judged[heading.index, rule] = rule(self.column(heading.index))
        return cast(T, self._judged[heading.index, rule])

    def mark(self, heading: Heading) -> str | None:
        """The column's own decimal mark. Where others use a decimal comma, its `3.000` is three thousand."""
        mark = self.judge(heading, values.decimal_mark)
        if mark is None and self.judge(heading, _has_only_points) and self._has_decimal_commas:
            return ","
        return mark

    def column(self, index: int) -> Iterator[str]:
        return (cells[index] for cells in self.rows if index < len(cells))

    def _overflows(self, cells: list[str]) -> bool:
        width = len(self.headers)
        if not self.separator or len(cells) <= width:
            return False
        return any(map(str.strip, cells[width:])) or len(cells) > self._usual_width

    @cached_property
    def _has_decimal_commas(self) -> bool:
        known = [heading.index for found in self.headings.values() for heading in found]
        read = (cells[index] for cells in self.rows for index in known if index < len(cells))
        figures = (cell for cell in read if len(cell) < 30 and is_bare(cell))
        return self.separator != "," and values.decimal_mark(figures) == ","

    @cached_property
    def _usual_width(self) -> int:
        return Counter(len(cells) for cells in self.rows if cells).most_common(1)[0][0]


class Row:
    """Each method reads one field. A blank cell gives None; so does a bad one, which is added to `faults`."""

    def __init__(self, table: Table, number: int, cells: list[str]) -> None:
        self.table = table
        self.number = number
        self.cells = cells
        self.faults: list[Remark] = []
        self.failed: set[str] = set()
        self.left_out = False

    def leave_out(self, code: str, /, **params: object) -> None:
        """A fault found earlier is the real cause, and stands alone."""
        self.faults = self.faults or [remark(code, **params)]
        self.left_out = True

    def refuse(self, field: str, fault: Remark) -> None:
        self.faults.append(fault)
        self.failed.add(field)

    def settled(self, values: Mapping[str, T]) -> dict[str, T]:
        """Those whose column the table has, and whose cell could be read. The rest must not clear what is stored."""
        read = self.table.headings.keys() - self.failed
        return {name: value for name, value in values.items() if name in read}

    def raise_faults(self) -> None:
        if faults := [*notices(self.table.layout, self.table.columns), *self.faults]:
            raise BadInput("error.several", causes=faults)

    def text(self, field: str) -> str:
        """Free text, as it was written."""
        for heading in self.table.headings.get(field, ()):
            if text := self.cell(heading):
                return text
        return ""

    def word(self, field: str) -> str | None:
        return self.read(field, str)

    def read(self, field: str, parse: Callable[[str], T]) -> T | None:
        return self.measure(field, lambda text, _: parse(text))

    def measure(self, field: str, parse: Callable[[str, Heading], T]) -> T | None:
        """Parses the first of the field's columns that is not blank in this row."""
        for heading in self.table.headings.get(field, ()):
            text = self.cell(heading)
            # A program writes NaN for a blank. Among the seller's own figures it is a sum that went wrong.
            is_nan = self.table.layout.typed and text.lower() == "nan"
            if is_unknown(text) and not is_nan:
                continue
            try:
                if is_nan or (text[0] == "#" and _SPREADSHEET_ERROR.fullmatch(text)):
                    raise unreadable(text, "read.formula")
                return parse(text, heading)
            except BadInput as error:
                self.refuse(field, remark("read.in_column", column=shorten(heading.text), cause=error.remark))
                break
        return None

    def count(self, field: str) -> int | None:
        return self.figure(field, values.parse_count)

    def figure(self, field: str, parse: Callable[[str, str | None], T]) -> T | None:
        """`parse` gets the cell, with its header's unit if it has none of its own, and the column's decimal mark."""
        return self.measure(field, lambda text, heading: parse(with_unit(text, heading), self.table.mark(heading)))

    def money(self, field: str, currency: str | None) -> Money | None:
        return self.measure(field, lambda text, heading: self.parse_money(text, heading, currency))

    def parse_money(self, text: str, heading: Heading, currency: str | None) -> Money:
        """The cell's own currency comes first, then its header's, then `currency`."""
        # A spreadsheet's currency format writes its own country's sign. Only a cost is as likely to be in dollars.
        presumed = currency == "CNY"
        if heading.unit:
            _refuse_foreign_sign(heading.unit, None if presumed else currency)
            currency, presumed = values.parse_money(f"1 {heading.unit}", currency).currency, False
        _refuse_foreign_sign(text, None if presumed else currency)
        money = values.parse_money(with_unit(text, heading), currency, self.table.mark(heading))
        # People say 199 for 199,000 dong, and a spreadsheet makes 199 of 199.000.
        if money.currency == "VND" and 0 < money.amount < _FEWEST_DONG:
            raise unreadable(text, "read.few_dong")
        return money

    def time(self, field: str, timezone: str) -> datetime | None:
        def parse(text: str, heading: Heading) -> datetime | None:
            # Exporters write 0 for a time that they do not know.
            return None if text == "0" else parse_time(text, timezone, self.table.judge(heading, date_order))

        return self.measure(field, parse)

    def cell(self, heading: Heading) -> str:
        text = self.cells[heading.index].strip() if heading.index < len(self.cells) else ""
        if text.startswith(("'", "=")) and self.table.separator and (guarded := _GUARDED.fullmatch(text)):
            return (guarded[1] or guarded[2]).strip()
        return text


def typed_row(layout: Layout, cells: Mapping[str, str]) -> Row:
    """Cells that come from a form or a command, each under its header."""
    headers, values = list(cells), list(cells.values())
    return Row(Table(layout, headers, layout.headings(headers), [values]), 1, values)


def columns_of(headers: Sequence[str], rows: Sequence[list[str]], fields: Mapping[int, str]) -> tuple[Column, ...]:
    """Each column that has a header or a value, with its first three values, unless those may be buyers' details."""
    headers, sampled = headers[:_MOST_COLUMNS], list(rows[:SAMPLED_ROWS])
    firsts = [
        list(islice(filter(None, (cells[index].strip() for cells in sampled if index < len(cells))), 3))
        for index in range(len(headers))
    ]
    private = names_buyers(headers) or any(cells and all(map(is_contact, cells)) for cells in firsts)
    return tuple(
        Column(
            number=index + 1,
            header=header.strip()[:200].encode(errors="replace").decode(),
            field=fields.get(index),
            samples=(HIDDEN,)
            if cells and private and fields.get(index, IGNORE) == IGNORE
            else tuple(map(shorten, cells)),
        )
        for index, (header, cells) in enumerate(zip(headers, firsts, strict=True))
        if header.strip() or cells
    )


def _refuse_foreign_sign(text: str, currency: str | None) -> None:
    """`$` or `¥`, with nothing to say which is meant, where another currency is due."""
    sign = re.sub(r"[\d.,' k万]|/.*|each", "", tidy(text).lower())
    if currency and currency not in SHARED_SIGNS.get(sign, [currency]):
        raise unreadable(text, "read.foreign_sign", currency=currency, meant=SHARED_SIGNS[sign][0])


def _has_only_sums(cells: list[str]) -> bool:
    """A comment, too, may be the one word 总计."""
    _, *others = filter(str.strip, cells)
    return bool(others) and all(re.fullmatch(r"[\d.,]{1,9}", cell.strip()) for cell in others)


def _has_only_points(cells: Iterator[str]) -> bool:
    return {letter for cell in cells if not cell.isdigit() for letter in cell[:30]} & {".", ","} == {"."}


def is_unknown(text: str) -> bool:
    """Blank, or what people and programs write in place of a value."""
    return _UNKNOWN.fullmatch(text) is not None


def is_bare(text: str) -> bool:
    """Whether a figure, or a size, is written with no unit or currency."""
    return re.fullmatch(r"[-+\d.,' x×*]+(e[+-]?\d+)?", tidy(text).lower()) is not None


def likely_price(text: str, price: Money) -> Money:
    """Refuses a bare number so high that it was most likely meant in another market's money."""
    if is_bare(text) and price.amount > _HIGHEST_LIKELY.get(price.currency, price.amount):
        raise unreadable(text, "read.unlikely_price", currency=price.currency)
    return price


def with_unit(text: str, heading: Heading) -> str:
    return f"{text} {heading.unit}" if heading.unit and is_bare(text) else text
