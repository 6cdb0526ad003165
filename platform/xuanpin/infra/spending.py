"""Each day's calls and tokens, and how each source last answered."""

from datetime import UTC, date, datetime

from sqlalchemy import Connection, bindparam, select, update

from xuanpin.infra.database import put, unless_there
from xuanpin.infra.tables import source_health, spending
from xuanpin_contracts.base import Remark

_CALLS, _TOKENS = spending.c.calls + bindparam("more_calls"), spending.c.tokens + bindparam("more_tokens")
_ADD = (
    update(spending)
    .where(spending.c.day == bindparam("on"), spending.c.source == bindparam("name"))
    .values(calls=_CALLS, tokens=_TOKENS)
)
_TAKE = _ADD.where(bindparam("most_calls") >= _CALLS, bindparam("most_tokens") >= _TOKENS)


def reserve(
    connection: Connection, source: str, day: date, most_calls: int, tokens: int = 0, most_tokens: int = 0
) -> bool:
    """Takes one call, and its tokens, if they fit under the cap. One statement decides, so workers cannot overdraw."""
    wanted = {"on": day, "name": source, "more_calls": 1, "more_tokens": tokens}
    wanted |= {"most_calls": most_calls, "most_tokens": most_tokens}
    if connection.execute(_TAKE, wanted).rowcount:
        return True
    connection.execute(unless_there(connection, spending), {"day": day, "source": source})
    return connection.execute(_TAKE, wanted).rowcount == 1


def correct(connection: Connection, source: str, day: date, *, calls: int = 0, tokens: int = 0) -> None:
    connection.execute(_ADD, {"on": day, "name": source, "more_calls": calls, "more_tokens": tokens})


def on_day(connection: Connection, day: date) -> dict[str, tuple[int, int]]:
    """Each source's calls and tokens."""
    rows = connection.execute(select(spending).where(spending.c.day == day))
    return {row.source: (row.calls, row.tokens) for row in rows}


def note_answer(connection: Connection, source: str, error: Remark | None) -> None:
    """A success clears the last error."""
    row: dict[str, object] = {"source": source, "last_error": error and error.model_dump_json()}
    put(connection, source_health, row if error else row | {"last_success_at": datetime.now(UTC)})


def health(connection: Connection) -> dict[str, tuple[datetime | None, Remark | None]]:
    """Each source's last success, and its error since."""
    return {
        row.source: (row.last_success_at, Remark.model_validate_json(row.last_error) if row.last_error else None)
        for row in connection.execute(select(source_health))
    }
