"""Imports that go live at once and can be taken back, owners on files, and the history."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_SUMMARY = ("kind", "format", "records", "problems", "imported_at")
_OWNER = "(t.tag LIKE 'product:%' OR t.tag LIKE 'folder:%' OR t.tag LIKE 'group:%')"


def upgrade() -> None:
    _create_tables()
    _move_imports()
    _move_owners()
    _move_judgements()
    for column in (*_SUMMARY, "content_digest", "options_digest"):
        op.execute(f"ALTER TABLE xp_files DROP COLUMN {column}")
    op.execute("ALTER TABLE xp_records DROP COLUMN origin")


def _table(name: str, *columns: sa.Column[object], key: tuple[str, ...], **options: bool) -> None:
    op.create_table(name, *columns, sa.PrimaryKeyConstraint(*key, name=f"{name}_pk"), **options)


def _column(name: str, kind: object, refers: str | None = None) -> sa.Column[object]:
    """`refers` is the table that has it, and the table whose id it holds."""
    holder, _, parent = (refers or "").partition(" ")
    keys = [sa.ForeignKey(f"{parent}.id", name=f"{holder}_{name}_fk")] if refers else []
    return sa.Column(name, kind, *keys, nullable=False)  # type: ignore[arg-type]


def _create_tables() -> None:
    _table(
        "xp_imports",
        _column("id", SERIAL),
        _column("file_id", SERIAL, "xp_imports xp_files"),
        *(_column(name, NAME) for name in ("state", "kind", "format", "content_digest", "options_digest")),
        _column("records", sa.Integer),
        _column("problems", sa.Text),
        _column("imported_at", sa.DateTime),
        key=("id",),
        sqlite_autoincrement=True,
    )
    _table(
        "xp_holdings",
        _column("import_id", SERIAL, "xp_holdings xp_imports"),
        _column("record_id", SERIAL, "xp_holdings xp_records"),
        key=("import_id", "record_id"),
        sqlite_with_rowid=False,
    )
    _table(
        "xp_file_tags",
        _column("file_id", SERIAL, "xp_file_tags xp_files"),
        _column("tag", NAME),
        key=("file_id", "tag"),
    )
    _table("xp_rulings", _column("note_key", NAME), _column("label", NAME), key=("note_key",))
    _table(
        "xp_history",
        _column("id", SERIAL),
        _column("at", sa.DateTime),
        _column("actor", NAME),
        _column("action", NAME),
        sa.Column("about", NAME),
        sa.Column("import_id", SERIAL),
        sa.Column("undoes", SERIAL),
        _column("undone", sa.Boolean),
        key=("id",),
    )
    _table(
        "xp_changes",
        _column("entry_id", SERIAL, "xp_changes xp_history"),
        _column("subject", NAME),
        _column("name", NAME),
        _column("body", sa.Text),
        key=("entry_id", "subject", "name"),
    )
    op.add_column("xp_products", sa.Column("absent", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("xp_files", sa.Column("automatic", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("xp_records", sa.Column("note_key", NAME))
    op.execute("UPDATE xp_records SET note_key = key WHERE kind = 'notes'")
    for table, *columns in (
        ("xp_imports", "file_id"),
        ("xp_imports", "content_digest"),
        ("xp_holdings", "record_id"),
        ("xp_file_tags", "tag"),
        ("xp_records", "note_key"),
        ("xp_changes", "name", "subject", "entry_id"),
    ):
        op.create_index("_".join([table, *columns, "ix"]), table, columns)


def _move_imports() -> None:
    """Each file becomes one import of the same number. One that never finished no longer counts as whole."""
    summary = ", ".join(_SUMMARY)
    op.execute(
        f"""INSERT INTO xp_imports (id, file_id, state, {summary}, content_digest, options_digest)
        SELECT id, id, CASE WHEN content_digest IS NULL THEN 'staged' ELSE 'live' END, {summary},
        COALESCE(content_digest, ''), COALESCE(options_digest, '') FROM xp_files"""
    )
    if op.get_bind().dialect.name == "postgresql":
        op.execute("SELECT setval(pg_get_serial_sequence('xp_imports', 'id'), max(id)) FROM xp_imports")
    op.execute(
        """INSERT INTO xp_holdings (import_id, record_id)
        SELECT CAST(substr(tag, 6) AS BIGINT), record_id FROM xp_record_tags WHERE substr(tag, 1, 5) = 'file:'"""
    )
    op.execute("DELETE FROM xp_record_tags WHERE substr(tag, 1, 5) = 'file:'")
    op.execute("UPDATE xp_coverage SET tag = 'import:' || substr(tag, 6) WHERE substr(tag, 1, 5) = 'file:'")
    op.execute("UPDATE xp_files SET automatic = name IN ('REST', 'Keepa', 'Amazon', 'SerpApi', 'TikHub')")
    op.execute(
        """UPDATE xp_products SET revision = revision + 1, outdated = TRUE
        WHERE EXISTS (SELECT 1 FROM xp_imports WHERE state = 'staged')"""
    )


def _move_owners() -> None:
    """Owners were written on every record. A file's are those that all its records have, beyond their content."""
    op.execute(
        f"""INSERT INTO xp_file_tags (file_id, tag)
        SELECT h.import_id, t.tag FROM xp_holdings h
        JOIN xp_record_tags t ON t.record_id = h.record_id JOIN xp_records r ON r.id = h.record_id
        WHERE {_OWNER} AND r.kind <> 'candidates'
        AND NOT (r.kind = 'listings' AND r.body LIKE '%"asin":"' || substr(t.tag, 9) || '"%')
        GROUP BY h.import_id, t.tag
        HAVING count(*) = (SELECT count(*) FROM xp_holdings whole WHERE whole.import_id = h.import_id)"""
    )
    # A comment was given its note's tags too. It now finds them when it is read.
    op.execute(
        f"""DELETE FROM xp_record_tags AS t WHERE {_OWNER} AND EXISTS (
            SELECT 1 FROM xp_holdings h JOIN xp_file_tags f ON f.file_id = h.import_id
            WHERE h.record_id = t.record_id AND f.tag = t.tag
        ) OR EXISTS (
            SELECT 1 FROM xp_records c JOIN xp_records n ON n.note_id = c.reply_to WHERE c.id = t.record_id AND (
                {_OWNER} AND EXISTS (
                    SELECT 1 FROM xp_holdings h JOIN xp_file_tags f ON f.file_id = h.import_id
                    WHERE h.record_id = n.id AND f.tag = t.tag)
                OR t.tag LIKE 'mention:%' AND replace(c.folded_text, substr(t.tag, 9), '') = c.folded_text))"""
    )


def _move_judgements() -> None:
    """What the seller or a model said of a note holds for every sighting of it."""
    connection = op.get_bind()
    ruled = sa.text("SELECT key, body FROM xp_records WHERE body LIKE :mark").bindparams(
        mark='%"labelled_by":"seller"%'
    )
    for key, body in connection.execute(ruled).all():
        row = {"key": key, "label": json.loads(body)["label"]}
        connection.execute(sa.text("INSERT INTO xp_rulings (note_key, label) VALUES (:key, :label)"), row)
    op.execute(
        """CREATE TABLE xp_read AS
        SELECT product_id, key, off_topic FROM xp_relevance JOIN xp_records ON xp_records.id = record_id"""
    )
    op.drop_table("xp_relevance")
    _table(
        "xp_relevance",
        _column("product_id", NAME, "xp_relevance xp_products"),
        _column("note_key", NAME),
        _column("off_topic", sa.Boolean),
        key=("product_id", "note_key"),
    )
    op.execute("INSERT INTO xp_relevance (product_id, note_key, off_topic) SELECT * FROM xp_read")
    op.drop_table("xp_read")
