from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from xuanpin.infra.columns import metadata
from xuanpin.infra.context import AppContext
from xuanpin.infra.schema import REVISION, VERSION_TABLE, stored_revision, upgrade
from xuanpin.ops.dump import drop_tables
from xuanpin_contracts.errors import StoreFailed

pytestmark = pytest.mark.usefixtures("each_database")


def test_the_migrations_give_the_tables_that_the_code_declares(shop):
    import_module("xuanpin.server")  # Which brings every feature's tables.
    with shop.database.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE, "compare_type": False})
        assert compare_metadata(context, metadata) == []
        assert stored_revision(connection) == REVISION


def test_a_database_from_a_newer_release_is_refused_untouched(shop):
    with shop.database.write() as connection:
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    with pytest.raises(StoreFailed, match="newer release"):
        AppContext.open()
    with shop.database.read() as connection:
        assert stored_revision(connection) == "9999"


def test_a_ranking_from_before_the_check_verdict_keeps_its_order_and_is_outdated(shop):
    rows = [{"id": "CUP-1", "key": "0abc"}, {"id": "MAT-1", "key": "4def"}]
    with shop.database.write() as connection:
        drop_tables(connection)
        upgrade(connection, "0002")
        for statement in (
            "INSERT INTO xp_products (id, body, watched, archived, revision) VALUES (:id, :key, false, false, 1)",
            "INSERT INTO xp_ranking (product_id, version, rank_key, body, brand, in_crisis, content_digest,"
            " inputs_digest, revision) VALUES (:id, 1, :key, '', '', false, '', '', 1)",
        ):
            connection.execute(text(statement), rows)
        upgrade(connection, "0003")
        stored = "SELECT rank_key, outdated FROM xp_ranking JOIN xp_products ON id = product_id ORDER BY rank_key"
        assert connection.execute(text(stored)).all() == [("0abc", True), ("5def", True)]
