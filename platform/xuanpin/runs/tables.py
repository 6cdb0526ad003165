"""Runs and schedules. The jobs themselves are in DBOS's tables, and can all be made again from these."""

from sqlalchemy import Column, ForeignKey, Integer, Table, Text

from xuanpin.infra.columns import Instant, Name, metadata

runs = Table(
    "xp_runs",
    metadata,
    Column("id", Name, primary_key=True),
    Column("status", Name, nullable=False, index=True),
    Column("done", Integer, nullable=False),
    Column("failed", Integer, nullable=False),
    Column("total", Integer, nullable=False),
    Column("created_at", Instant, nullable=False, index=True),
    Column("schedule", Name),
    Column("file_failures", Text, nullable=False),
)

run_products = Table(
    "xp_run_products",
    metadata,
    Column("run_id", ForeignKey(runs.c.id, ondelete="CASCADE"), primary_key=True),
    Column("batch", Integer, primary_key=True),
    Column("product_id", Name, primary_key=True),
    Column("version", Integer),
    Column("failure", Text),
    sqlite_with_rowid=False,
)
"""A product waits while it has neither a version nor a failure."""

digested = Table(
    "xp_digested", metadata, Column("product_id", Name, primary_key=True), Column("version", Integer, nullable=False)
)

schedules = Table(
    "xp_schedules",
    metadata,
    Column("name", Name, primary_key=True),
    Column("cron", Name, nullable=False),
    Column("timezone", Name, nullable=False),
    Column("path", Text),
    Column("next_at", Instant, nullable=False),
)
