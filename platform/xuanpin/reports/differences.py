"""One JSON text, told by how it differs from an earlier one.

A day's exchange rates move some 200 figures of a report by a little, which a compressor takes for 200 new strings.
So each figure is put back to what it was, and the text is compressed against the earlier one. The steps by which the
figures moved are kept beside it: a space for each that stood still, and `+13` for a rise of 13 in the last place.
"""

import re
import zlib
from collections import defaultdict
from functools import lru_cache

from zstandard import DICT_TYPE_RAWCONTENT, ZstdCompressionDict, ZstdCompressor, ZstdDecompressor

_FIGURE = re.compile(rb'(?<=[-:"])(?<![0-9]-)((?:0|[1-9][0-9]{0,17})(?:\.[0-9]{1,18})?)(?=[",}])')
_STEP = re.compile(rb" |[-+][0-9]+")
_BARE_DEFLATE = -15
_LEVEL = 9


def difference(text: bytes, earlier: bytes) -> bytes:
    """The two have the same number of lines."""
    lines, steps = zip(*map(_put_back, text.split(b"\n"), earlier.split(b"\n")), strict=True)
    compressed = ZstdCompressor(_LEVEL, _dictionary(earlier), write_checksum=True).compress(b"\n".join(lines))
    deflating = zlib.compressobj(9, wbits=_BARE_DEFLATE, strategy=zlib.Z_FILTERED)
    return deflating.compress(b"\n".join(steps)) + deflating.flush() + compressed


@lru_cache(32)  # Neighbouring versions are built on the same earlier ones.
def applied(difference: bytes, earlier: bytes) -> bytes:
    inflating = zlib.decompressobj(_BARE_DEFLATE)
    steps = inflating.decompress(difference)
    text = ZstdDecompressor(_dictionary(earlier)).decompress(inflating.unused_data)
    return b"\n".join(map(_moved_on, text.split(b"\n"), steps.split(b"\n")))


def _put_back(line: bytes, earlier: bytes) -> tuple[bytes, bytes]:
    """A figure is paired with the earlier one that followed the same words, so an added warning upsets no other."""
    if line == earlier:
        return line, b""
    pieces, following = _FIGURE.split(earlier), defaultdict(list)
    for words, figure in zip(pieces[-3::-2], pieces[-2::-2], strict=True):
        following[words].append(figure)
    pieces, steps = _FIGURE.split(line), []
    for place in range(1, len(pieces), 2):
        figure, formerly = pieces[place], following[pieces[place - 1]]
        if formerly and (was := formerly.pop()) != figure:
            step = _step(was, figure)
            pieces[place] = _moved(figure, -step)
            steps.append(b"%+d" % step)
        else:
            steps.append(b" ")
    return b"".join(pieces), b"".join(steps).rstrip()


def _moved_on(line: bytes, steps: bytes) -> bytes:
    if not steps:
        return line
    pieces = _FIGURE.split(line)
    for place, step in zip(range(1, len(pieces), 2), _STEP.findall(steps), strict=False):
        if step != b" ":
            pieces[place] = _moved(pieces[place], int(step))
    return b"".join(pieces)


def _step(was: bytes, figure: bytes) -> int:
    whole, _, fraction = was.partition(b".")
    places = len(figure.partition(b".")[2])
    return int(figure.replace(b".", b"")) - int(whole + fraction[:places].ljust(places, b"0"))


def _moved(figure: bytes, step: int) -> bytes:
    whole, point, fraction = figure.partition(b".")
    digits = b"%0*d" % (len(fraction) + 1, int(whole + fraction) + step)
    cut = len(digits) - len(fraction)
    return digits[:cut] + point + digits[cut:]


def _dictionary(text: bytes) -> ZstdCompressionDict:
    return ZstdCompressionDict(text, DICT_TYPE_RAWCONTENT)
