"""The stored notes are searched for a new keyword in many short transactions."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("xp_keywords", sa.Column("searched", sa.Boolean, nullable=False, server_default=sa.true()))
