"""Reads any file that a seller brings. The format is told from the content."""

import email
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePath

from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import BadInput, TooLarge
from xuanpin_contracts.evidence import Listing, Problem, Reading
from xuanpin_pipelines.files.containers.sheets import Sheet, has_sheets, read_sheets, split_text
from xuanpin_pipelines.files.containers.texts import Text
from xuanpin_pipelines.files.kinds import KINDS, LAYOUTS
from xuanpin_pipelines.files.options import MAX_PRODUCTS, ReadOptions, check_size
from xuanpin_pipelines.files.packed import Packed
from xuanpin_pipelines.files.readers.amazon_page import read_page
from xuanpin_pipelines.files.readers.google_trends import read_trends_sheet
from xuanpin_pipelines.files.readers.reviews import as_named
from xuanpin_pipelines.files.recognise import UnknownColumns, read_headless, read_tables, why_unknown
from xuanpin_pipelines.files.tables.documents import cells_of, is_json, items_of, keys_of, parse_json
from xuanpin_pipelines.files.tables.headers import find_tables, top_rows
from xuanpin_pipelines.files.tables.layouts import header_key
from xuanpin_pipelines.files.tables.rows import SAMPLED_ROWS
from xuanpin_pipelines.files.values.amounts import parse_currency
from xuanpin_pipelines.files.values.times import is_future, parse_time

_TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".et", ".db", ".sqlite", ".sqlite3"}
DATA_SUFFIXES = {*_TABLE_SUFFIXES, ".json", ".jsonl", ".ndjson", ".html", ".htm", ".mhtml"}
_DATE = re.compile(r"(?<!\d)(20\d\d)(?:(\d\d)(\d\d)|[-_./年](\d\d?)[-_./月](\d\d?))(?!\d)")
_OF_THE_GOODS = re.compile(  # A filter or a promise, with its date or period.
    r"(上[架市新]|有效|到期|launch|listed|available|released|since|valid|expir)[^\d,;，；]{0,20}[-\d./年月日 ~至到]+",
    re.IGNORECASE,
)
_OWN_HEADERS = ({"verdict", "rank"}, {"结论", "排名"}, {"cash", "expectedprofit"}, {"所需资金", "预计利润"})
"""Of the ranking and of the purchase workbook."""


class Unrecognised(BadInput):
    """A file that is plainly no evidence, such as a picture or one of our own reports."""


def read_file(name: str, data: bytes, options: ReadOptions) -> Reading:
    """The records in a file, with a problem for each bad row. Raises `BadInput` when nothing in it can be used.

    `name` gives what some exports tell nowhere else (a country, a date), and whether a failure is worth reporting.
    """
    if options.currency:
        options = options.model_copy(update={"currency": parse_currency(options.currency)})
    reading = as_named(_read(name, data, options), name)
    if reading.problems and not reading.records:
        first = next((problem for problem in reading.problems if problem.row), reading.problems[0])
        cause = remark("read.in_row", row=first.row, cause=first.message) if first.row else first.message
        error = UnknownColumns("read.no_usable_row", cause=cause)
        error.columns = reading.tables[0] if reading.tables else ()
        raise error
    if _product_count(reading) > MAX_PRODUCTS:
        raise TooLarge("read.too_many_products", limit=MAX_PRODUCTS)
    return reading


def _product_count(reading: Reading) -> int:
    if reading.kind == "candidates":
        return len(reading.records)
    listings = reading.records if reading.kind == "listings" else ()
    return len({record.asin for record in listings if isinstance(record, Listing)})


def _read(name: str, data: bytes, options: ReadOptions) -> Reading:
    suffix = PurePath(name).suffix.lower()
    try:
        check_size(len(data))
        data = _page_of_archive(data) or data
        content = _content(suffix, data, options)
    except BadInput as error:
        if suffix in DATA_SUFFIXES or isinstance(error, TooLarge):
            raise
        raise Unrecognised("read.unrecognised") from error
    if isinstance(content, list):
        reading = _read_sheets(name, content, options)
    elif is_json(content):
        reading = _read_json(name, parse_json(content), options)
    else:
        reading = read_page(content, options) if _is_markup(content) else None
    if reading:
        return reading
    if suffix in DATA_SUFFIXES and len(data) < 100 and not Text(data, options).start.strip():
        raise BadInput("read.empty")
    if (suffix in _TABLE_SUFFIXES or options.columns) and isinstance(content, list):
        raise why_unknown(content, options)
    if suffix in _TABLE_SUFFIXES or (suffix.startswith(".json") and isinstance(content, list)):
        raise BadInput("read.wrong_suffix")
    raise Unrecognised("read.unrecognised")


def _content(suffix: str, data: bytes, options: ReadOptions) -> list[Sheet] | str:
    if has_sheets(data):
        return read_sheets(data, options)
    text = Text(data, options)
    # Prose can hold what looks like a table.
    return text.whole() if suffix == ".md" or is_json(text.start) or _is_markup(text.start) else [split_text(text)]


def _page_of_archive(data: bytes) -> bytes | None:
    """A page that the browser saved as a single file (MHTML) is the first part of a mail message."""
    if not data.startswith(b"From: <Saved by"):
        return None
    parts = (part for part in email.message_from_bytes(data).walk() if part.get_content_type() == "text/html")
    page = next((part.get_payload(decode=True) for part in parts), None)
    return page if isinstance(page, bytes) else None


def _is_markup(text: str) -> bool:
    return re.match(r"\s*<[!?a-zA-Z]", text) is not None


def _read_json(name: str, document: object, options: ReadOptions) -> Reading | None:
    if isinstance(document, dict) and document.keys() & {"schema_version", "reports"}:
        raise Unrecognised("read.own_report")
    readings = (kind.from_json(document, options) for kind in KINDS.values())
    if reading := next(filter(None, readings), None):
        return _dated(reading, name, options)
    items = items_of(document)[:SAMPLED_ROWS]
    # A list of records is a table. Any other document has no columns that the seller could name.
    if (isinstance(document, list) or len(items) > 1) and len(keys := keys_of(items)) > 1:
        raise why_unknown([Sheet([keys, *(cells_of(item, keys) for item in items)])], options)
    return None


def _read_sheets(name: str, sheets: list[Sheet], options: ReadOptions) -> Reading | None:
    if not sheets:
        return None
    first_row = next((cells for _, cells in top_rows(sheets[0])), [])
    keys = set(map(header_key, first_row))
    if any(ours <= keys for ours in _OWN_HEADERS) and not keys & {"asin", "sku"}:
        raise Unrecognised("read.own_report")
    if reading := next(filter(None, (kind.from_sheets(name, sheets, options) for kind in KINDS.values())), None):
        return reading
    if tables := [table for sheet in sheets for table in find_tables(sheet, LAYOUTS, options)]:
        return _dated(read_tables(tables, options), f"{tables[0].title}; {name}", options)
    for sheet in sheets:
        if reading := read_trends_sheet(name, sheet.rows, options):
            return reading
    return _dated(read_headless(sheets[0], options), name, options)


def _dated(reading: Reading | None, label: str, options: ReadOptions) -> Reading | None:
    """Exporters put the day in the file's name or title. Copying a file changes its own time, so this is truer.

    Of several days, such as a period's two ends, the export was made on the last or after it.
    """
    if reading is None or "observed_at" not in KINDS[reading.kind].record.model_fields:
        return reading
    days = []
    for parts in _DATE.findall(_OF_THE_GOODS.sub(" ", label)):
        with suppress(BadInput):
            days.append(parse_time("-".join(filter(None, parts)), options.timezone))
    if past := [day for day in days if day <= datetime.now(UTC)]:
        records = Packed(
            record if vars(record)["observed_at"] else record.model_copy(update={"observed_at": max(past)})
            for record in reading.records
        )
        return reading.model_copy(update={"records": records})
    problems = [Problem(message=remark("read.future_name", at=day)) for day in days[:1] if is_future(day)]
    return reading.model_copy(update={"problems": (*reading.problems, *problems)})
