"""Small files for the readers' tests."""

import io
import json
from decimal import Decimal

import xlsxwriter

from xuanpin.locales.words import Words
from xuanpin_contracts.money import Money
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.read import read_file


def read(content, name="file.csv", **options):
    """Reads bytes, text, or a JSON document."""
    if isinstance(content, dict | list):
        content, name = json.dumps(content), "file.json"
    return read_file(name, content.encode() if isinstance(content, str) else content, ReadOptions(**options))


def only(content, name="file.csv", **options):
    """The one record of a file that has no problems."""
    reading = read(content, name, **options)
    assert faults(reading) == []
    (record,) = reading.records
    return record


def faults(reading):
    return [(problem.row, Words("en", door="cli")(problem.message)) for problem in reading.problems]


def money(text):
    amount, currency = text.split()
    return Money(amount=Decimal(amount), currency=currency)


def workbook(*sheets, finish=None):
    """An XLSX file with these lists of rows. `finish(book, first_sheet)` may add to it."""
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        if finish:
            finish(book, book.worksheets()[0])
    return stream.getvalue()
