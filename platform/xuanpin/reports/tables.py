"""Report versions, and a row for each product's latest."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, LargeBinary, Table, Text

from xuanpin.infra.columns import Name, metadata
from xuanpin.products.tables import products

reports = Table(
    "xp_reports",
    metadata,
    Column("product_id", ForeignKey(products.c.id), primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("compressed_body", LargeBinary, nullable=False),
)

latest = Table(
    "xp_latest_reports",
    metadata,
    Column("product_id", ForeignKey(products.c.id), primary_key=True),
    Column("version", Integer, nullable=False),
    Column("compressed_body", LargeBinary, nullable=False),
    Column("parity", LargeBinary, nullable=False),
)
"""A whole copy of a product's latest version, and the parity of all its rows in `reports`."""

ranking = Table(
    "xp_ranking",
    metadata,
    Column("product_id", ForeignKey(products.c.id), primary_key=True),
    Column("version", Integer, nullable=False),
    Column("rank_key", Name, nullable=False),
    Column("body", Text, nullable=False),
    Column("brand", Name, nullable=False),
    Column("in_crisis", Boolean, nullable=False, index=True),
    Column("content_digest", Name, nullable=False),
    Column("inputs_digest", Name, nullable=False),
    Column("revision", Integer, nullable=False),
    Index("xp_ranking_order_ix", "rank_key", "product_id", "version"),
)
"""One row a product, for its latest report."""
