"""A product gets its row with its next version. Until then its versions are of format 1, and each stands alone."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "xp_latest_reports",
        sa.Column("product_id", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("compressed_body", sa.LargeBinary(), nullable=False),
        sa.Column("parity", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["product_id"], ["xp_products.id"], name="xp_latest_reports_product_id_fk"),
        sa.PrimaryKeyConstraint("product_id", name="xp_latest_reports_pk"),
    )
