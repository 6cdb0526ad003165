"""Who is acting. A door says so once, and the history reads it, so no use case has to pass it on."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

OWNER, WORKER = "owner", "worker"
"""The holder of the shop's own key, and the jobs."""

_ACTOR: ContextVar[str | None] = ContextVar("actor", default=None)


@contextmanager
def acting_as(name: str) -> Iterator[None]:
    token = _ACTOR.set(name)
    try:
        yield
    finally:
        _ACTOR.reset(token)


def actor() -> str:
    """Where no door has said, as on the command line, it is the system's user."""
    try:
        return _ACTOR.get() or getpass.getuser()
    except (KeyError, OSError):  # A container may run as a user without a name.
        return "local"
