import sqlite3
import time
from contextlib import closing

from sqlalchemy import text

from xuanpin.infra.database import Database
from xuanpin.infra.glance import Glance

COST = text("SELECT cost FROM costs WHERE id = :id")


def test_a_glance_sees_each_commit_and_never_waits_for_a_lock(tmp_path):
    database = Database(f"sqlite:///{tmp_path / 'shop.db'}")
    glance = Glance(database)
    with closing(sqlite3.connect(tmp_path / "shop.db", isolation_level=None)) as writer:
        writer.execute("CREATE TABLE costs AS SELECT 'CUP' AS id, 12 AS cost")
        assert (glance(COST, id="CUP"), glance(COST, id="MAT")) == ((12,), None)
        writer.executescript("BEGIN EXCLUSIVE; UPDATE costs SET cost = 14")
        began = time.monotonic()
        assert glance(COST, id="CUP") is None
        assert time.monotonic() - began < 4  # The driver's own wait is five seconds.
        writer.execute("COMMIT")
    assert glance(COST, id="CUP") == (14,)
    database.engine.dispose()
    assert glance(COST, id="CUP") is None
