"""Who is acting. A door says so once, and a use case that keeps a record asks."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_actor: ContextVar[str | None] = ContextVar("actor", default=None)


@contextmanager
def acting_as(name: str) -> Iterator[None]:
    token = _actor.set(name)
    try:
        yield
    finally:
        _actor.reset(token)


def actor() -> str:
    """The name of a request's key, or else the account that runs the command."""
    try:
        return _actor.get() or getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "local"
