"""The plans that were ordered. A draft follows from the ranking, and is never stored."""

from sqlalchemy import Boolean, Column, Table, Text

from xuanpin.infra.columns import Serial, metadata

plans = Table(
    "xp_plans",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("body", Text, nullable=False),
    Column("cancelled", Boolean, nullable=False, default=False),
)
