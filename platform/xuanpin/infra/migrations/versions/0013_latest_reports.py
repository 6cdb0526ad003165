"""A whole copy of each latest report. A product of format 1, whose versions stand alone, gets it with its next."""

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
