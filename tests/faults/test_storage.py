"""A database that cannot be used gives a clear message, and what it held is still there afterwards."""

import os
import signal
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from faults.commands import ending, start
from job_cases import stock, stored_versions
from servers import Server, until
from shops import CUP, MAT, cli, cli_json, note_rows, write_table
from xuanpin.infra.database import Database

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and signals")]

WRITERS = [("import", "more.csv"), ("report", "more.csv")]
SERVE = ("serve", "--port", 0)


@pytest.fixture
def database(monkeypatch):
    """The file of a closed shop with two reports."""
    monkeypatch.setenv("XUANPIN_LANG", "en")
    cli_json("report", write_table("products.csv", [CUP, MAT]))
    write_table("more.csv", note_rows("随行杯", 400, "positive"))
    return Path(os.environ["XUANPIN_HOME"], "xuanpin.db")


def run_sql(database, statement):
    with closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(statement).fetchall()


def assert_refused(command, cause):
    """A server that failed to refuse would never return, so it gets a process."""
    if command == SERVE:
        status, told = ending(start(*command))
    else:
        result = cli(*command)
        status, told = result.exit_code, result.stderr
    assert status == 1
    assert cause in told


def assert_nothing_lost(database, before):
    assert run_sql(database, "PRAGMA integrity_check") == [("ok",)]
    assert cli_json("show") == before
    cli_json("report", "more.csv")
    assert run_sql(database, "SELECT count(*) FROM xp_records WHERE kind = 'notes'") == [(400,)]


def test_a_full_disk_loses_nothing(database):
    before = cli_json("show")
    for command in (*WRITERS, SERVE):
        status, told = ending(start(*command, limits={"RLIMIT_FSIZE": 40_000}))
        assert status == 1
        assert "full" in told
    assert_nothing_lost(database, before)


def test_a_read_only_home_loses_nothing(database):
    before = cli_json("show")
    database.chmod(0o444)
    database.parent.chmod(0o555)
    for command in (*WRITERS, ("show",), SERVE):
        status, told = ending(start(*command))
        assert status == 1
        assert "permissions" in told
    database.parent.chmod(0o700)
    database.chmod(0o600)
    assert_nothing_lost(database, before)


def test_a_locked_database_can_be_read_and_not_written(database, monkeypatch):
    monkeypatch.setattr(Database.__init__, "__defaults__", (0.1,))
    before = cli_json("show")
    with closing(sqlite3.connect(database)) as other_program:
        other_program.execute("BEGIN EXCLUSIVE")
        for command in WRITERS:
            assert_refused(command, "locked")
        assert cli_json("show") == before
    assert_nothing_lost(database, before)


def spoil_header(database):
    database.write_bytes(b"not a database".ljust(100) + database.read_bytes()[100:])


def spoil_page(database):
    [(page,)] = run_sql(database, "SELECT rootpage FROM sqlite_master WHERE name = 'xp_products'")
    [(size,)] = run_sql(database, "PRAGMA page_size")
    with database.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)


def date_from_the_future(database):
    run_sql(database, "UPDATE xp_version SET version_num = '9999'")


@pytest.mark.parametrize(("spoil", "cause"), [(spoil_header, "damaged"), (date_from_the_future, "newer release")])
def test_a_database_that_cannot_be_understood_is_left_as_it_is(database, spoil, cause):
    spoil(database)
    before = database.read_bytes()
    for command in (*WRITERS, ("show",), SERVE):
        assert_refused(command, cause)
    assert database.read_bytes() == before


def test_a_damaged_page_is_named_and_a_backup_mends_it(database):
    before = cli_json("show")
    assert cli("backup", "shop.zip").exit_code == 0
    spoil_page(database)
    for command in (("import", "products.csv"), ("report",), ("show",)):
        assert_refused(command, "damaged")
    assert cli("restore", "shop.zip", "--replace").exit_code == 0
    assert_nothing_lost(database, before)


@pytest.mark.parametrize(
    ("change", "command"),
    [
        ("xp_products SET body = substr(body, 1, 20) WHERE id", "report"),
        ("xp_products SET body = CAST(x'7bfffe' AS TEXT) WHERE id", "report"),
    ],
)
def test_a_damaged_record_is_named_and_spares_the_other_products(database, change, command):
    run_sql(database, f"UPDATE {change} = 'CUP-1'")
    assert_refused((command, "CUP-1"), "damaged")
    assert cli_json("show", "MAT-1")["version"] == 1


def test_a_server_names_damage_and_goes_on(database):
    run_sql(database, "UPDATE xp_reports SET compressed_body = x'789c00' WHERE product_id = 'CUP-1'")
    assert cli_json("show", "CUP-1")["version"] == 1
    run_sql(database, "DELETE FROM xp_latest_reports WHERE product_id = 'CUP-1'")
    assert_refused(("show", "CUP-1"), "damaged")
    with Server() as server:
        damaged, sound = (server.call("GET", f"/v1/products/{name}/reports/latest") for name in ("CUP-1", "MAT-1"))
    assert damaged.is_server_error
    assert "damaged" in damaged.json()["detail"]
    assert sound.is_success


def test_ctrl_c_keeps_what_was_finished_and_starts_no_more(shop):
    ids = stock(shop, 300)
    process = start("report", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    finished = until(lambda: stored_versions(shop))
    process.send_signal(signal.SIGINT)
    status, told = ending(process)
    assert status == 130
    assert "What was finished is kept" in told
    kept = stored_versions(shop)
    assert set(finished) <= set(kept)
    assert len(kept) < len(ids) / 2
    assert len(cli_json("show")["reports"]) == len(kept)
