"""The keys that the server takes: the owner's, and named ones, of which only a hash is kept."""

import hashlib
import hmac
import secrets
import threading
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, Field, TypeAdapter

from xuanpin.infra.actor import OWNER, WORKER
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.infra.private_files import PrivateFile, write_private
from xuanpin.infra.settings import is_usable_key
from xuanpin_contracts.base import Contract
from xuanpin_contracts.errors import BadInput, NotFound, TooLarge, TooManyGuesses
from xuanpin_contracts.evidence import fold

Need = Literal["read", "write", "owner"]
MAX_KEYS, MAX_NAME = 200, 40
MOST_GUESSES, GUESSES_SECONDS = 10, 60


class Key(Contract):
    name: str = Field(description="Who the history says acted")
    read_only: bool = False
    created_at: AwareDatetime | None = None

    def grants(self, need: Need) -> bool:
        """Keys are the owner's to manage: if a named key could make another, revoking it would not be enough."""
        return self.name == OWNER or need == "read" or (need == "write" and not self.read_only)


class NewKey(Key):
    key: str = Field(description="Given this once", repr=False)


OWNERS_KEY = Key(name=OWNER)
_BY_HASH = PrivateFile("keys.json", TypeAdapter(dict[str, Key]))


def key_path(ctx: AppContext) -> Path:
    return ctx.settings.home / "api-key"


def api_key(ctx: AppContext) -> str:
    """The owner's: the setting or else the key in the home, which is made on first use. Never log it."""
    if ctx.settings.api_key:
        return ctx.settings.api_key.get_secret_value()
    path = key_path(ctx)
    if not path.exists():
        with ctx.database.write() as connection:
            take_turns(connection, "key")  # Two servers that start together end up with one key.
            if not path.exists():
                write_private(path, f"{secrets.token_urlsafe(32)}\n".encode())
    key = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    if not is_usable_key(key):
        raise BadInput("error.bad_key_file", path=path)
    return key


def list_keys(ctx: AppContext) -> list[Key]:
    """The named ones."""
    return sorted(_BY_HASH.read(ctx.settings.home).values(), key=lambda key: key.name)


def add_key(ctx: AppContext, name: str, *, read_only: bool = False) -> NewKey:
    name, secret = name.strip(), f"xp_{secrets.token_urlsafe(32)}"
    if not (name.strip(".") and len(name) <= MAX_NAME and name.isprintable()):
        raise BadInput("keys.bad_name", limit=MAX_NAME)
    with _BY_HASH.editing(ctx) as keys:
        if fold(name) in (OWNER, WORKER, *(fold(key.name) for key in keys.values())):
            raise BadInput("keys.name_taken", name=name)
        if len(keys) >= MAX_KEYS:
            raise TooLarge("keys.too_many", limit=MAX_KEYS)
        keys[_hashed(secret)] = key = Key(name=name, read_only=read_only, created_at=datetime.now(UTC))
    return NewKey(**dict(key), key=secret)


def revoke_key(ctx: AppContext, name: str) -> None:
    """Its sessions end with it."""
    with _BY_HASH.editing(ctx) as keys:
        if not (hashed := next((hashed for hashed, key in keys.items() if fold(key.name) == fold(name)), None)):
            raise NotFound("keys.no_such_key", name=name)
        del keys[hashed]


def hashed_keys(ctx: AppContext) -> Iterator[tuple[str, Key]]:
    """The owner's comes first, so it opens the shop even if the others' file is damaged."""
    yield _hashed(api_key(ctx)), OWNERS_KEY
    yield from _BY_HASH.read(ctx.settings.home).items()


def _hashed(secret: str) -> str:
    """A named key is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class KeyCheck:
    """Tells whose key was given, and slows down guessing. One serves both REST and the pages."""

    def __init__(self, ctx: AppContext) -> None:
        api_key(ctx)  # It is made, or found unusable, as the server starts.
        self._ctx, self._lock = ctx, threading.Lock()
        self._guesses: dict[tuple[str, str], float] = {}

    def __call__(self, client: tuple[str, int] | None, secret: str) -> Key | None:
        """A wrong key counts once, so a program that still sends a revoked one locks nobody out."""
        address, given, now = client[0] if client else "", _hashed(secret), time.monotonic()
        found = next((key for hashed, key in hashed_keys(self._ctx) if hmac.compare_digest(hashed, given)), None)
        with self._lock:
            self._guesses = {guess: until for guess, until in self._guesses.items() if until > now}
            ends = [until for (guesser, _), until in self._guesses.items() if guesser == address]
            if len(ends) >= MOST_GUESSES:  # The right key waits too, or the answer would still tell it apart.
                raise TooManyGuesses("keys.too_many_guesses", seconds=int(min(ends) - now) + 1)
            if secret and not found:
                self._guesses.setdefault((address, given), now + GUESSES_SECONDS)
        return found
