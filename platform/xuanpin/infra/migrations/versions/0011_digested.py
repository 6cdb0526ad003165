"""A digest starts from the last digest, and no longer from the start of its own run."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "xp_digested",
        sa.Column("product_id", sa.Text().with_variant(sa.Text(collation="C"), "postgresql")),
        sa.Column("version", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("product_id", name="xp_digested_pk"),
    )
    op.execute(
        """INSERT INTO xp_digested (product_id, version)
        SELECT r.product_id, COALESCE(unfinished.version, r.version) FROM xp_ranking r LEFT JOIN (
            SELECT product_id, min(version_before) AS version FROM xp_run_products JOIN xp_runs ON id = run_id
            WHERE schedule IS NOT NULL AND status IN ('queued', 'running') GROUP BY product_id
        ) unfinished ON unfinished.product_id = r.product_id"""
    )
    op.execute("ALTER TABLE xp_run_products DROP COLUMN version_before")
