"""Executor threads and deadlines."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from itertools import islice
from typing import TypeVar

from xuanpin_contracts.deadline import Deadline, in_daemon_thread

Item = TypeVar("Item")
Result = TypeVar("Result")


def run_within(seconds: float, work: Callable[[Deadline], Result]) -> Result:
    """Frees the caller when the time is up. The work stops when it next looks at the deadline."""
    deadline = Deadline(seconds)
    future = in_daemon_thread(partial(work, deadline))
    try:
        future.exception(seconds)  # Unlike `result`, it raises no `TimeoutError` of the work's own.
    except TimeoutError:
        raise deadline.error() from None
    finally:
        deadline.cancel()
    return future.result()


def run_each(
    items: Iterable[Item], work: Callable[[Item], Result], threads: int
) -> Iterator[tuple[Item, Future[Result]]]:
    """Each item with its finished future, as they end. Nothing more starts once the caller stops iterating."""
    waiting = iter(items)
    running: dict[Future[Result], Item] = {}
    while True:
        running |= {in_daemon_thread(partial(work, item)): item for item in islice(waiting, threads - len(running))}
        if not running:
            return
        # Windows delivers Ctrl-C only between waits.
        for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future
