"""The start and the end of the Python process itself."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


def tune() -> None:
    """By default the collector walks all that CrewAI imported every few reports, which takes a third of a run.

    Its first round is put off for as long as a short command lasts.
    """
    gc.set_threshold(300_000)
    gc.callbacks.append(lambda *_: gc.set_threshold(20_000, 5, 20))
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # Looking for them opens every installed package.


@contextmanager
def prompt_exit() -> Iterator[None]:
    """Ends the process once its exit handlers have run, without tearing the interpreter down.

    A thread that was interrupted or has timed out may still be inside a Rust extension. The teardown would stop it
    there, which aborts the process.
    """
    status = 1

    def leave() -> None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                stream.flush()
        os._exit(status)

    atexit.register(leave)  # Handlers run in reverse, so this one follows those of all that is imported later.
    try:
        yield
        status = 0
    except SystemExit as end:
        status = int(end.code or 0)
        raise
