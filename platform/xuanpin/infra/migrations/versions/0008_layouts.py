"""What the seller has said of the columns of each layout."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "xp_layouts",
        sa.Column("headers", sa.Text, nullable=False),
        sa.Column("fields", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("headers", name="xp_layouts_pk"),
    )
