"""What a browser holds instead of a key: a random id, signed for that key. It ends with that key, or the owner's."""

import hmac
import secrets
from datetime import UTC, datetime, timedelta
from typing import Literal

from sqlalchemy import ColumnElement, delete, insert, select

from xuanpin.infra.context import AppContext
from xuanpin.infra.keys import OWNERS_KEY, Key, api_key, hashed_keys
from xuanpin.infra.tables import sessions

Purpose = Literal["session", "opening"]
LIFETIMES: dict[Purpose, timedelta] = {"session": timedelta(days=14), "opening": timedelta(minutes=2)}


def issue(ctx: AppContext, purpose: Purpose, key: Key = OWNERS_KEY) -> str:
    session_id, now = secrets.token_hex(16), datetime.now(UTC)
    with ctx.database.write() as connection:
        connection.execute(delete(sessions).where(sessions.c.expires_at <= now))
        connection.execute(insert(sessions), {"id": session_id, "expires_at": now + LIFETIMES[purpose]})
    hashed = next((hashed for hashed, known in hashed_keys(ctx) if known == key), "revoked")
    return _signed(api_key(ctx), purpose, session_id, hashed)


def holds(ctx: AppContext, purpose: Purpose, token: str) -> Key | None:
    """The key with which it was opened."""
    if not (key := _signed_for(ctx, purpose, token)):
        return None
    with ctx.database.read() as connection:
        return key if connection.scalar(select(sessions.c.id).where(_current(token))) else None


def use_up(ctx: AppContext, purpose: Purpose, token: str) -> bool:
    """Whether it held until now. Of several callers, only one is told that it did."""
    if not _signed_for(ctx, purpose, token):
        return False
    with ctx.database.write() as connection:
        return connection.execute(delete(sessions).where(_current(token))).rowcount > 0


def _current(token: str) -> ColumnElement[bool]:
    return (sessions.c.id == token.partition(".")[0]) & (sessions.c.expires_at > datetime.now(UTC))


def _signed(secret: str, purpose: Purpose, session_id: str, hashed_key: str) -> str:
    signature = hmac.digest(secret.encode(), f"{purpose} {hashed_key} {session_id}".encode(), "sha256")
    return f"{session_id}.{signature.hex()}"


def _signed_for(ctx: AppContext, purpose: Purpose, token: str) -> Key | None:
    secret, session_id = api_key(ctx), token.partition(".")[0]
    for hashed, key in hashed_keys(ctx) if token else ():
        if hmac.compare_digest(token.encode(), _signed(secret, purpose, session_id, hashed).encode()):
            return key
    return None
