"""Connections and transactions, and the database's failures put into words."""

import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import (
    BigInteger,
    Connection,
    Engine,
    Insert,
    Table,
    bindparam,
    create_engine,
    event,
    func,
    make_url,
    select,
)
from sqlalchemy.dialects import sqlite
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DatabaseError, InterfaceError, InvalidatePoolError, OperationalError
from sqlalchemy.pool import ConnectionPoolEntry

from xuanpin_contracts.errors import StoreFailed

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql

_NEWS, _LAST_USED = "news", "last used"
_TRUSTED_SECONDS = 5
_TAKE_TURN = select(func.pg_advisory_xact_lock(bindparam("turn", type_=BigInteger)))
_SHARE_TURN = select(func.pg_advisory_xact_lock_shared(bindparam("turn", type_=BigInteger)))
_READ_ONLY_TRANSACTION = "25006"
_SQLITE_FAILURES = {
    sqlite3.SQLITE_FULL: "full",
    sqlite3.SQLITE_IOERR: "io",
    sqlite3.SQLITE_READONLY: "read_only",
    sqlite3.SQLITE_CANTOPEN: "cannot_open",
    sqlite3.SQLITE_BUSY: "locked",
    sqlite3.SQLITE_CORRUPT: "damaged",
    sqlite3.SQLITE_NOTADB: "damaged",
}


def _tune_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # `Database.write` begins transactions itself.
    for pragma in ("journal_mode=WAL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _tune_postgresql(connection: Any, _: object) -> None:
    """Outside `write` there is no transaction, whose rollback would make psycopg forget every prepared statement."""
    stock = connection.server_cursor_factory

    def streaming(owner: Any, *name: str, **options: Any) -> Any:
        return stock(owner, *name, **options | {"withhold": owner.info.transaction_status.name == "IDLE"})

    connection.autocommit, connection.server_cursor_factory = True, streaming


def _note_use(_: object, entry: ConnectionPoolEntry) -> None:
    entry.info[_LAST_USED] = time.monotonic()


def _check_alive(connection: Any, entry: ConnectionPoolEntry, _: object) -> None:
    """The server may have restarted meanwhile. SQLAlchemy's own ping would double the round trips of a busy worker."""
    try:
        if time.monotonic() - entry.info.get(_LAST_USED, float("inf")) > _TRUSTED_SECONDS:
            connection.execute(";", prepare=False)
        else:  # Without waiting: a server that has hung up has left its last words, and then the end of the stream.
            connection.pgconn.consume_input()
            connection.pgconn.consume_input()
    except connection.Error as error:
        raise InvalidatePoolError from error


@event.listens_for(Engine, "handle_error")
def _read_only_is_an_outage(context: ExceptionContext) -> None:
    """As during a failover. DBOS, whose engines this covers too, then waits as we do, and both connect afresh."""
    if getattr(context.original_exception, "sqlstate", None) == _READ_ONLY_TRANSACTION:
        context.is_disconnect = True


def keep_private(path: Path) -> None:
    """Takes away what others may do with a file, if it is there and is ours."""
    with suppress(OSError):
        if (mode := path.stat().st_mode) & 0o077:
            path.chmod(mode & 0o700)


class Database:
    def __init__(self, url: str, lock_wait_seconds: float = 30) -> None:
        self.url = make_url(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        if self.is_sqlite:
            with suppress(OSError):
                Path(str(self.url.database)).touch(0o600, exist_ok=False)
            for ending in ("", "-wal", "-shm"):
                keep_private(Path(f"{self.url.database}{ending}"))
            self.engine = create_engine(
                self.url,
                connect_args={"timeout": lock_wait_seconds},
                pool_size=16,
                max_overflow=-1,
                pool_use_lifo=True,
                hide_parameters=True,
            )
            event.listen(self.engine, "connect", _tune_sqlite)
        else:
            self.url = self.url.set(drivername="postgresql+psycopg")
            self.engine = create_engine(
                self.url,
                connect_args={"connect_timeout": 10, "prepare_threshold": 1},
                pool_size=10,
                pool_use_lifo=True,
                hide_parameters=True,
            )
            event.listen(self.engine, "connect", _tune_postgresql, insert=True)
            event.listen(self.engine, "checkin", _note_use)
            event.listen(self.engine, "checkout", _check_alive)
        self.news = threading.Event()
        """Set after a transaction that called `announce`, for this process's worker."""
        # SQLite's own wait is a sleep with back-off, in which one thread can starve.
        self._one_writer = threading.Lock() if self.is_sqlite else nullcontext()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Each statement sees what is committed when it starts."""
        try:
            with self.engine.connect() as connection:
                yield connection
        except (DatabaseError, InterfaceError) as error:
            if failure := self._failure(error):
                raise failure from error
            raise

    @contextmanager
    def frozen(self) -> Iterator[Connection]:
        """Sees the database as it was at one moment, and keeps no writer waiting."""
        with self.read() as connection, connection.begin():
            connection.exec_driver_sql("BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. Do not nest them."""
        with self._one_writer, self.read() as connection, connection.begin():
            # In SQLite a transaction that reads first cannot wait for the write lock later.
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
            yield connection
            announced = connection.info.pop(_NEWS, False)
        if announced:
            self.news.set()

    @contextmanager
    def write_singly(self) -> Iterator[Connection]:
        """Each statement is its own transaction, which saves two round trips."""
        with self._one_writer, self.read() as connection:
            yield connection

    def _failure(self, error: DatabaseError | InterfaceError) -> StoreFailed | None:
        """None for a fault in our own SQL."""
        if self.is_sqlite:
            cause = _SQLITE_FAILURES.get(getattr(error.orig, "sqlite_errorcode", 0) & 0xFF)
        elif isinstance(error, OperationalError | InterfaceError) or error.connection_invalidated:
            cause = str(error.orig).partition("\n")[0]
        else:
            cause = None
        return StoreFailed("error.database", name=self.url.database, cause=cause) if cause else None


def upsert(connection: Connection, table: Table) -> "sqlite.Insert | postgresql.Insert":
    """An insert that takes `on_conflict_do_nothing` or `on_conflict_do_update`."""
    return upsert_in(connection.dialect.name, table)


def unless_there(connection: Connection, table: Table) -> Insert:
    """An insert that skips the rows whose key is taken."""
    return _putting(connection.dialect.name, table)


def put(connection: Connection, table: Table, row: dict[str, object]) -> None:
    """Inserts the row or, if its primary key is taken, overwrites the columns that it has."""
    connection.execute(_putting(connection.dialect.name, table, *row), row)


@cache
def _putting(dialect: str, table: Table, *columns: str) -> Insert:
    insert = upsert_in(dialect, table)
    given = {name: insert.excluded[name] for name in columns if not table.c[name].primary_key}
    if not given:
        return insert.on_conflict_do_nothing()
    return insert.on_conflict_do_update(index_elements=table.primary_key, set_=given)


def upsert_in(dialect: str, table: Table) -> "sqlite.Insert | postgresql.Insert":
    if dialect == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql  # Slow to import, and most shops have no use for it.

    return postgresql.insert(table)


def announce(connection: Connection) -> None:
    """Spares this process's worker the wait for its next look, once the transaction has ended."""
    connection.info[_NEWS] = True


def take_turns(connection: Connection, name: str, *, shared: bool = False) -> None:
    """Waits for other transactions that took the same name, unless both share it. SQLite has one writer in any case."""
    if connection.dialect.name == "postgresql":
        connection.execute(_SHARE_TURN if shared else _TAKE_TURN, {"turn": zlib.crc32(name.encode())})
