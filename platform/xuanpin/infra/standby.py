"""A restored shop stands by: it may be a trial copy, while the real one still runs elsewhere."""

from sqlalchemy import Connection, delete, insert, select

from xuanpin.infra.context import AppContext
from xuanpin.infra.tables import standby


def set_standby(connection: Connection, on: bool) -> None:
    connection.execute(delete(standby))
    if on:
        connection.execute(insert(standby), {"id": 1})


def on_standby(ctx: AppContext) -> bool:
    """While it is, no alert is sent, no schedule ticks and no product is polled."""
    with ctx.database.read() as connection:
        return connection.scalar(select(standby.c.id)) is not None
