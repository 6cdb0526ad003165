"""The key that the server asks for."""

import secrets
from pathlib import Path
from tempfile import NamedTemporaryFile

from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.infra.settings import is_usable_key
from xuanpin_contracts.errors import BadInput


def key_path(ctx: AppContext) -> Path:
    return ctx.settings.home / "api-key"


def api_key(ctx: AppContext) -> str:
    """The setting or else the key in the home, which is made on first use. Never log it."""
    if ctx.settings.api_key:
        return ctx.settings.api_key.get_secret_value()
    path = key_path(ctx)
    if not path.exists():
        _make(ctx, path)
    key = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    if not is_usable_key(key):
        raise BadInput("error.bad_key_file", path=path)
    return key


def _make(ctx: AppContext, path: Path) -> None:
    """Two servers that start together end up with one key, in a file that only its owner can read."""
    with ctx.database.write() as connection:
        take_turns(connection, "key")
        if not path.exists():
            with NamedTemporaryFile("w", encoding="ascii", dir=path.parent, prefix=".key-", delete=False) as draft:
                draft.write(secrets.token_urlsafe(32) + "\n")
            Path(draft.name).replace(path)
