"""A file's bytes, and the user's word on how to read them."""

import os
from datetime import UTC, datetime
from pathlib import Path

from xuanpin.infra.settings import Settings
from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.files.options import MAX_FILE_BYTES, ReadOptions, check_size


def read_options(settings: Settings, encoding: str | None = None, currency: str | None = None) -> ReadOptions:
    from babel.numbers import is_currency

    faults = []
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        faults.append(remark("error.unknown_encoding", encoding=encoding))
    if currency and not is_currency(currency.upper()):
        faults.append(remark("error.unknown_currency", currency=currency))
    if faults:
        raise BadInput("error.several", causes=faults)
    return ReadOptions(
        encoding=encoding or None, currency=currency.upper() if currency else None, timezone=settings.timezone
    )


def load_file(path: Path) -> tuple[bytes, datetime]:
    """The content, and when it was saved."""
    try:
        status = path.stat()
        check_size(status.st_size)
        saved = min(datetime.fromtimestamp(int(status.st_mtime), UTC), datetime.now(UTC))
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1), saved
    except OSError as error:
        name = printable(path)
        raise BadInput("error.cannot_open", name=name, cause=error.strerror) from error


def printable(path: Path | str) -> str:
    """A name from another system's code page, as in an unpacked ZIP file, may not be valid text."""
    return os.fsencode(path).decode(errors="replace")
