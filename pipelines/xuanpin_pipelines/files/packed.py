"""A long list in little memory. As objects, a file's rows take four times its size, and its records ten times."""

import pickle
import zlib
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import islice
from typing import Self, TypeVar, overload

T = TypeVar("T")

PAGE = 250


class Packed(Sequence[T]):  # noqa: PLW1641
    """Each page but the first is kept compressed, and unpacked when it is read. So its items must not be changed."""

    def __init__(self, items: Iterable[T]) -> None:
        rest = iter(items)
        self._first = list(islice(rest, PAGE))
        self._packed: list[bytes] = []
        self._last_read: dict[int, list[T]] = {}  # Slices share it, and many short ones may lie in one page.
        count = len(self._first)
        while page := list(islice(rest, PAGE)):
            self._packed.append(zlib.compress(pickle.dumps(page), 1))
            count += len(page)
        self._places = range(count)

    def __len__(self) -> int:
        return len(self._places)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> T | Self:
        if isinstance(index, int):
            number, place = divmod(self._places[index], PAGE)
            return self._page(number)[place]
        part = copy(self)
        part._places = self._places[index]
        return part

    def __iter__(self) -> Iterator[T]:
        page, held = self._first, 0
        for place in self._places:
            if place // PAGE != held:
                page = self._page(held := place // PAGE)
            yield page[place % PAGE]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def _page(self, number: int) -> list[T]:
        if number == 0:
            return self._first
        if (page := self._last_read.get(number)) is None:
            self._last_read.clear()
            page = self._last_read[number] = pickle.loads(zlib.decompress(self._packed[number - 1]))
        return page
