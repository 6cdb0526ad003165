"""Every version of a product's report, in little room, and so that no one damaged row loses any.

A version is a difference from an earlier one. Beside them a product has a whole copy of its latest version, which is
what most readers want, and the parity of all its versions, from which any one of them can be rebuilt.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from sqlalchemy import Connection, bindparam, insert, select, update

from xuanpin.reports.packing import UNREADABLE, Document, is_sound, pack, parity_of, stands_alone, unpack
from xuanpin.reports.tables import latest, reports

CHAIN = 256
"""One version in so many stands alone, which bounds what a second damaged row takes with it."""
_STRIDES = (64, 16, 1)

_OWN = latest.c.product_id == bindparam("id")
_LATEST = select(latest.c.version, latest.c.compressed_body, latest.c.parity).where(_OWN)
COPY = select(latest.c.compressed_body).where(_OWN, latest.c.version == bindparam("version"))
_COPIES = select(latest.c.product_id, latest.c.version, latest.c.compressed_body)
_EVERY = select(reports.c.version, reports.c.compressed_body).where(reports.c.product_id == bindparam("id"))
_SOME = _EVERY.where(reports.c.version.in_(bindparam("versions", expanding=True)))
_INSERT, _INSERT_LATEST, _UPDATE_LATEST = insert(reports), insert(latest), update(latest).where(_OWN)


def lineage(version: int) -> Iterator[int]:
    """The version, the one that it is a difference from, and so on back: 22 at most, thanks to the longer strides."""
    yield version
    while place := (version - 1) % CHAIN:
        version -= next(stride for stride in _STRIDES if place % stride == 0)
        yield version


def find(connection: Connection, product_id: str, version: int) -> Document | None:
    if not 0 < version < 2**31:
        return None
    copy = connection.scalar(COPY, {"id": product_id, "version": version})
    if copy and is_sound(copy):
        return unpack(copy)
    numbers = list(lineage(version))
    rows: dict[int, bytes] = dict(connection.execute(_SOME, {"id": product_id, "versions": numbers}).all())

    def built(number: int, *earlier: int) -> Document:
        packed = rows.get(number, b"")
        packed = packed if is_sound(packed) else rebuilt(connection, product_id, number)
        return unpack(packed, built(*earlier) if earlier and not stands_alone(packed) else None)

    return built(*numbers) if version in rows else None


def find_each(connection: Connection, wanted: Sequence[tuple[str, int]]) -> Iterator[Document | None]:
    """As `find` gives them, with one query for all that are still the latest."""
    rows = connection.execute(_COPIES.where(latest.c.product_id.in_([product_id for product_id, _ in wanted])))
    copies = {(product_id, version): copy for product_id, version, copy in rows if is_sound(copy)}
    return (unpack(copies[one]) if one in copies else find(connection, *one) for one in wanted)


def rebuilt(connection: Connection, product_id: str, version: int) -> bytes:
    """A version's row, from the parity. It is not sound if another is damaged too."""
    kept = connection.execute(_LATEST, {"id": product_id}).first()
    if not kept:
        return b""
    rows = connection.execute(_EVERY.where(reports.c.version <= kept.version), {"id": product_id})
    return parity_of([kept.parity, *(packed for number, packed in rows if number != version)])


def add(connection: Connection, product_id: str, version: int, document: Document) -> None:
    """The product must be locked."""
    kept = connection.execute(_LATEST, {"id": product_id}).first() if version > 1 else None
    packed = copy = pack(document)
    if kept and (earlier := [*lineage(version)][1:]):
        with suppress(*UNREADABLE):  # It then stands alone.
            packed = pack(document, find(connection, product_id, earlier[0]))
    if kept:
        others = [kept.parity]
    else:  # Format 1 kept no parity.
        others = [row[1] for row in connection.execute(_EVERY, {"id": product_id})] if version > 1 else []
    values = {"version": version, "compressed_body": copy, "parity": parity_of([*others, packed])}
    connection.execute(_INSERT, {"product_id": product_id, "version": version, "compressed_body": packed})
    if kept:
        connection.execute(_UPDATE_LATEST, {"id": product_id, **values})
    else:
        connection.execute(_INSERT_LATEST, {"product_id": product_id, **values})
