"""The outbox, which is also the record of alerts. A channel is stored by its name, never by its address."""

from sqlalchemy import Column, Index, Integer, Table, Text, UniqueConstraint

from xuanpin.infra.columns import Instant, Name, Serial, metadata

alerts = Table(
    "xp_alerts",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("message_id", Name, nullable=False),
    Column("channel", Name, nullable=False),
    Column("body", Text, nullable=False),
    Column("status", Name, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("queued_at", Instant, nullable=False),
    Column("retry_at", Instant),
    Column("sent_at", Instant),
    Column("error", Text),
    UniqueConstraint("message_id", "channel"),
    Index(None, "status", "channel", "id"),
)

alert_channels = Table(
    "xp_alert_channels",
    metadata,
    Column("name", Name, primary_key=True),
    Column("body", Text, nullable=False),
)
