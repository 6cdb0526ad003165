"""Files, their records, and the tags by which those find their products."""

from collections.abc import Mapping

from sqlalchemy import Boolean, Column, ColumnElement, ForeignKey, Integer, Table, Text, true

from xuanpin.infra.columns import Instant, Name, Serial, metadata
from xuanpin.products.tables import products

files = Table(
    "xp_files",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("key", Name, nullable=False, unique=True),
    Column("name", Name, nullable=False),
    Column("automatic", Boolean, nullable=False),
)

file_tags = Table(
    "xp_file_tags",
    metadata,
    Column("file_id", ForeignKey(files.c.id), primary_key=True),
    Column("tag", Name, primary_key=True, index=True),
)
"""Whose a file is. No record carries it, so moving a file changes these rows alone."""

imports = Table(
    "xp_imports",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("file_id", ForeignKey(files.c.id), nullable=False, index=True),
    Column("state", Name, nullable=False),
    Column("kind", Name, nullable=False),
    Column("format", Name, nullable=False),
    Column("records", Integer, nullable=False),
    Column("problems", Text, nullable=False),
    Column("imported_at", Instant, nullable=False),
    Column("content_digest", Name, nullable=False, index=True),
    Column("options_digest", Name, nullable=False),
    sqlite_autoincrement=True,  # Coverage names an import by its id, which a deleted one must not pass on.
)
LIVE = imports.c.state == "live"


def live_with(states: Mapping[int, str]) -> ColumnElement[bool]:
    """The imports that would be live if these had these states."""
    return (LIVE & imports.c.id.not_in(states)) | imports.c.id.in_([one for one in states if states[one] == "live"])


records = Table(
    "xp_records",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("key", Name, nullable=False, unique=True),
    Column("kind", Name, nullable=False),
    Column("observed_at", Instant, nullable=False),
    Column("body", Text, nullable=False),
    Column("note_key", Name, index=True),
    Column("note_id", Name, index=True),
    Column("reply_to", Name, index=True),
    Column("folded_text", Name),
)

holdings = Table(
    "xp_holdings",
    metadata,
    Column("import_id", ForeignKey(imports.c.id), primary_key=True),
    Column("record_id", ForeignKey(records.c.id), primary_key=True, index=True),
    sqlite_with_rowid=False,
)
"""The records of each import. One that comes again unchanged is stored once, and held twice."""

record_tags = Table(
    "xp_record_tags",
    metadata,
    Column("tag", Name, primary_key=True),
    Column("kind", Name, primary_key=True),
    Column("record_id", ForeignKey(records.c.id, ondelete="CASCADE"), primary_key=True, index=True),
    sqlite_with_rowid=False,
)

keywords = Table(
    "xp_keywords",
    metadata,
    Column("word", Name, primary_key=True),
    Column("searched", Boolean, nullable=False, server_default=true()),
)
"""The folded keywords that each new note is searched for. `searched` says that the notes stored before were too."""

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
    Column("note_key", Name, primary_key=True),
    Column("off_topic", Boolean, nullable=False),
)
"""The notes that a model has read for a product. A note can be off topic for one product and not for another."""

rulings = Table(
    "xp_rulings", metadata, Column("note_key", Name, primary_key=True), Column("label", Name, nullable=False)
)
"""The labels that the seller has corrected."""

dismissals = Table(
    "xp_dismissals",
    metadata,
    Column("product_id", ForeignKey(products.c.id), primary_key=True),
    Column("note_key", Name, primary_key=True),
    Column("kind", Name, primary_key=True),
)
"""The hazards that the seller has found to be none, or none of this product's."""

layouts = Table(
    "xp_layouts", metadata, Column("headers", Text, primary_key=True), Column("fields", Text, nullable=False)
)
"""By the digest of a table's headers, the field that the seller has given to each."""
