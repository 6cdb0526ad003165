"""The last answer to each question put to a source or the model, so that it is not paid for again."""

from typing import Literal

from pydantic import AwareDatetime
from sqlalchemy import Connection, bindparam, select

from xuanpin.infra import database
from xuanpin.infra.tables import attempts
from xuanpin_contracts.base import Contract, Remark


class Attempt(Contract):
    outcome: Literal["done", "nothing", "failed"]
    """`nothing`: it answered, with nothing of use."""
    at: AwareDatetime
    subject: str
    setup: str
    """A digest of the settings, so that a failure is forgotten as soon as a key or an address is corrected."""
    cause: Remark | None = None
    retry_at: AwareDatetime | None = None
    kept: str = ""
    """What the last success left for next time."""


_BY_KEY = select(attempts.c.body).where(attempts.c.key == bindparam("key"))


def find(connection: Connection, key: str) -> Attempt | None:
    body = connection.scalar(_BY_KEY, {"key": key})
    return Attempt.model_validate_json(body) if body else None


def put(connection: Connection, key: str, attempt: Attempt) -> None:
    database.put(connection, attempts, {"key": key, "body": attempt.model_dump_json()})
