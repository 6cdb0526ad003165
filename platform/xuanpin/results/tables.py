"""Books and accounts are worked out from the stored statements. Mapped SKUs and kept forecasts are facts."""

from sqlalchemy import Column, ForeignKey, Integer, Table, Text

from xuanpin.infra.columns import Name, metadata
from xuanpin.products.tables import products

shop_books = Table(
    "xp_shop_books", metadata, Column("shop", Name, primary_key=True), Column("body", Text, nullable=False)
)

accounts = Table(
    "xp_accounts",
    metadata,
    Column("shop", ForeignKey(shop_books.c.shop, ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("body", Text, nullable=False),
)

account_tags = Table(
    "xp_account_tags",
    metadata,
    Column("shop", ForeignKey(shop_books.c.shop, ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("place", Integer, primary_key=True),
    Column("tag", Name, nullable=False, index=True),
)
"""The names of an account's goods. The first that stands for a product decides whose they are."""

mapped_skus = Table(
    "xp_mapped_skus",
    metadata,
    Column("tag", Name, primary_key=True),
    Column("sku", Name, nullable=False),
    Column("product_id", ForeignKey(products.c.id), nullable=False, index=True),
)

forecasts = Table(
    "xp_forecasts",
    metadata,
    Column("product_id", ForeignKey(products.c.id), primary_key=True),
    Column("plan_id", Integer, primary_key=True),
    Column("body", Text, nullable=False),
)
