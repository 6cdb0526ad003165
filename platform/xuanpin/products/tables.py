"""Products. A `body` is a contract as JSON; the columns beside it are for finding it."""

from sqlalchemy import Boolean, Column, Float, ForeignKey, Index, Integer, Table, Text

from xuanpin.infra.columns import Instant, Name, Serial, metadata

products = Table(
    "xp_products",
    metadata,
    Column("id", Name, primary_key=True),
    Column("body", Text, nullable=False),
    Column("folder_group", Name),
    Column("watched", Boolean, nullable=False, default=False),
    Column("archived", Boolean, nullable=False, default=False),
    # Archived because what brought it was taken back. Whatever names it again brings it back.
    Column("absent", Boolean, nullable=False, default=False),
    # Rises with every fact about it. A report never replaces one that was made from a higher revision.
    Column("revision", Integer, nullable=False, default=0),
    Column("outdated", Boolean, nullable=False, default=True, index=True),
    Column("in_crisis", Boolean, nullable=False, default=False, index=True),
    Column("suggested_words", Text),
    # When a source or the model is next worth asking about it.
    Column("due_at", Instant),
    Index("xp_products_shelves_ix", "archived", "id", "absent", "watched"),
)

product_tags = Table(
    "xp_product_tags",
    metadata,
    Column("product_id", ForeignKey(products.c.id), primary_key=True),
    Column("tag", Name, primary_key=True, index=True),
    Column("scope", Name, nullable=False),
)

history = Table(
    "xp_history",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("at", Instant, nullable=False),
    Column("actor", Name, nullable=False),
    Column("action", Name, nullable=False),
    Column("about", Name),
    Column("import_id", Serial),
    Column("undoes", Serial),
    Column("undone", Boolean, nullable=False, default=False),
)

changes = Table(
    "xp_changes",
    metadata,
    Column("entry_id", ForeignKey(history.c.id), primary_key=True),
    Column("subject", Name, primary_key=True),
    Column("name", Name, primary_key=True),
    Column("body", Text, nullable=False),
    Index(None, "name", "subject", "entry_id"),
)

commissions = Table(
    "xp_commissions", metadata, Column("card", Name, primary_key=True), Column("rate", Float, nullable=False)
)
