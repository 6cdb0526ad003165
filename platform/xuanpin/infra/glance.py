"""Reading one row without ever waiting for a lock or the network, as the event loop must."""

import sqlite3
from functools import cache
from typing import Any

from sqlalchemy import ClauseElement, event
from sqlalchemy.dialects import sqlite

from xuanpin.infra.database import Database


class Glance:
    """Handing a look-up to a thread costs ten times what SQLite takes over it. For one thread at a time."""

    def __init__(self, database: Database) -> None:
        self._connection = None
        if database.is_sqlite:
            self._connection = connection = sqlite3.connect(str(database.url.database), 0, check_same_thread=False)
            event.listen(database.engine, "engine_disposed", lambda _: connection.close())

    def __call__(self, query: ClauseElement, **parameters: str | int) -> Any:
        """The row as the driver gives it. None for any reason at all, and the caller then reads in the usual way."""
        try:
            rows = self._connection.execute(_sql(query), parameters).fetchall() if self._connection else None
        except (sqlite3.Error, OverflowError):
            return None
        return rows[0] if rows else None


@cache
def _sql(query: ClauseElement) -> str:
    return str(query.compile(dialect=sqlite.dialect(paramstyle="named")))
