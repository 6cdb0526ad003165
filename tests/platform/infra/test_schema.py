from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from xuanpin.infra.columns import metadata
from xuanpin.infra.context import AppContext
from xuanpin.infra.schema import REVISION, VERSION_TABLE, stored_revision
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
