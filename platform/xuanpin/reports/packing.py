"""A report's JSON as it is stored: compressed against the version before, which says nearly the same."""

import zlib
from collections.abc import Sequence

from zstandard import DICT_TYPE_RAWCONTENT, ZstdCompressionDict, ZstdCompressor, ZstdDecompressor

CHAIN = 32
"""One version in so many stands alone. That bounds the cost of a reading, and what one damaged row takes with it."""
_LEVEL = 9
_ZLIB = b"\x78"
"""How a version of format 1 starts. Each of those stands alone."""


def chain_start(version: int) -> int:
    return version - (version - 1) % CHAIN


def pack(body: bytes, before: bytes = b"") -> bytes:
    return ZstdCompressor(_LEVEL, _dictionary(before), write_checksum=True).compress(body)


def unpack(packed: bytes, before: bytes = b"") -> bytes:
    """A version that stands alone takes no notice of `before`."""
    if packed[:1] == _ZLIB:
        return zlib.decompress(packed)
    return ZstdDecompressor(_dictionary(before)).decompress(packed)


def unpack_last(chain: Sequence[bytes]) -> bytes:
    *earlier, last = chain
    return unpack(last, unpack_last(earlier) if earlier and last[:1] != _ZLIB else b"")


def _dictionary(body: bytes) -> ZstdCompressionDict:
    return ZstdCompressionDict(body, DICT_TYPE_RAWCONTENT)
