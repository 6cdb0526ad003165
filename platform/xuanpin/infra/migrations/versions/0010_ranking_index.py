"""An index that tells which of the ranking's rows have changed, without reading them."""

from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.drop_index("xp_ranking_rank_key_ix", "xp_ranking")
    op.create_index("xp_ranking_order_ix", "xp_ranking", ["rank_key", "product_id", "version"])
