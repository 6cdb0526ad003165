"""Claiming an idempotency key, and recording its answer."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from xuanpin.infra.database import take_turns
from xuanpin.infra.digest import digest
from xuanpin.infra.tables import requests
from xuanpin_contracts.errors import BadInput


class Claim(NamedTuple):
    payload_digest: str
    claimed_at: datetime
    answer: str | None = None


def find(connection: Connection, key: str) -> Claim | None:
    row = connection.execute(select(*(requests.c[name] for name in Claim._fields)).where(requests.c.key == key)).first()
    return Claim(*row) if row else None


def add(connection: Connection, key: str, claim: Claim) -> None:
    connection.execute(insert(requests), {"key": key, **claim._asdict()})


def record(connection: Connection, key: str, answer: str) -> None:
    connection.execute(update(requests).where(requests.c.key == key).values(answer=answer))


def release(connection: Connection, key: str) -> None:
    connection.execute(delete(requests).where(requests.c.key == key, requests.c.answer.is_(None)))


def prune(connection: Connection, before: datetime) -> None:
    connection.execute(delete(requests).where(requests.c.claimed_at < before))


KEY_HOURS = 24


def claim_key(connection: Connection, name: str, payload: bytes) -> Claim:
    take_turns(connection, "requests")
    now = datetime.now(UTC)
    prune(connection, now - timedelta(hours=KEY_HOURS))
    claim = find(connection, name)
    if claim is None:
        add(connection, name, claim := Claim(digest(payload), now))
    if claim.payload_digest != digest(payload):
        raise BadInput("error.idempotency_key_reused")
    return claim
