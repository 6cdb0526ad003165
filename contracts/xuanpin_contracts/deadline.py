"""One clock for a piece of work. Nothing can stop a thread, so the work asks this before each step and wait."""

import threading
import time

from xuanpin_contracts.errors import OutOfTime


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
