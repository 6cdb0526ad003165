"""Crises and their events."""

from sqlalchemy import Column, Double, ForeignKey, Index, Integer, Table, Text, UniqueConstraint

from xuanpin.infra.columns import Instant, Name, Serial, metadata
from xuanpin.products.tables import products

crises = Table(
    "xp_crises",
    metadata,
    Column("id", Name, primary_key=True),
    Column("product_id", ForeignKey(products.c.id), nullable=False),
    Column("status", Name, nullable=False, index=True),
    Column("opened_at", Instant, nullable=False, index=True),
    Column("started_at", Instant, nullable=False),
    Column("closed_at", Instant),
    Column("ended_as", Name),  # Its own status, while it counts as withdrawn because its notes are gone.
    Column("baseline_ratio", Double),
    Column("adjustment", Text),
    Column("event_count", Integer, nullable=False, default=0),  # Changes to its events: the revision.
    Column("negotiated_count", Integer, nullable=False, default=0),
    Index(None, "product_id", "opened_at"),
)
Index(
    "xp_crises_one_open_uq",
    crises.c.product_id,
    unique=True,
    sqlite_where=crises.c.closed_at.is_(None),
    postgresql_where=crises.c.closed_at.is_(None),
)

crisis_events = Table(
    "xp_crisis_events",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("crisis_id", ForeignKey(crises.c.id), nullable=False),
    Column("key", Name, nullable=False),
    Column("heard_at", Instant, nullable=False),
    Column("body", Text, nullable=False),
    UniqueConstraint("crisis_id", "key"),
)
