"""What a browser holds instead of the key: a random id, signed with the key. A new key ends every session."""

import hmac
import secrets
from datetime import UTC, datetime, timedelta
from typing import Literal

from sqlalchemy import ColumnElement, delete, insert, select

from xuanpin.infra.context import AppContext
from xuanpin.infra.keys import api_key
from xuanpin.infra.tables import sessions

Purpose = Literal["session", "opening"]
LIFETIMES: dict[Purpose, timedelta] = {"session": timedelta(days=14), "opening": timedelta(minutes=2)}


def is_the_key(ctx: AppContext, typed: str) -> bool:
    return hmac.compare_digest(typed.encode(), api_key(ctx).encode())


def issue(ctx: AppContext, purpose: Purpose) -> str:
    session_id = secrets.token_hex(16)
    with ctx.database.write() as connection:
        connection.execute(delete(sessions).where(sessions.c.expires_at <= datetime.now(UTC)))
        connection.execute(insert(sessions), {"id": session_id, "expires_at": datetime.now(UTC) + LIFETIMES[purpose]})
    return _signed(ctx, purpose, session_id)


def holds(ctx: AppContext, purpose: Purpose, token: str) -> bool:
    if not (session_id := _verified(ctx, purpose, token)):
        return False
    with ctx.database.read() as connection:
        return connection.scalar(select(sessions.c.id).where(_current(session_id))) is not None


def use_up(ctx: AppContext, purpose: Purpose, token: str) -> bool:
    """Whether it held until now."""
    if not (session_id := _verified(ctx, purpose, token)):
        return False
    with ctx.database.write() as connection:
        return connection.execute(delete(sessions).where(_current(session_id))).rowcount > 0


def _current(session_id: str) -> ColumnElement[bool]:
    return (sessions.c.id == session_id) & (sessions.c.expires_at > datetime.now(UTC))


def _signed(ctx: AppContext, purpose: Purpose, session_id: str) -> str:
    signature = hmac.digest(api_key(ctx).encode(), f"{purpose} {session_id}".encode(), "sha256")
    return f"{session_id}.{signature.hex()}"


def _verified(ctx: AppContext, purpose: Purpose, token: str) -> str | None:
    session_id = token.partition(".")[0]
    return session_id if hmac.compare_digest(token.encode(), _signed(ctx, purpose, session_id).encode()) else None
