"""A file's bytes, and the user's word on how to read them."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime
from difflib import get_close_matches
from pathlib import Path

from xuanpin.infra.settings import Settings
from xuanpin.locales.words import LANGUAGES, Words
from xuanpin_contracts.base import remark
from xuanpin_contracts.columns import IGNORE
from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.files.options import MAX_FILE_BYTES, ReadOptions, check_size
from xuanpin_pipelines.files.tables.layouts import header_key


def read_options(
    settings: Settings, encoding: str | None = None, currency: str | None = None, columns: Sequence[str] = ()
) -> ReadOptions:
    """Each of `columns` is `HEADER=FIELD`."""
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
        encoding=encoding or None,
        currency=currency.upper() if currency else None,
        timezone=settings.timezone,
        columns=dict(map(_header_and_field, filter(None, columns))),
    )


def _header_and_field(said: str) -> tuple[str, str]:
    """A field goes by its name, or by what the pages call it in either language."""
    from xuanpin_pipelines.files.kinds import KINDS

    header, equals, name = (part.strip() for part in said.replace("＝", "=").rpartition("="))
    if not (header and equals):
        raise BadInput("error.header_and_field", said=said[:100])
    fields = [IGNORE, *(field for kind in KINDS.values() for field in kind.fields)]
    names = {header_key(Words(language).name("web.field", field)): field for language in LANGUAGES for field in fields}
    names |= {header_key(field): field for field in ("", *fields)}
    if (key := header_key(name[:100])) not in names:
        (nearest,) = get_close_matches(key, names, n=1, cutoff=0)
        raise BadInput("error.unknown_field", name=name[:100], nearest=names[nearest] or IGNORE)
    return header, names[key]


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
