"""One clock for a piece of work. Nothing can stop a thread, so the work asks this before each step and wait."""

import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import TypeVar

from xuanpin_contracts.errors import OutOfTime

Result = TypeVar("Result")

_idle: list[SimpleQueue[Callable[[], None]]] = []
"""The inboxes of the threads that wait for work. A new thread for each piece would take a twentieth of a run."""


def in_daemon_thread(work: Callable[[], Result]) -> Future[Result]:
    """`ThreadPoolExecutor` joins its threads at exit, so one hung call would keep the process alive."""
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()
    context = contextvars.copy_context()  # It carries the log fields and the open span into the thread.

    def run() -> None:
        try:
            future.set_result(context.run(work))
        except BaseException as error:
            future.set_exception(error)

    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_serve, args=(inbox,), name="xuanpin-executor", daemon=True).start()
    inbox.put(run)
    return future


def _serve(inbox: SimpleQueue[Callable[[], None]]) -> None:
    while True:
        inbox.get()()
        _idle.append(inbox)


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._ends_at = time.monotonic() + seconds
        self._cancelled = threading.Event()

    def remaining(self) -> float:
        return 0 if self._cancelled.is_set() else max(0, self._ends_at - time.monotonic())

    def cancel(self) -> None:
        self._cancelled.set()

    def error(self) -> OutOfTime:
        return OutOfTime("error.out_of_time", seconds=self._seconds)

    def check(self) -> None:
        if not self.remaining():
            raise self.error()

    def cap(self, seconds: float) -> float:
        """A timeout for one call, cut to the time left."""
        self.check()
        return min(seconds, self.remaining())

    def sleep(self, seconds: float) -> None:
        self._cancelled.wait(self.cap(seconds))
        self.check()
