"""Which workers are alive."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, delete, func, select

from xuanpin.infra.context import AppContext
from xuanpin.infra.database import put
from xuanpin.infra.tables import workers


def beat(ctx: AppContext, worker_id: str) -> None:
    with ctx.database.write() as connection:
        alive_until = _now(connection) + timedelta(seconds=ctx.settings.takeover_seconds)
        put(connection, workers, {"id": worker_id, "alive_until": alive_until})


def leave(ctx: AppContext, worker_id: str) -> None:
    with ctx.database.write() as connection:
        connection.execute(delete(workers).where(workers.c.id == worker_id))


def alive(connection: Connection) -> set[str]:
    return set(connection.scalars(select(workers.c.id).where(workers.c.alive_until > _now(connection))))


def live_workers(ctx: AppContext) -> set[str]:
    with ctx.database.read() as connection:
        return alive(connection)


def prune(ctx: AppContext) -> None:
    with ctx.database.write() as connection:
        connection.execute(delete(workers).where(workers.c.alive_until < _now(connection)))


def _now(connection: Connection) -> datetime:
    """PostgreSQL's clock, since workers' own may differ. SQLite's workers share a machine."""
    if connection.dialect.name == "postgresql":
        return connection.execute(select(func.now())).scalar_one()
    return datetime.now(UTC)
