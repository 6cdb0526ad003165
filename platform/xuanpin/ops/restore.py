"""Putting a backup into a shop, on either database: all of it or nothing."""

import sqlite3
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from alembic.util import CommandError
from sqlalchemy import Connection
from sqlalchemy.exc import DataError, IntegrityError

from xuanpin.infra import schema, workers
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.infra.settings import FILE_NAME, Settings
from xuanpin.infra.standby import set_standby
from xuanpin.ops import dump as snapshot
from xuanpin.ops.backup import back_up, without_keys
from xuanpin.ops.backup_file import BackupFile, Manifest, damaged, open_backup
from xuanpin_contracts.errors import BadInput

SETTINGS_SET_ASIDE = f"{FILE_NAME}.restored"


class Restored(NamedTuple):
    manifest: Manifest
    settings_aside: Path | None
    """Where the saved settings are, if they were not put to use."""
    damaged_aside: Path | None
    replaced: Path | None
    """A backup of what the shop held before."""


def restore(settings: Settings, path: Path, *, replace: bool = False, live: bool = False) -> Restored:
    """Takes settings and not a shop, since the database may be too damaged to open."""
    with open_backup(path) as backup:
        files = _files_to_write(backup, settings.home)
        with (
            _without_damage(settings, replace) as damaged_aside,
            closing(AppContext(settings)) as ctx,
            _putting_in_place(files, settings.home),
            ctx.database.write() as connection,
        ):
            take_turns(connection, "schema")
            replaced = _keep_a_copy(ctx) if _replaces_data(connection, settings.home, files, replace) else None
            try:
                _load(connection, backup)
            except (CommandError, DataError, IntegrityError, LookupError, TypeError, ValueError) as error:
                raise damaged(path) from error
            set_standby(connection, not live)
    aside = settings.home / SETTINGS_SET_ASIDE if SETTINGS_SET_ASIDE in files else None
    return Restored(backup.manifest, aside, damaged_aside, replaced)


def _replaces_data(connection: Connection, home: Path, files: Mapping[str, bytes], replace: bool) -> bool:
    if workers.alive(connection):
        raise BadInput("error.workers_running")
    overwrites = any((home / name).exists() for name in files if name != SETTINGS_SET_ASIDE)
    replaces = overwrites or snapshot.holds_data(connection)
    if replaces and not replace:
        raise BadInput("error.shop_not_empty")
    return replaces


def _keep_a_copy(ctx: AppContext) -> Path:
    path = ctx.settings.home / f"replaced-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.zip"
    back_up(ctx, path)
    return path


def _load(connection: Connection, backup: BackupFile) -> None:
    """The rows go into the schema that they came from, which is then migrated like any other."""
    snapshot.drop_tables(connection)
    schema.upgrade(connection, backup.manifest.revision)
    tables = snapshot.data_tables(connection)
    saved = backup.manifest.tables
    if {table.name: {*table.c.keys()} for table in tables} != {name: {*t.columns} for name, t in saved.items()}:
        raise ValueError("the tables are not those of this revision")
    for table in tables:
        if table.name not in snapshot.NOT_CARRIED_OVER:
            snapshot.write_rows(connection, table, saved[table.name].columns, backup.rows(table.name))
    schema.upgrade(connection)


def _files_to_write(backup: BackupFile, home: Path) -> dict[str, bytes]:
    """Settings choose the database, so the saved ones never replace the home's, or lead it to another."""
    saved = {name: backup.file(name) for name in backup.manifest.files}
    files = {name: data for name, data in saved.items() if not _holds(home / name, data)}
    if FILE_NAME in files and ((home / FILE_NAME).exists() or "database_url" in backup.manifest.secrets):
        files[SETTINGS_SET_ASIDE] = files.pop(FILE_NAME)
    for target in (home / name for name in files):
        if target.is_dir() or not target.parent.resolve().is_relative_to(home.resolve()):
            raise BadInput("error.target_outside_home", target=target, home=home)
    return files


def _holds(path: Path, content: bytes) -> bool:
    if not path.is_file():
        return False
    held = path.read_bytes()
    return held == content or (path.name == FILE_NAME and without_keys(held)[0] == content)


@contextmanager
def _putting_in_place(files: Mapping[str, bytes], home: Path) -> Iterator[None]:
    """The files are written first, and take their names only if all else has gone well."""
    with TemporaryDirectory(dir=home, prefix=".restoring-") as scratch:
        drafts = {Path(scratch, str(number)): name for number, name in enumerate(files)}
        for draft, name in drafts.items():
            (home / name).parent.mkdir(exist_ok=True)
            draft.touch(mode=0o600)
            draft.write_bytes(files[name])
        yield
        for draft, name in drafts.items():
            draft.replace(home / name)


@contextmanager
def _without_damage(settings: Settings, replace: bool) -> Iterator[Path | None]:
    """A damaged SQLite file in the home is kept under another name, and comes back if the restore fails."""
    file = settings.home / "xuanpin.db"
    if settings.database_url or not file.exists() or not _is_damaged(file):
        yield None
        return
    if not replace:
        raise BadInput("error.damaged_database", file=file)
    aside = file.with_name(f"{file.name}.damaged-{datetime.now(UTC):%Y%m%d-%H%M%S}")
    _move_database(file, aside)
    try:
        yield aside
    except BaseException:
        _move_database(aside, file)
        raise


def _is_damaged(file: Path) -> bool:
    with closing(sqlite3.connect(file)) as connection:
        try:
            # A text that cannot be decoded passes the check, and would stop the copy of what is replaced.
            for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                deque(connection.execute(f'SELECT * FROM "{table}"'), maxlen=0)
            return bool(connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",))
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
            return code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _move_database(source: Path, target: Path) -> None:
    for ending in ("", "-wal", "-shm"):
        if (part := Path(f"{source}{ending}")).exists():
            part.replace(f"{target}{ending}")
