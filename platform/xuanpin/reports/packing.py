"""A report as it is stored: its JSON in three parts, packed whole or as a difference, under a checksum."""

import zlib
from collections.abc import Iterable
from functools import reduce
from operator import xor
from typing import NamedTuple, Self

from zstandard import ZstdError, compress, decompress

from xuanpin import __version__
from xuanpin.reports.differences import applied, difference
from xuanpin_contracts.report import Report

UNREADABLE = (zlib.error, ZstdError, TypeError, ValueError)
"""What unpacking and parsing a damaged value may raise."""

_WHOLE, _DIFFERENCE, _FORMAT_1 = b"W", b"D", b"\x78"
"""How a packed value starts. One of format 1 is the plain JSON under zlib."""
BULK = ("markets", "trends")


class Document(NamedTuple):
    """Markets and trends are nine tenths of a report and hold no words, so most readers need not parse them."""

    head: bytes
    markets: bytes = b""
    trends: bytes = b""
    release: bytes = b""

    @classmethod
    def of(cls, report: Report) -> Self:
        return cls.bulk_of(report).with_head_of(report)

    @classmethod
    def bulk_of(cls, report: Report) -> Self:
        markets, trends = (b"," + _json(report, include={name})[1:-1] for name in BULK)
        return cls(b"", markets, trends, __version__.encode())

    def with_head_of(self, report: Report) -> Self:
        return self._replace(head=_json(report, exclude={*BULK}))

    def report(self, *, markets: bool = True, trends: bool = True) -> Report:
        """A part that is not wanted may be left empty."""
        bulk = (self.markets if markets else b"") + (self.trends if trends else b"")
        return Report.model_validate_json(self.head[:-1] + bulk + b"}")

    def with_bulk(self, json: bytes) -> bytes:
        """Completes the JSON of a report that was read without its bulk."""
        return json.removesuffix(b',"markets":[],"trends":[]}') + self.markets + self.trends + b"}"

    @property
    def is_current(self) -> bool:
        """What an earlier release stored may lack the fields that were added since."""
        return self.release == __version__.encode()


def _json(report: Report, include: set[str] | None = None, exclude: set[str] | None = None) -> bytes:
    return report.__pydantic_serializer__.to_json(report, include=include, exclude=exclude)


def pack(document: Document, earlier: Document | None = None) -> bytes:
    text = b"\n".join(document)
    packed = _DIFFERENCE + difference(text, b"\n".join(earlier)) if earlier else _WHOLE + compress(text, 1)
    return packed + _checksum(packed)


def stands_alone(packed: bytes) -> bool:
    return not packed.startswith(_DIFFERENCE)


def unpack(packed: bytes, earlier: Document | None = None) -> Document:
    if packed.startswith(_FORMAT_1):
        return Document(zlib.decompress(packed))
    if not is_sound(packed):
        raise ZstdError("the checksum is wrong")
    content = packed[1:-4]
    text = decompress(content) if stands_alone(packed) else applied(content, b"\n".join(earlier or ()))
    return Document(*text.split(b"\n"))


def is_sound(packed: bytes) -> bool:
    try:
        return bool(unpack(packed)) if packed.startswith(_FORMAT_1) else packed[-4:] == _checksum(packed[:-4])
    except UNREADABLE:
        return False


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content, 1).to_bytes(4)  # From 1, so that zeros are not the checksum of nothing.


def parity_of(values: Iterable[bytes]) -> bytes:
    """Their exclusive or. That of a parity and all but one of its values is the one left out."""
    bits = reduce(xor, map(int.from_bytes, values), 0)
    return bits.to_bytes((bits.bit_length() + 7) // 8)
