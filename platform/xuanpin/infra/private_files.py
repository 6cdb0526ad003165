"""Secrets that the program keeps: in the home, for its owner alone. They are in no database, and so in no backup."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin_contracts.errors import StoreFailed

T = TypeVar("T")


def write_private(path: Path, content: bytes) -> None:
    """A reader sees the old content or the new, never a part."""
    with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}-", delete=False) as draft:
        draft.write(content)
    Path(draft.name).replace(path)


@dataclass(frozen=True)
class PrivateFile(Generic[T]):
    """Entries by name. It is read at each use, so a change holds at once in every process."""

    name: str
    form: TypeAdapter[dict[str, T]]

    def read(self, home: Path) -> dict[str, T]:
        try:
            return self.form.validate_json((home / self.name).read_bytes())
        except FileNotFoundError:
            return {}
        except (OSError, ValidationError):  # The latter's message would quote the file.
            raise StoreFailed("error.damaged_private_file", path=home / self.name) from None

    @contextmanager
    def editing(self, ctx: AppContext) -> Iterator[dict[str, T]]:
        with ctx.database.write() as connection:
            take_turns(connection, self.name)
            entries = self.read(ctx.settings.home)
            yield entries
            write_private(ctx.settings.home / self.name, self.form.dump_json(entries, indent=2))
