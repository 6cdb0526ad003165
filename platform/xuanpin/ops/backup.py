"""Saving a whole shop, also while its server runs."""

import os
import re
import tomllib
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

import tomli_w
from pydantic_core import to_json
from sqlalchemy import Connection, Table, make_url

from xuanpin import __version__
from xuanpin.evidence.loading import printable
from xuanpin.infra.context import AppContext
from xuanpin.infra.schema import REVISION
from xuanpin.infra.settings import FILE_NAME, Settings
from xuanpin.ops import dump as snapshot
from xuanpin.ops.backup_file import FORMAT, MANIFEST, Manifest, SavedTable, file_member, table_member
from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.profit.data_files import GATES_FILE, GOODS_FILE, RATES_FILE, card_files

_LOGIN = re.compile(r"\w+://[^/]*@")


def back_up_shop(settings: Settings, path: Path) -> Manifest:
    """Takes settings and not a shop, since opening a mistyped home would make an empty one there."""
    if settings.has_database:
        with closing(AppContext(settings)) as ctx:
            with ctx.database.read() as connection:
                holds_data = snapshot.holds_data(connection)
            if holds_data:
                return back_up(ctx, path)
    raise BadInput("error.nothing_to_back_up", place=printable(str(make_url(settings.database_address).database)))


def back_up(ctx: AppContext, path: Path) -> Manifest:
    """The file appears only when it is whole, and only its owner can read it."""
    if path.exists():
        raise BadInput("error.file_exists", file=printable(path))
    if not path.parent.is_dir():
        raise BadInput("error.no_folder", folder=printable(path.parent))
    with TemporaryDirectory(dir=path.parent, prefix=".backup-") as scratch:
        draft = Path(scratch, "draft")
        draft.touch(mode=0o600)
        with draft.open("wb") as stream:
            manifest = _write(ctx, stream)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    return manifest


def _write(ctx: AppContext, stream: IO[bytes]) -> Manifest:
    files, left_out = _own_files(ctx.settings.home), list[str]()
    if FILE_NAME in files:
        files[FILE_NAME], left_out = without_keys(files[FILE_NAME])
    with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive, ctx.database.frozen() as connection:
        created_at = datetime.now(UTC)
        tables = {table.name: _write_table(archive, connection, table) for table in snapshot.data_tables(connection)}
        for name, content in files.items():
            archive.writestr(file_member(name), content)
        manifest = Manifest(
            format=FORMAT,
            release=__version__,
            revision=REVISION,
            created_at=created_at,
            tables=tables,
            files=tuple(files),
            left_out=tuple(left_out),
        )
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
    return manifest


def _write_table(archive: ZipFile, connection: Connection, table: Table) -> SavedTable:
    count = 0
    with archive.open(table_member(table.name), "w", force_zip64=True) as lines:
        for row in () if table.name in snapshot.NOT_CARRIED_OVER else snapshot.read_rows(connection, table):
            lines.write(to_json(row) + b"\n")
            count += 1
    return SavedTable(columns=tuple(table.c.keys()), rows=count)


def _own_files(home: Path) -> dict[str, bytes]:
    paths = [home / FILE_NAME, home / GATES_FILE, home / GOODS_FILE, home / RATES_FILE, *card_files(home).values()]
    return {path.relative_to(home).as_posix(): path.read_bytes() for path in paths if path.is_file()}


def without_keys(settings_file: bytes) -> tuple[bytes, list[str]]:
    """The file, and the settings taken out of it. Its comments go too, since one may hold an earlier key."""
    given = {name.lower(): value for name, value in tomllib.loads(settings_file.decode("utf-8-sig")).items()}
    open_fields = [name for name, field in Settings.model_fields.items() if "Secret" not in str(field.annotation)]
    kept = {name: value for name, value in given.items() if name in open_fields and not _LOGIN.match(str(value))}
    return tomli_w.dumps(kept).encode(), sorted(given.keys() - kept.keys())
