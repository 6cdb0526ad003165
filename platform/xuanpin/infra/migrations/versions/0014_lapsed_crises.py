"""A closed crisis keeps how it ended, for when the notes that raised it come back."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("xp_crises", sa.Column("ended_as", sa.Text().with_variant(sa.Text(collation="C"), "postgresql")))
