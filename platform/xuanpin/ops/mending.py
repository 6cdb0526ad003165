"""Finding stored reports that cannot be read, and making the latest of them again."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Connection, LargeBinary, cast, delete, func, select
from zstandard import ZstdError

from xuanpin.infra.context import AppContext
from xuanpin.products import store as products
from xuanpin.reports import store
from xuanpin.reports.packing import unpack
from xuanpin.reports.tables import ranking, reports
from xuanpin.reports.update import update_report
from xuanpin_contracts.report import RankingRow, Report

_UNREADABLE = (zlib.error, ZstdError, TypeError, ValueError)


class Damage(NamedTuple):
    product_id: str
    version: int
    is_latest: bool


def damaged_reports(ctx: AppContext) -> Iterator[Damage]:
    """An earlier version is only held against its checksum, since parsing them all would take minutes."""
    # As bytes, since SQLite's driver fails the whole query on one text that is not UTF-8.
    row = cast(ranking.c.body, LargeBinary) if ctx.database.is_sqlite else func.convert_to(ranking.c.body, "UTF8")
    every = select(reports, ranking.c.version, row).join(ranking, ranking.c.product_id == reports.c.product_id)
    every, report = every.order_by(reports.c.product_id, reports.c.version), b""
    with ctx.database.read() as connection:
        for product_id, version, packed, latest, body in connection.execute(every.execution_options(yield_per=200)):
            try:
                before, report = report, b""
                report = unpack(packed, before)
                if version == latest:
                    Report.model_validate_json(report)
                    RankingRow.model_validate_json(body)
            except _UNREADABLE:
                yield Damage(product_id, version, version == latest)


def mend_report(ctx: AppContext, product_id: str) -> None:
    """A report follows from the facts, so it goes back to its last sound version and is made again."""
    with ctx.database.write() as connection:
        products.get(connection, product_id, lock=True)
        sound = _last_sound(connection, product_id)
        version = (sound and sound.version) or 1
        connection.execute(delete(reports).where(reports.c.product_id == product_id, reports.c.version >= version))
        if version == 1:
            connection.execute(delete(ranking).where(ranking.c.product_id == product_id))
        if sound:
            store.add(connection, sound, store.Latest(version, content_digest="", inputs_digest="", revision=0))
        products.mark_outdated(connection, [product_id])
    update_report(ctx, product_id)


def _last_sound(connection: Connection, product_id: str) -> Report | None:
    for version in range(store.newest_version(connection, product_id)[0], 0, -1):
        try:
            return store.find(connection, product_id, version)
        except _UNREADABLE:
            continue
    return None
