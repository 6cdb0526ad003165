"""What the exports' readers share: a file's currency, and its cells read quickly and never quoted back.

A row that has slipped sideways can put a buyer's telephone number in any column, so a fault names only the column.
"""

import dataclasses
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import TypeVar, cast

from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.money import Money
from xuanpin_contracts.profit import Platform
from xuanpin_contracts.statements import Goods
from xuanpin_pipelines.files.containers.sheets import Sheet
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.tables.headers import top_rows
from xuanpin_pipelines.files.tables.layouts import Heading
from xuanpin_pipelines.files.tables.problems import Problems
from xuanpin_pipelines.files.tables.rows import Row, Table, is_unknown
from xuanpin_pipelines.files.values.amounts import parse_currency, parse_number
from xuanpin_pipelines.files.values.spelling import identifier, shorten, tidy, unreadable
from xuanpin_pipelines.files.values.times import date_order, parse_time

T = TypeVar("T")

ZERO = Decimal(0)
_LONGEST_NAME = 200
_PLAIN = re.compile(r"-?\d{1,15}(\.\d\d?)?")
_SIGN = r"[A-Z]{3}|Rp\.?|RM|S?\$|[₱฿₫đ]"
_SIGNED = re.compile(rf" ?(?:{_SIGN}) ?")
_SIGN_IN_HEADER = re.compile(rf"\(({_SIGN})\)")
_AS_A_NUMBER = re.compile(r"(\d+|\d{1,3}(?:[,. ]\d{3})+)(?:[.,]00?)?")  # An id that a spreadsheet has formatted.
_CLOCK = re.compile(r"[ T]\d\d?:\d\d(:\d\d)?( ?[AP]M)?$")
_COUNTRIES = {
    "THB": "th|thailand|ไทย|ประเทศไทย|泰国",
    "VND": "vn|viet ?nam|việt nam|越南",
    "MYR": "my|malaysia|马来西亚",
    "SGD": "sg|singapore|新加坡",
    "PHP": "ph|philippines|菲律宾",
    "IDR": "id|indonesia|印度尼西亚",
    "TWD": "tw|taiwan",
}
_LANGUAGES = {"THB": "[ก-ฮ]", "VND": "[đơư]", "IDR": "pesanan|biaya"}


@dataclasses.dataclass(frozen=True)
class Export:
    """One file, and its tables of one kind."""

    name: str
    sheets: Sequence[Sheet]
    tables: Sequence[Table]
    options: ReadOptions
    problems: Problems
    amount_columns: set[tuple[Table, int]] = dataclasses.field(default_factory=set)
    """Those that no layout names, and that were read as a statement's lines."""

    @property
    def platform(self) -> Platform:
        return cast(Platform, self.tables[0].layout.format.partition("-")[0])

    @cached_property
    def currency(self) -> str | None:
        return next(filter(None, self._currency_clues()), None)

    def known_currency(self) -> str:
        if self.currency is None:
            raise BadInput("read.no_currency")
        return self.currency

    def outside_tables(self) -> Iterator[list[str]]:
        """The titles above each table, and the top of each sheet that holds none."""
        headers = {table.sheet: table.first_row - 1 for table in reversed(self.tables)}
        for sheet in self.sheets:
            yield from (cells for number, cells in top_rows(sheet) if number < headers.get(sheet.name, number + 1))

    def check_total(self, found: Decimal, stated: Decimal | None, currency: str) -> None:
        if stated is not None and found != stated:
            ours, theirs = (Money(amount=amount, currency=currency) for amount in (found, stated))
            self.problems.add(None, remark("statement.total_differs", found=ours, stated=theirs))

    def _currency_clues(self) -> Iterator[str | None]:
        """The surest first. Some exports name their currency nowhere, but each site has its own language."""
        table = self.tables[0]

        def column(name: str) -> Iterator[str]:
            return (cell for h in table.headings.get(name, ()) for cell in islice(table.column(h.index), 50))

        yield from map(currency_named, column("currency"))
        yield from (currency_named(sign) for header in table.headers for sign in _SIGN_IN_HEADER.findall(tidy(header)))
        yield from (_country(code) for cell in column("listing") for code in re.findall(r"\d_([A-Z]{2})-\d", cell))
        yield from map(_country, column("country"))
        yield from (currency_named(sign) for cell in (*column("price"), *column("total")) for sign in _signs(cell))
        yield from (
            currency_named(cell) for cells in self.outside_tables() for cell in cells if _SIGNED.fullmatch(cell)
        )
        yield from map(_country, re.findall(r"Shopee (Vi[eệ]t ?[Nn]am|\w+)", table.title))
        headers = " ".join(table.headers).lower()
        yield from (code for code, letters in _LANGUAGES.items() if re.search(letters, headers))
        yield from map(_country, re.findall(r"(?<![a-z])[a-z]{2}(?![a-z])(?=[._-])", self.name.lower()))
        yield self.options.currency


def _signs(cell: str) -> list[str]:
    return [sign.strip() for sign in _SIGNED.findall(cell[:40])]


def currency_named(text: str) -> str | None:
    with suppress(BadInput):
        return parse_currency(text, "SGD")
    return None


def _country(text: str) -> str | None:
    return next((code for code, names in _COUNTRIES.items() if re.fullmatch(names, text.strip().lower())), None)


def parse_amount(text: str, mark: Callable[[], str | None] = lambda: None) -> Decimal:
    """Signed. No currency here has three decimals, so `82.500` is thousands unless its column shows otherwise."""
    if _PLAIN.fullmatch(text):
        return Decimal(text)
    figure = _SIGNED.sub("", tidy(text))
    if re.search(r"[a-z](?![+-]?\d)", figure.lower()):
        raise unreadable(text, "read.number")
    return parse_number(figure, mark() or ("," if "." in figure else "."))


def last_amount(cells: Sequence[str]) -> Decimal | None:
    """The figure at the end of a labelled row."""
    with suppress(BadInput, StopIteration):
        return parse_amount(next(filter(None, map(str.strip, reversed(cells)))))
    return None


class Cells:
    """Reads one table's cells. Values repeat, so each is parsed and kept once."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._amounts: dict[tuple[int, str], Decimal | None] = {}
        self._days: dict[tuple[int, str], date | None] = {}
        self._goods: dict[tuple[str, ...], Goods] = {}

    def heading(self, field: str) -> Heading | None:
        return next(iter(self.table.headings.get(field, ())), None)

    def amount(self, row: Row, column: str | Heading) -> Decimal | None:
        heading = self.heading(column) if isinstance(column, str) else column
        if heading is None:
            return None
        key = (heading.index, row.cell(heading))
        if key in self._amounts:
            return self._amounts[key]
        amount = self._read(row, heading, lambda text: parse_amount(text, lambda: self.table.mark(heading)))
        if not row.faults:
            self._amounts[key] = amount
        return amount

    def count(self, row: Row, field: str) -> int | None:
        def whole(text: str) -> int:
            number = parse_amount(text)
            if not (0 <= number < 10**6 and number == int(number)):
                raise unreadable(text, "read.whole_number")
            return int(number)

        return self._read(row, self.heading(field), whole)

    def id(self, row: Row, field: str) -> str:
        """Exports write 0 or a slash where there is none."""
        found = self._read(row, self.heading(field), identifier)
        if found and (number := _AS_A_NUMBER.fullmatch(found)):
            found = re.sub(r"\D", "", number[1])
        return "" if found in (None, "0") else str(found)

    def day(self, row: Row, field: str) -> date | None:
        """As the shop's own calendar has it."""
        if (heading := self.heading(field)) is None:
            return None
        key = (heading.index, _CLOCK.sub("", row.cell(heading)))
        if self._days.get(key) is None:
            self._days[key] = self._read(row, heading, lambda text: parse_time(text, "UTC", self._order).date())
        return self._days[key]

    @cached_property
    def _order(self) -> str | None:
        dated = filter(None, map(self.heading, ("ordered", "settled", "day")))
        return _date_order(cell.strip() for heading in dated for cell in self.table.column(heading.index))

    def goods(self, row: Row) -> Goods:
        names = tuple(row.text(field) for field in ("sku", "parent_sku", "listing", "goods"))
        if names not in self._goods:
            self._goods[names] = Goods(*("" if is_unknown(name) else name_of(name) for name in names))
        return self._goods[names]

    def _read(self, row: Row, heading: Heading | None, parse: Callable[[str], T]) -> T | None:
        if heading is None or is_unknown(text := row.cell(heading)):
            return None
        try:
            return parse(text)
        except BadInput as error:
            cause = error.remark.params.get("fault", error.remark)
            if (fault := remark("read.in_column", column=shorten(heading.text), cause=cause)) not in row.faults:
                row.faults.append(fault)
            return None


def name_of(text: str) -> str:
    return tidy(text[:_LONGEST_NAME])


def _date_order(cells: Iterator[str]) -> str | None:
    """Where every date reads both ways, an export's days lie close together. TikTok's 12-hour clock is American."""
    written = [cell for cell in cells if cell[:1].isdigit()]
    days = {_CLOCK.sub("", cell) for cell in written}
    if order := date_order(days):
        return order

    def span(order: str) -> int:
        read = []
        for text in days:
            with suppress(BadInput):
                read.append(parse_time(text, "UTC", order).toordinal())
        return max(read, default=0) - min(read, default=0)

    if span("dmy") != span("mdy"):
        return min(("dmy", "mdy"), key=span)
    return "mdy" if any(cell.endswith(("AM", "PM")) for cell in written) else None
