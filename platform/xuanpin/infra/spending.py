"""Each day's calls and tokens, and how each source last answered."""

from datetime import UTC, date, datetime

from sqlalchemy import Connection, select, update

from xuanpin.infra.database import upsert
from xuanpin.infra.tables import source_health, spending
from xuanpin_contracts.base import Remark


def reserve(
    connection: Connection, source: str, day: date, most_calls: int, tokens: int = 0, most_tokens: int = 0
) -> bool:
    """Takes one call, and its tokens, if they fit under the cap. One statement decides, so workers cannot overdraw."""
    connection.execute(upsert(connection, spending).values(day=day, source=source).on_conflict_do_nothing())
    calls_then, tokens_then = spending.c.calls + 1, spending.c.tokens + tokens
    taken = (
        update(spending)
        .where(spending.c.day == day, spending.c.source == source)
        .where(calls_then <= most_calls, tokens_then <= most_tokens)
        .values(calls=calls_then, tokens=tokens_then)
    )
    return connection.execute(taken).rowcount == 1


def correct(connection: Connection, source: str, day: date, *, calls: int = 0, tokens: int = 0) -> None:
    this = update(spending).where(spending.c.day == day, spending.c.source == source)
    connection.execute(this.values(calls=spending.c.calls + calls, tokens=spending.c.tokens + tokens))


def on_day(connection: Connection, day: date) -> dict[str, tuple[int, int]]:
    """Each source's calls and tokens."""
    rows = connection.execute(select(spending).where(spending.c.day == day))
    return {row.source: (row.calls, row.tokens) for row in rows}


def note_answer(connection: Connection, source: str, error: Remark | None) -> None:
    """A success clears the last error."""
    values: dict[str, object] = {"last_error": error and error.model_dump_json()}
    if not error:
        values["last_success_at"] = datetime.now(UTC)
    insert = upsert(connection, source_health).values(source=source, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["source"], set_=values))


def health(connection: Connection) -> dict[str, tuple[datetime | None, Remark | None]]:
    """Each source's last success, and its error since."""
    return {
        row.source: (row.last_success_at, Remark.model_validate_json(row.last_error) if row.last_error else None)
        for row in connection.execute(select(source_health))
    }
