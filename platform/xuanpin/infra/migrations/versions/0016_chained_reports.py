"""Format 2 compressed each version against the one before. They are packed again as `reports/packing.py` first did."""

import zlib
from collections.abc import Iterator, Mapping
from functools import reduce
from operator import xor

import sqlalchemy as sa
from alembic import op
from zstandard import DICT_TYPE_RAWCONTENT, ZstdCompressionDict, ZstdCompressor, ZstdDecompressor, ZstdError

revision = "0016"
down_revision = "0015"

_FORMAT_1, _FORMAT_2 = b"\x78", b"\x28"
_EMPTY_PARTS = b"\n\n\n"


def upgrade() -> None:
    connection = op.get_bind()
    chained = sa.text(
        """SELECT DISTINCT product_id FROM xp_reports WHERE substr(compressed_body, 1, 1) = :start
        AND product_id NOT IN (SELECT product_id FROM xp_latest_reports)"""
    )
    own = sa.text("SELECT version, compressed_body FROM xp_reports WHERE product_id = :id ORDER BY version")
    rewrite = sa.text("UPDATE xp_reports SET compressed_body = :body WHERE product_id = :id AND version = :version")
    copy = sa.text("INSERT INTO xp_latest_reports VALUES (:id, :version, :body, :parity)")
    for product_id in connection.scalars(chained, {"start": _FORMAT_2}).all():
        rows: dict[int, bytes] = dict(connection.execute(own, {"id": product_id}).all())
        texts = {version: body + _EMPTY_PARTS for version, body in _readable(rows)}
        for version, text in texts.items():
            rows[version] = _packed(text, texts.get(_built_on(version)))
            connection.execute(rewrite, {"id": product_id, "version": version, "body": rows[version]})
        if (last := max(rows)) in texts:
            bits = reduce(xor, map(int.from_bytes, rows.values()))
            parity = bits.to_bytes((bits.bit_length() + 7) // 8)
            connection.execute(
                copy, {"id": product_id, "version": last, "body": _packed(texts[last]), "parity": parity}
            )


def _readable(rows: Mapping[int, bytes]) -> Iterator[tuple[int, bytes]]:
    """A damaged row stays as it is, for `doctor` to find."""
    body = b""
    for version, packed in rows.items():
        try:
            alone = packed.startswith(_FORMAT_1)
            body = zlib.decompress(packed) if alone else ZstdDecompressor(_dictionary(body)).decompress(packed)
        except (zlib.error, ZstdError, MemoryError):
            continue
        yield version, body


def _built_on(version: int) -> int:
    place = (version - 1) % 256
    return place and version - next(stride for stride in (64, 16, 1) if place % stride == 0)


def _packed(text: bytes, earlier: bytes | None = None) -> bytes:
    start = b"D" + zlib.compress(_EMPTY_PARTS, wbits=-15) if earlier else b"W"
    packed = start + ZstdCompressor(9, _dictionary(earlier or b""), write_checksum=True).compress(text)
    return packed + zlib.crc32(packed, 1).to_bytes(4)


def _dictionary(text: bytes) -> ZstdCompressionDict:
    return ZstdCompressionDict(text, DICT_TYPE_RAWCONTENT)
