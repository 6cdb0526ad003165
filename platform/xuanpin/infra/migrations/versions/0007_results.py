"""The shops' books, mapped SKUs and the forecasts of ordered plans."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    def table(name: str, key: list[str], *others: sa.ForeignKeyConstraint, **columns: sa.types.TypeEngine[Any]) -> None:
        listed = (sa.Column(column, kind, nullable=False) for column, kind in columns.items())
        op.create_table(name, *listed, sa.PrimaryKeyConstraint(*key, name=f"{name}_pk"), *others)

    def of_shop(name: str) -> sa.ForeignKeyConstraint:
        return sa.ForeignKeyConstraint(["shop"], ["xp_shop_books.shop"], name=f"{name}_shop_fk", ondelete="CASCADE")

    def of_product(name: str) -> sa.ForeignKeyConstraint:
        return sa.ForeignKeyConstraint(["product_id"], ["xp_products.id"], name=f"{name}_product_id_fk")

    text, whole = sa.Text(), sa.Integer()
    table("xp_shop_books", ["shop"], shop=NAME, body=text)
    table("xp_accounts", ["shop", "number"], of_shop("xp_accounts"), shop=NAME, number=whole, body=text)
    name = "xp_account_tags"
    table(name, ["shop", "number", "place"], of_shop(name), shop=NAME, number=whole, place=whole, tag=NAME)
    op.create_index(f"{name}_tag_ix", name, ["tag"])
    name = "xp_mapped_skus"
    table(name, ["tag"], of_product(name), tag=NAME, sku=NAME, product_id=NAME)
    op.create_index(f"{name}_product_id_ix", name, ["product_id"])
    name = "xp_forecasts"
    table(name, ["product_id", "plan_id"], of_product(name), product_id=NAME, plan_id=whole, body=text)
