"""Brings a database to this release's schema."""

from sqlalchemy import Connection, column, inspect, select, table

from xuanpin.infra.database import Database, take_turns
from xuanpin_contracts.errors import StoreFailed

REVISION = "0017"
"""The newest migration. Knowing it here spares every command the import of Alembic."""

VERSION_TABLE = "xp_version"


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    revision: str | None = connection.scalar(select(column("version_num")).select_from(table(VERSION_TABLE)))
    return revision


def migrate(database: Database) -> None:
    with database.read() as connection:
        stored = stored_revision(connection)
    if stored == REVISION:
        return
    if stored and stored > REVISION:
        raise StoreFailed("error.newer_database", stored=stored)
    with database.write() as connection:
        take_turns(connection, "schema")
        upgrade(connection)


def upgrade(connection: Connection, revision: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "xuanpin.infra:migrations")
    command.upgrade(config, revision)
