"""Every table as rows of plain JSON values, which either database can take in.

Tables are read from the database itself, so that a snapshot of an older schema is understood as it was then.
"""

import base64
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection, Date, DateTime, LargeBinary, MetaData, Table, func, insert, select

from xuanpin.infra.batches import batches
from xuanpin.infra.database import Database
from xuanpin.infra.schema import VERSION_TABLE
from xuanpin.infra.tables import sessions, standby, workers

PREFIX = "xp_"
BATCH = 500
NOT_CARRIED_OVER = (sessions.name, standby.name)
"""Their rows are neither saved nor restored: a session that has ended since must not come back."""

_WHAT_A_SELLER_PUTS_IN = ("xp_products", "xp_files", "xp_schedules")
_FROM_JSON: dict[type, Callable[[str], object]] = {
    LargeBinary: base64.b64decode,
    DateTime: datetime.fromisoformat,
    Date: date.fromisoformat,
}


def data_tables(connection: Connection) -> list[Table]:
    """Parents first. Who is at work is no part of a shop's data."""
    return [table for table in _reflect(connection).sorted_tables if table.name not in (VERSION_TABLE, workers.name)]


def holds_data(connection: Connection) -> bool:
    tables = (table for table in data_tables(connection) if table.name in _WHAT_A_SELLER_PUTS_IN)
    return any(connection.execute(select(table).limit(1)).first() for table in tables)


def read_rows(connection: Connection, table: Table) -> Iterator[list[Any]]:
    for row in connection.execute(select(table).execution_options(yield_per=BATCH)):
        yield [_plain(value) for value in row]


def write_rows(connection: Connection, table: Table, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    readers = {c.name: read for c in table.c for kind, read in _FROM_JSON.items() if isinstance(c.type, kind)}

    def values(row: Sequence[Any]) -> dict[str, Any]:
        plain = dict(zip(columns, row, strict=True))
        return plain | {name: read(plain[name]) for name, read in readers.items() if plain[name] is not None}

    for batch in batches(map(values, rows), BATCH):
        connection.execute(insert(table), batch)
    if connection.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, serial.name)
        connection.execute(select(func.setval(sequence, func.max(serial))))


def drop_tables(connection: Connection) -> None:
    _reflect(connection).drop_all(connection)


def damage(database: Database) -> str | None:
    """The first fault in a SQLite file. PostgreSQL has no such check, and tells of damage as it meets it."""
    if not database.is_sqlite:
        return None
    with database.read() as connection:
        if (finding := connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one()) != "ok":
            return " ".join(finding.split())
        orphan = connection.exec_driver_sql("PRAGMA foreign_key_check").first()
    return f"{orphan[0]} -> {orphan[2]}" if orphan else None


def _reflect(connection: Connection) -> MetaData:
    found = MetaData()
    found.reflect(connection, only=lambda name, _: name.startswith(PREFIX))
    return found


def _plain(value: object) -> object:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, date) else value
