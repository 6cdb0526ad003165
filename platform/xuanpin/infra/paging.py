"""Long lists, a page at a time."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")

PAGE_SIZE = 50


@dataclass(frozen=True)
class Paged(Generic[T]):
    """`first` is the place of the first item in the whole list, from 1."""

    items: Sequence[T]
    number: int
    pages: int
    first: int
    total: int


def paged(total: int, number: int | None, fetch: Callable[[int, int], Sequence[T]], size: int = PAGE_SIZE) -> Paged[T]:
    """`fetch` takes a start and a stop. A page past the end gives the last, since lists shrink while they are read."""
    pages = max(1, math.ceil(total / size))
    number = min(number or 1, pages)
    start = (number - 1) * size
    return Paged(fetch(start, min(start + size, total)), number, pages, start + 1, total)


def page_of(items: Sequence[T], number: int | None) -> Paged[T]:
    return paged(len(items), number, lambda start, stop: items[start:stop])
