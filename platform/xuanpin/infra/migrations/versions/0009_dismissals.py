"""The hazards that the seller has dismissed."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "xp_dismissals",
        sa.Column("product_id", NAME),
        sa.Column("note_key", NAME),
        sa.Column("kind", NAME),
        sa.PrimaryKeyConstraint("product_id", "note_key", "kind", name="xp_dismissals_pk"),
        sa.ForeignKeyConstraint(["product_id"], ["xp_products.id"], name="xp_dismissals_product_id_fk"),
    )
