"""An index to count the shelves from. And an older shop, which noted no rules, learns that they have changed."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.create_index("xp_products_shelves_ix", "xp_products", ["archived", "id", "absent", "watched"])
    other_rules = sa.text(
        """INSERT INTO xp_attempts (key, body) SELECT 'rules in force', :body
        WHERE EXISTS (SELECT 1 FROM xp_ranking) ON CONFLICT DO NOTHING"""
    )
    body = '{"outcome":"done","at":"1970-01-01T00:00:00Z","subject":"","setup":""}'
    op.get_bind().execute(other_rules, {"body": body})
