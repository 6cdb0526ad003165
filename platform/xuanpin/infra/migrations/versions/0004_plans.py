"""Ordered plans, and the names by which a supplier's price list finds the products already stored."""

import json
import unicodedata

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "xp_plans",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("cancelled", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("id", name="xp_plans_pk"),
    )
    connection, tags = op.get_bind(), []
    for product_id, body in connection.execute(sa.text("SELECT id, body FROM xp_products")).all():
        names = filter(None, map(json.loads(body).get, ("product_id", "asin", "sku", "name")))
        folded = {"".join(unicodedata.normalize("NFKC", name).casefold().split())[:200] for name in names}
        tags += [{"id": product_id, "tag": "name:" + name.replace("\0", "\ufffd")} for name in folded]
    if tags:
        insert = "INSERT INTO xp_product_tags (product_id, tag, scope) VALUES (:id, :tag, 'product')"
        connection.execute(sa.text(insert), tags)
