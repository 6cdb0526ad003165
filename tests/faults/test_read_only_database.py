import time

import psycopg
import pytest

from job_cases import finished, idle, stock, stored_versions
from servers import Worker, until
from xuanpin.runs.service import start_run

OTHERS = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s"


def server_wide(admin, _, state):
    admin.execute(f"ALTER SYSTEM SET default_transaction_read_only = {state}")
    admin.execute("SELECT pg_reload_conf()")


def as_in_a_failover(admin, name, state):
    """Connections that are made meanwhile stay read-only for good."""
    admin.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = {state}")
    if state == "on":
        admin.execute(OTHERS, [name])


@pytest.mark.slow
@pytest.mark.parametrize("each_database", ["postgresql"], indirect=True)
@pytest.mark.parametrize("set_read_only", [server_wide, as_in_a_failover])
def test_a_run_goes_on_by_itself_after_postgresql_was_read_only(each_database, postgres, shop, set_read_only):
    ids, name = stock(shop, 80), shop.database.url.database
    address = f"postgresql://xuanpin@127.0.0.1:{postgres.port}/postgres?options=-cdefault_transaction_read_only%3Doff"
    with Worker(), psycopg.connect(address, autocommit=True) as admin:
        run = start_run(shop)
        until(lambda: stored_versions(shop))
        set_read_only(admin, name, "on")
        try:
            time.sleep(10)
            assert len(stored_versions(shop)) < len(ids)
        finally:
            set_read_only(admin, name, "off")
        ended = finished(shop, run)
        until(lambda: idle(shop))
    assert (ended.done, ended.failed, stored_versions(shop)) == (80, 0, [(one, 1) for one in ids])
