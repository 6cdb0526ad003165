"""The verdict `check` ranks second, and every report made before it is to be made again."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    # A rank key starts with its verdict's place, and only `test` keeps its own.
    op.execute(
        """UPDATE xp_ranking
        SET rank_key = CAST(CAST(substr(rank_key, 1, 1) AS INTEGER) + 1 AS TEXT) || substr(rank_key, 2)
        WHERE substr(rank_key, 1, 1) <> '0'"""
    )
    op.execute("UPDATE xp_products SET revision = revision + 1, outdated = true")
    op.create_table(
        "xp_commissions",
        sa.Column("card", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
        sa.Column("rate", sa.Float, nullable=False),
        sa.PrimaryKeyConstraint("card", name="xp_commissions_pk"),
    )
