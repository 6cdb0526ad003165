"""What belongs to no feature: calls to outside services and their cost, idempotency keys, sessions, workers."""

from sqlalchemy import BigInteger, Column, Date, Integer, Table, Text

from xuanpin.infra.columns import Instant, Name, metadata

attempts = Table(
    "xp_attempts",
    metadata,
    Column("key", Name, primary_key=True),
    Column("body", Text, nullable=False),
)
"""One row a question, for the last time that it was asked."""

spending = Table(
    "xp_spending",
    metadata,
    Column("day", Date, primary_key=True),
    Column("source", Name, primary_key=True),
    Column("calls", Integer, nullable=False, default=0),
    Column("tokens", BigInteger, nullable=False, default=0),
)

source_health = Table(
    "xp_source_health",
    metadata,
    Column("source", Name, primary_key=True),
    Column("last_success_at", Instant),
    Column("last_error", Text),
)

requests = Table(
    "xp_requests",
    metadata,
    Column("key", Name, primary_key=True),
    Column("payload_digest", Name, nullable=False),
    Column("claimed_at", Instant, nullable=False, index=True),
    Column("answer", Text),
)

sessions = Table(
    "xp_passes",
    metadata,
    Column("id", Name, primary_key=True),
    Column("expires_at", Instant, nullable=False),
)
"""An id is of no use without its signature, which takes the key and is not stored."""

workers = Table(
    "xp_workers",
    metadata,
    Column("id", Name, primary_key=True),
    Column("alive_until", Instant, nullable=False),
)

standby = Table("xp_standby", metadata, Column("id", Integer, primary_key=True, autoincrement=False))
"""Has a row from a restore until the seller says that this copy is the live one."""
