"""Claiming an idempotency key, and recording its answer."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, update

from xuanpin.infra.database import take_turns, unless_there
from xuanpin.infra.digest import digest
from xuanpin.infra.tables import requests
from xuanpin_contracts.errors import BadInput

KEY_HOURS = 24


class Claim(NamedTuple):
    payload_digest: str
    claimed_at: datetime
    answer: str | None = None


def record(connection: Connection, key: str, answer: str) -> None:
    connection.execute(update(requests).where(requests.c.key == key).values(answer=answer))


def release(connection: Connection, key: str) -> None:
    connection.execute(delete(requests).where(requests.c.key == key, requests.c.answer.is_(None)))


def claim_key(connection: Connection, name: str, payload: bytes) -> Claim:
    take_turns(connection, "requests")
    now = datetime.now(UTC)
    connection.execute(delete(requests).where(requests.c.claimed_at < now - timedelta(hours=KEY_HOURS)))
    connection.execute(unless_there(connection, requests), {"key": name, **Claim(digest(payload), now)._asdict()})
    stored = select(*(requests.c[column] for column in Claim._fields)).where(requests.c.key == name)
    claim = Claim(*connection.execute(stored).one())
    if claim.payload_digest != digest(payload):
        raise BadInput("error.idempotency_key_reused")
    return claim
