"""The key that the server asks for."""

import secrets
from pathlib import Path
from tempfile import NamedTemporaryFile

from xuanpin.api.settings import is_usable_key
from xuanpin.shop import Shop
from xuanpin.store.database import take_turns
from xuanpin_contracts.errors import BadInput


def key_path(shop: Shop) -> Path:
    return shop.settings.home / "api-key"


def api_key(shop: Shop) -> str:
    """The setting or else the key in the home, which is made on first use. Never log it."""
    if shop.settings.api_key:
        return shop.settings.api_key.get_secret_value()
    path = key_path(shop)
    if not path.exists():
        _make(shop, path)
    key = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    if not is_usable_key(key):
        raise BadInput("error.bad_key_file", path=path)
    return key


def _make(shop: Shop, path: Path) -> None:
    """Two servers that start together end up with one key, in a file that only its owner can read."""
    with shop.database.write() as connection:
        take_turns(connection, "key")
        if not path.exists():
            with NamedTemporaryFile("w", encoding="ascii", dir=path.parent, prefix=".key-", delete=False) as draft:
                draft.write(secrets.token_urlsafe(32) + "\n")
            Path(draft.name).replace(path)
