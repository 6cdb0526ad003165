"""The backup's format, which every later release must keep opening.

A ZIP file of `manifest.json`, `tables/NAME.jsonl` with a JSON list for each row, and the seller's files under `home/`.
"""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any
from zipfile import BadZipFile, ZipFile

from pydantic import AwareDatetime, Field

from xuanpin.evidence.loading import printable
from xuanpin.infra.schema import REVISION
from xuanpin_contracts.base import Contract
from xuanpin_contracts.errors import BadInput

FORMAT = 1
MANIFEST = "manifest.json"
MAX_PART_BYTES = 64 * 2**20
"""Of one row or one of the seller's files: the most that is ever in memory."""

HomeFile = Annotated[
    str,
    Field(pattern=r"^((xuanpin|gates|goods|exchange-rates)\.toml|cards/[^./\\:\x00][^/\\:\x00]{0,200}\.(?i:toml))$"),
]


class SavedTable(Contract):
    columns: tuple[str, ...]
    rows: int


class Manifest(Contract):
    format: int
    release: str
    revision: str = Field(pattern="^[0-9]{4}$", description="The migration that the tables had reached")
    created_at: AwareDatetime
    tables: dict[str, SavedTable]
    files: tuple[HomeFile, ...]
    secrets: tuple[str, ...] = Field((), description="The keys that the saved settings file sets: only 0.1.0 saved any")
    left_out: tuple[str, ...] = Field((), description="The keys and secret addresses taken out of the settings file")


def table_member(name: str) -> str:
    return f"tables/{name}.jsonl"


def file_member(name: str) -> str:
    return f"home/{name}"


class BackupFile:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        stated = json.loads(self._read(MANIFEST))
        if stated["format"] > FORMAT or stated["revision"] > REVISION:
            raise BadInput("error.newer_backup")
        self.manifest = Manifest.model_validate(stated)

    def check(self) -> None:
        """Reading a part to its end compares it with its checksum."""
        for name in self.manifest.files:
            self.file(name)
        for name, table in self.manifest.tables.items():
            if sum(len(row) == len(table.columns) for row in self.rows(name)) != table.rows:
                raise BadZipFile(name)

    def rows(self, table: str) -> Iterator[list[Any]]:
        with self._archive.open(table_member(table)) as lines:
            while line := lines.readline(MAX_PART_BYTES):
                yield json.loads(line)

    def file(self, name: str) -> bytes:
        return self._read(file_member(name))

    def _read(self, member: str) -> bytes:
        if self._archive.getinfo(member).file_size > MAX_PART_BYTES:
            raise BadZipFile(member)
        with self._archive.open(member) as content:
            return content.read(MAX_PART_BYTES)


@contextmanager
def open_backup(path: Path) -> Iterator[BackupFile]:
    """Checked from end to end."""
    if not path.is_file():
        raise BadInput("error.no_file", path=printable(path))
    with path.open("rb") as stream:
        try:
            backup = BackupFile(ZipFile(stream))
            backup.check()
        except (BadZipFile, zlib.error, EOFError, LookupError, OSError, RuntimeError, TypeError, ValueError) as error:
            raise damaged(path) from error
        yield backup


def damaged(path: Path) -> BadInput:
    return BadInput("error.damaged_backup", path=printable(path))
