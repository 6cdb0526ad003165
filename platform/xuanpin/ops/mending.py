"""Finding damage in stored reports, and mending it."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import Connection, LargeBinary, cast, delete, func, select, update

from xuanpin.infra.context import AppContext
from xuanpin.products import store as products
from xuanpin.reports import store, versions
from xuanpin.reports.packing import UNREADABLE, Document, is_sound, parity_of, unpack
from xuanpin.reports.tables import latest, ranking, reports
from xuanpin.reports.update import update_report
from xuanpin_contracts.report import RankingRow, Report

_ROWS = select(reports.c.version, reports.c.compressed_body).order_by(reports.c.version)


class Damage(NamedTuple):
    product_id: str
    version: int
    mendable: bool


def damaged_reports(ctx: AppContext) -> Iterator[Damage]:
    """An earlier version is only held against its checksum, since parsing them all would take minutes."""
    # As bytes, since SQLite's driver fails the whole query on one text that is not UTF-8.
    row = cast(ranking.c.body, LargeBinary) if ctx.database.is_sqlite else func.convert_to(ranking.c.body, "UTF8")
    last = (latest.c.product_id == reports.c.product_id) & (latest.c.version == reports.c.version)
    every = (
        select(reports, latest.c.compressed_body.label("copy"), latest.c.parity, row.label("ranked"))
        .join(ranking, ranking.c.product_id == reports.c.product_id)
        .outerjoin(latest, last)
        .order_by(reports.c.product_id, reports.c.version)
    )
    with ctx.database.frozen() as connection:
        found = connection.execute(every.execution_options(yield_per=200))
        for product_id, own in groupby(found, lambda row: row.product_id):
            rows = list(own)
            newest, packed = rows[-1], [row.compressed_body for row in rows]
            damaged = [row.version for row in rows if not is_sound(row.compressed_body)]
            others = (row.compressed_body for row in rows if row.version not in damaged)
            spared = len(damaged) == 1 and bool(newest.parity) and is_sound(parity_of([newest.parity, *others]))
            yield from (Damage(product_id, version, spared or version == newest.version) for version in damaged)
            copy = packed[-1] if newest.copy is None else newest.copy
            wrong_parity = not damaged and newest.parity not in (None, parity_of(packed))
            if newest.version not in damaged and (wrong_parity or not _opens(copy, newest.ranked)):
                yield Damage(product_id, newest.version, mendable=True)


def _opens(packed: bytes, row: bytes) -> bool:
    try:
        unpack(packed).report()
        RankingRow.model_validate_json(row)
    except UNREADABLE:
        return False
    return True


def mend_report(ctx: AppContext, product_id: str) -> None:
    """A damaged row is rebuilt. Failing that the report goes back to its last sound version. Then it is made again."""
    own = reports.c.product_id == product_id
    with ctx.database.write() as connection:
        products.get(connection, product_id, lock=True)
        sound = _last_sound(connection, product_id)
        for number, packed in connection.execute(_ROWS.where(own)).all():
            if not is_sound(packed) and is_sound(rebuilt := versions.rebuilt(connection, product_id, number)):
                connection.execute(
                    update(reports).where(own, reports.c.version == number), {"compressed_body": rebuilt}
                )
        version = (sound and sound.version) or 1
        connection.execute(delete(reports).where(own, reports.c.version >= version))
        connection.execute(delete(latest).where(latest.c.product_id == product_id))
        if version == 1:
            connection.execute(delete(ranking).where(ranking.c.product_id == product_id))
        if sound:
            state = store.Latest(version, content_digest="", inputs_digest="", revision=0)
            store.add(connection, sound, Document.of(sound), state)
        products.mark_outdated(connection, [product_id])
    update_report(ctx, product_id)


def _last_sound(connection: Connection, product_id: str) -> Report | None:
    for version in range(store.newest_version(connection, product_id)[0], 0, -1):
        try:
            return store.find(connection, product_id, version)
        except UNREADABLE:
            continue
    return None
