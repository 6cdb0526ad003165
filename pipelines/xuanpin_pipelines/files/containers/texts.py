"""Bytes as text, a piece at a time. Held whole, a text with one emoji in it takes four bytes a character."""

import codecs
import io
import re
from collections.abc import Iterator
from math import inf

from charset_normalizer import from_bytes

from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.values.spelling import unreadable

PIECE = 200_000
_ENCODINGS = {"utf_8": -inf, "gb18030": 0, "cp950": 0.01, "cp874": 0.07, "cp1252": 0.07}
"""Each with its handicap. A few words can look as tidy in another encoding, and then the commoner one must win."""
_ENOUGH_TO_TELL = re.compile(rb"(?:[\x00-\x7f]*+[\x80-\xff]){100000}+[^\r\n]*")


class Text:
    def __init__(self, data: bytes, options: ReadOptions) -> None:
        self._data, self._told = data, options.encoding
        self._encoding = options.encoding or _encoding_of(data)
        self.start = next(self.pieces(), "")[:PIECE]

    def pieces(self) -> Iterator[str]:
        """Each ends where a line does."""
        try:
            stream = io.TextIOWrapper(io.BytesIO(self._data), self._encoding, newline="")
            piece = stream.read(PIECE).lstrip("\ufeff")
            while piece:
                yield piece + stream.readline()
                piece = stream.read(PIECE)
        except (LookupError, ValueError):
            raise (unreadable(self._told, "read.wrong_encoding") if self._told else BadInput("read.not_text")) from None

    def whole(self) -> str:
        return "".join(self.pieces())


def _encoding_of(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf_16"
    sample = enough[0] if (enough := _ENOUGH_TO_TELL.match(data)) else data
    found = from_bytes(sample, steps=20, threshold=inf, cp_isolation=list(_ENCODINGS), preemptive_behaviour=False)
    match = min(found, key=lambda each: each.chaos + _ENCODINGS[each.encoding], default=None)
    if match is None:
        raise BadInput("read.not_text")
    return match.encoding
