"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "xp_alert_channels",
        sa.Column("name", NAME, nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="xp_alert_channels_pk"),
    )
    op.create_table(
        "xp_alerts",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("message_id", NAME, nullable=False),
        sa.Column("channel", NAME, nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("status", NAME, nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("queued_at", sa.DateTime(), nullable=False),
        sa.Column("retry_at", sa.DateTime(), nullable=True),
        sa.Column("sent_at", sa.DateTime(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="xp_alerts_pk"),
        sa.UniqueConstraint("message_id", "channel", name="xp_alerts_message_id_channel_uq"),
    )
    op.create_index("xp_alerts_status_channel_id_ix", "xp_alerts", ["status", "channel", "id"], unique=False)
    op.create_table(
        "xp_attempts",
        sa.Column("key", NAME, nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="xp_attempts_pk"),
    )
    op.create_table(
        "xp_coverage",
        sa.Column("tag", NAME, nullable=False),
        sa.Column("ends_at", sa.DateTime(), nullable=False),
        sa.Column("starts_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("tag", "ends_at", "starts_at", name="xp_coverage_pk"),
    )
    op.create_table(
        "xp_files",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("key", NAME, nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("kind", NAME, nullable=False),
        sa.Column("format", NAME, nullable=False),
        sa.Column("records", sa.Integer(), nullable=False),
        sa.Column("problems", sa.Text(), nullable=False),
        sa.Column("imported_at", sa.DateTime(), nullable=False),
        sa.Column("content_digest", NAME, nullable=True),
        sa.Column("options_digest", NAME, nullable=True),
        sa.PrimaryKeyConstraint("id", name="xp_files_pk"),
        sa.UniqueConstraint("key", name="xp_files_key_uq"),
    )
    op.create_table(
        "xp_keywords", sa.Column("word", NAME, nullable=False), sa.PrimaryKeyConstraint("word", name="xp_keywords_pk")
    )
    op.create_table(
        "xp_passes",
        sa.Column("id", NAME, nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="xp_passes_pk"),
    )
    op.create_table(
        "xp_products",
        sa.Column("id", NAME, nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("folder_group", NAME, nullable=True),
        sa.Column("watched", sa.Boolean(), nullable=False),
        sa.Column("archived", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("evidence_revision", sa.Integer(), nullable=False),
        sa.Column("suggested_words", sa.Text(), nullable=True),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="xp_products_pk"),
    )
    op.create_table(
        "xp_records",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("key", NAME, nullable=False),
        sa.Column("kind", NAME, nullable=False),
        sa.Column("origin", NAME, nullable=False),
        sa.Column("observed_at", sa.DateTime(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("note_id", NAME, nullable=True),
        sa.Column("reply_to", NAME, nullable=True),
        sa.Column("folded_text", NAME, nullable=True),
        sa.PrimaryKeyConstraint("id", name="xp_records_pk"),
        sa.UniqueConstraint("key", name="xp_records_key_uq"),
    )
    op.create_index("xp_records_note_id_ix", "xp_records", ["note_id"], unique=False)
    op.create_index("xp_records_reply_to_ix", "xp_records", ["reply_to"], unique=False)
    op.create_table(
        "xp_requests",
        sa.Column("key", NAME, nullable=False),
        sa.Column("payload_digest", NAME, nullable=False),
        sa.Column("claimed_at", sa.DateTime(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("key", name="xp_requests_pk"),
    )
    op.create_index("xp_requests_claimed_at_ix", "xp_requests", ["claimed_at"], unique=False)
    op.create_table(
        "xp_runs",
        sa.Column("id", NAME, nullable=False),
        sa.Column("status", NAME, nullable=False),
        sa.Column("done", sa.Integer(), nullable=False),
        sa.Column("failed", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("schedule", NAME, nullable=True),
        sa.Column("file_failures", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="xp_runs_pk"),
    )
    op.create_index("xp_runs_created_at_ix", "xp_runs", ["created_at"], unique=False)
    op.create_index("xp_runs_status_ix", "xp_runs", ["status"], unique=False)
    op.create_table(
        "xp_schedules",
        sa.Column("name", NAME, nullable=False),
        sa.Column("cron", NAME, nullable=False),
        sa.Column("timezone", NAME, nullable=False),
        sa.Column("path", sa.Text(), nullable=True),
        sa.Column("next_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="xp_schedules_pk"),
    )
    op.create_table(
        "xp_source_health",
        sa.Column("source", NAME, nullable=False),
        sa.Column("last_success_at", sa.DateTime(), nullable=True),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("source", name="xp_source_health_pk"),
    )
    op.create_table(
        "xp_spending",
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("source", NAME, nullable=False),
        sa.Column("calls", sa.Integer(), nullable=False),
        sa.Column("tokens", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("day", "source", name="xp_spending_pk"),
    )
    op.create_table(
        "xp_workers",
        sa.Column("id", NAME, nullable=False),
        sa.Column("alive_until", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="xp_workers_pk"),
    )
    op.create_table(
        "xp_crises",
        sa.Column("id", NAME, nullable=False),
        sa.Column("product_id", NAME, nullable=False),
        sa.Column("status", NAME, nullable=False),
        sa.Column("opened_at", sa.DateTime(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("closed_at", sa.DateTime(), nullable=True),
        sa.Column("baseline_ratio", sa.Double(), nullable=True),
        sa.Column("adjustment", sa.Text(), nullable=True),
        sa.Column("event_count", sa.Integer(), nullable=False),
        sa.Column("negotiated_count", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["product_id"], ["xp_products.id"], name="xp_crises_product_id_fk"),
        sa.PrimaryKeyConstraint("id", name="xp_crises_pk"),
    )
    op.create_index(
        "xp_crises_one_open_uq",
        "xp_crises",
        ["product_id"],
        unique=True,
        sqlite_where=sa.text("closed_at IS NULL"),
        postgresql_where=sa.text("closed_at IS NULL"),
    )
    op.create_index("xp_crises_opened_at_ix", "xp_crises", ["opened_at"], unique=False)
    op.create_index("xp_crises_product_id_opened_at_ix", "xp_crises", ["product_id", "opened_at"], unique=False)
    op.create_index("xp_crises_status_ix", "xp_crises", ["status"], unique=False)
    op.create_table(
        "xp_product_tags",
        sa.Column("product_id", NAME, nullable=False),
        sa.Column("tag", NAME, nullable=False),
        sa.Column("scope", NAME, nullable=False),
        sa.ForeignKeyConstraint(["product_id"], ["xp_products.id"], name="xp_product_tags_product_id_fk"),
        sa.PrimaryKeyConstraint("product_id", "tag", name="xp_product_tags_pk"),
    )
    op.create_index("xp_product_tags_tag_ix", "xp_product_tags", ["tag"], unique=False)
    op.create_table(
        "xp_ranking",
        sa.Column("product_id", NAME, nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("rank_key", NAME, nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("brand", NAME, nullable=False),
        sa.Column("in_crisis", sa.Boolean(), nullable=False),
        sa.Column("content_digest", NAME, nullable=False),
        sa.Column("inputs_digest", NAME, nullable=False),
        sa.Column("evidence_revision", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["product_id"], ["xp_products.id"], name="xp_ranking_product_id_fk"),
        sa.PrimaryKeyConstraint("product_id", name="xp_ranking_pk"),
    )
    op.create_index("xp_ranking_in_crisis_ix", "xp_ranking", ["in_crisis"], unique=False)
    op.create_index("xp_ranking_rank_key_ix", "xp_ranking", ["rank_key"], unique=False)
    op.create_table(
        "xp_record_tags",
        sa.Column("tag", NAME, nullable=False),
        sa.Column("kind", NAME, nullable=False),
        sa.Column("record_id", SERIAL, nullable=False),
        sa.ForeignKeyConstraint(
            ["record_id"], ["xp_records.id"], name="xp_record_tags_record_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("tag", "kind", "record_id", name="xp_record_tags_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("xp_record_tags_record_id_ix", "xp_record_tags", ["record_id"], unique=False)
    op.create_table(
        "xp_relevance",
        sa.Column("product_id", NAME, nullable=False),
        sa.Column("record_id", SERIAL, nullable=False),
        sa.Column("off_topic", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["product_id"], ["xp_products.id"], name="xp_relevance_product_id_fk"),
        sa.ForeignKeyConstraint(["record_id"], ["xp_records.id"], name="xp_relevance_record_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("product_id", "record_id", name="xp_relevance_pk"),
    )
    op.create_table(
        "xp_reports",
        sa.Column("product_id", NAME, nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("compressed_body", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["product_id"], ["xp_products.id"], name="xp_reports_product_id_fk"),
        sa.PrimaryKeyConstraint("product_id", "version", name="xp_reports_pk"),
    )
    op.create_table(
        "xp_run_products",
        sa.Column("run_id", NAME, nullable=False),
        sa.Column("batch", sa.Integer(), nullable=False),
        sa.Column("product_id", NAME, nullable=False),
        sa.Column("version_before", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=True),
        sa.Column("failure", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["xp_runs.id"], name="xp_run_products_run_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "batch", "product_id", name="xp_run_products_pk"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "xp_crisis_events",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("crisis_id", NAME, nullable=False),
        sa.Column("key", NAME, nullable=False),
        sa.Column("heard_at", sa.DateTime(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["crisis_id"], ["xp_crises.id"], name="xp_crisis_events_crisis_id_fk"),
        sa.PrimaryKeyConstraint("id", name="xp_crisis_events_pk"),
        sa.UniqueConstraint("crisis_id", "key", name="xp_crisis_events_crisis_id_key_uq"),
    )
