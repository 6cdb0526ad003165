"""Format 1 left a stop for the seller to lift. One that its detector found must not lapse under the new thresholds."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    connection = op.get_bind()
    open_crises = sa.text(
        """SELECT id, adjustment FROM xp_crises WHERE closed_at IS NULL AND adjustment IS NOT NULL
        AND id IN (SELECT crisis_id FROM xp_crisis_events WHERE body LIKE '%"detected"%')"""
    )
    as_reported = sa.text(
        """INSERT INTO xp_crisis_events (crisis_id, key, heard_at, body)
        SELECT id, 'standing stop', opened_at, :body FROM xp_crises WHERE id = :id"""
    )
    counted = sa.text("UPDATE xp_crises SET event_count = event_count + 1 WHERE id = :id")
    for crisis_id, adjustment in connection.execute(open_crises).all():
        if hazards := json.loads(adjustment)["body"]["hazards"]:
            connection.execute(as_reported, {"id": crisis_id, "body": json.dumps({"hazards": hazards})})
            connection.execute(counted, {"id": crisis_id})
