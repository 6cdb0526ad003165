"""Files, their records, and the tags by which those find their products."""

from sqlalchemy import Boolean, Column, ForeignKey, Integer, Table, Text

from xuanpin.infra.columns import Instant, Name, Serial, metadata
from xuanpin.products.tables import products

files = Table(
    "xp_files",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("key", Name, nullable=False, unique=True),
    Column("name", Name, nullable=False),
    Column("kind", Name, nullable=False),
    Column("format", Name, nullable=False),
    Column("records", Integer, nullable=False),
    Column("problems", Text, nullable=False),
    Column("imported_at", Instant, nullable=False),
    # Null until every record is in, so that an interrupted import is done again.
    Column("content_digest", Name),
    Column("options_digest", Name),
)

records = Table(
    "xp_records",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("key", Name, nullable=False, unique=True),
    Column("kind", Name, nullable=False),
    Column("origin", Name, nullable=False),
    Column("observed_at", Instant, nullable=False),
    Column("body", Text, nullable=False),
    Column("note_id", Name, index=True),
    Column("reply_to", Name, index=True),
    Column("folded_text", Name),
)

record_tags = Table(
    "xp_record_tags",
    metadata,
    Column("tag", Name, primary_key=True),
    Column("kind", Name, primary_key=True),
    Column("record_id", ForeignKey(records.c.id, ondelete="CASCADE"), primary_key=True, index=True),
    sqlite_with_rowid=False,
)

keywords = Table("xp_keywords", metadata, Column("word", Name, primary_key=True))
"""Folded keywords for which every stored note has been searched."""

coverage = Table(
    "xp_coverage",
    metadata,
    Column("tag", Name, primary_key=True),
    Column("ends_at", Instant, primary_key=True),
    Column("starts_at", Instant, primary_key=True),
)

relevance = Table(
    "xp_relevance",
    metadata,
    Column("product_id", ForeignKey(products.c.id), primary_key=True),
    Column("record_id", ForeignKey(records.c.id, ondelete="CASCADE"), primary_key=True),
    Column("off_topic", Boolean, nullable=False),
)
"""The notes that a model has read for a product. A note can be off topic for one product and not for another."""
