"""One revision a product, and a mark on those that facts have overtaken."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("outdated", "in_crisis"):
        op.add_column("xp_products", sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
        op.create_index(f"xp_products_{name}_ix", "xp_products", [name])
    op.execute("UPDATE xp_products SET in_crisis = id IN (SELECT product_id FROM xp_crises WHERE closed_at IS NULL)")
    op.execute(
        """UPDATE xp_products SET revision = revision + evidence_revision, outdated =
        id IN (SELECT product_id FROM xp_crises WHERE status = 'pending') OR NOT EXISTS (
            SELECT 1 FROM xp_ranking r WHERE r.product_id = xp_products.id
            AND r.evidence_revision = xp_products.evidence_revision AND r.in_crisis = xp_products.in_crisis)"""
    )
    op.execute("ALTER TABLE xp_products DROP COLUMN evidence_revision")
    op.execute("ALTER TABLE xp_ranking RENAME COLUMN evidence_revision TO revision")
