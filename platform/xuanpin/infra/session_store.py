"""The sessions that have neither expired nor been given up."""

from datetime import UTC, datetime

from sqlalchemy import Connection, delete, insert, select

from xuanpin.infra.tables import sessions


def add(connection: Connection, session_id: str, expires_at: datetime) -> None:
    connection.execute(delete(sessions).where(sessions.c.expires_at <= datetime.now(UTC)))
    connection.execute(insert(sessions), {"id": session_id, "expires_at": expires_at})


def holds(connection: Connection, session_id: str) -> bool:
    current = select(sessions.c.id).where(sessions.c.id == session_id, sessions.c.expires_at > datetime.now(UTC))
    return connection.scalar(current) is not None


def take(connection: Connection, session_id: str) -> bool:
    """Removes a session. Of several callers, only one is told that it held."""
    current = delete(sessions).where(sessions.c.id == session_id, sessions.c.expires_at > datetime.now(UTC))
    return connection.execute(current).rowcount > 0
