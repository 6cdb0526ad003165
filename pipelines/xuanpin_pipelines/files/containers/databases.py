"""A collector's SQLite file as rows of text."""

import sqlite3
from contextlib import closing
from itertools import chain, islice

from xuanpin_contracts.errors import BadInput, TooLarge
from xuanpin_pipelines.files.options import MAX_CELLS, MAX_ROWS, too_many_rows
from xuanpin_pipelines.files.packed import Packed
from xuanpin_pipelines.files.values.amounts import as_typed

# Only what is stored: a view, a virtual table or a generated column would run the file's own SQL.
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*'"
_COLUMNS = "SELECT name FROM pragma_table_xinfo(?) WHERE hidden = 0"


def is_database(data: bytes) -> bool:
    return data.startswith(b"SQLite format 3\x00")


def read_database(data: bytes) -> dict[str, Packed[list[str]]]:
    """Each table that has rows, under its columns' names."""
    tables, room = {}, MAX_CELLS
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            # Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have.
            database.deserialize(data[:18] + b"\x01\x01" + data[20:])
            database.text_factory = lambda text: text.decode(errors="replace")
            for (name,) in database.execute(_TABLES).fetchall():
                headers = [header for (header,) in database.execute(_COLUMNS, (name,))]
                found = database.execute(f"SELECT {', '.join(map(_quoted, headers))} FROM {_quoted(name)}")
                cells = (list(map(_text, row)) for row in islice(found, min(MAX_ROWS, room // len(headers)) + 1))
                rows = Packed(chain([headers], cells))
                if (count := len(rows) - 1) > MAX_ROWS:
                    raise too_many_rows()
                if (room := room - count * len(headers)) < 0:
                    raise TooLarge("read.too_many_cells", limit=MAX_CELLS)
                if count:
                    tables[name] = rows
    except (sqlite3.Error, UnicodeError) as error:
        raise BadInput("read.database") from error
    if not tables:
        raise BadInput("read.empty_database")
    return tables


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _text(value: object) -> str:
    return "" if isinstance(value, bytes) else as_typed(value).replace("\x00", "")
