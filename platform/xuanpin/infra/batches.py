"""Long runs of items, some at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

BATCH = 2000
"""Few enough for one statement's parameters, and for a transaction that keeps no crisis waiting."""


def batches(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    """It holds on to no batch while it gathers the next."""
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])
