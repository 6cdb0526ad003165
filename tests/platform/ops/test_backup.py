import json
import os
import shutil
import sqlite3
from contextlib import closing
from importlib import import_module
from pathlib import Path
from zipfile import ZipFile

import pytest
from alembic.config import Config
from sqlalchemy import text

from alert_cases import queue, titles
from job_cases import finished, idle, jobs, miss_ticks
from receivers import WeCom
from servers import until
from shops import CUP, MAT, cli, give, note_rows
from xuanpin.crises.service import report_crisis
from xuanpin.infra import schema, sessions, workers
from xuanpin.infra.columns import metadata
from xuanpin.infra.context import AppContext
from xuanpin.infra.settings import load_settings
from xuanpin.ops import dump as snapshot
from xuanpin.ops.backup import back_up
from xuanpin.ops.restore import restore
from xuanpin.products.service import product_ids
from xuanpin.products.terms import copy_terms
from xuanpin.reports.service import get_report
from xuanpin.reports.update import current_report
from xuanpin.runs.schedules import add_schedule
from xuanpin.runs.service import list_runs, start_run
from xuanpin.worker.process import working
from xuanpin_contracts.errors import BadInput

SAVED = Path("shop.zip")


def contents(shop):
    with shop.database.read() as connection:
        tables = snapshot.data_tables(connection)
        return {
            table.name: sorted(snapshot.read_rows(connection, table), key=repr)
            for table in tables
            if table.name != "xp_standby"
        }


def rewrite(change):
    """The saved backup, with its members changed."""
    with ZipFile(SAVED) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(members, manifest)
    with ZipFile(SAVED, "w") as archive:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)


@pytest.fixture
def saved(shop):
    """A backup of a shop that has since gained a product."""
    give(shop, "cup.csv", [CUP])
    copy_terms(shop.settings.home, "shopee-th")
    back_up(shop, SAVED)
    give(shop, "mat.csv", [MAT])


@pytest.mark.parametrize("target", ["sqlite", "postgresql"])
def test_a_restored_shop_has_the_same_reports_and_carries_on(each_database, shop, target, request, tmp_path):
    give(shop, "products.csv", [CUP, MAT])
    give(shop, "notes.csv", note_rows("随行杯", 40, "positive", says="好\u2028用"))
    copy_terms(shop.settings.home, "shopee-th")
    copy_terms(shop.settings.home, "goods")
    report_crisis(shop, "CUP-1", negative_notes=80)
    reports = [get_report(shop, "CUP-1", current_report(shop, "CUP-1").version), current_report(shop, "MAT-1")]
    back_up(shop, SAVED)

    url = request.getfixturevalue("postgres").new_database() if target == "postgresql" else None
    settings = load_settings(tmp_path / "new", database_url=url)
    restore(settings, SAVED)

    with closing(AppContext(settings)) as restored:
        assert contents(restored) == contents(shop)
        assert (settings.home / "cards/shopee-th.toml").is_file() and (settings.home / "goods.toml").is_file()
        assert [current_report(restored, name) for name in ("CUP-1", "MAT-1")] == reports
        give(restored, "more.csv", note_rows("桌垫", 5, "negative"))
        report_crisis(restored, "MAT-1", negative_notes=5)
        assert current_report(restored, "MAT-1").version == 2


def test_every_table_is_saved(shop):
    import_module("xuanpin.server")  # Which brings every feature's tables.
    assert {*back_up(shop, SAVED).tables} == {*metadata.tables} - {"xp_workers"}


@pytest.mark.slow
def test_what_is_written_during_a_backup_is_not_half_in_it(each_database, shop, monkeypatch):
    give(shop, "cup.csv", [CUP])
    before, read_rows = contents(shop), snapshot.read_rows

    def read_then_write(connection, table):
        yield from read_rows(connection, table)
        give(shop, f"{table.name}.csv", [CUP | {"sku": table.name}])

    monkeypatch.setattr(snapshot, "read_rows", read_then_write)
    saved = back_up(shop, SAVED).tables
    assert {name: saved[name].rows for name in before} == {name: len(rows) for name, rows in before.items()}


@pytest.mark.slow
def test_schedules_and_unfinished_runs_go_on_after_a_restore(shop, tmp_path):
    give(shop, "cup.csv", [CUP])
    add_schedule(shop, "yearly", "7 9 1 7 *")
    run = start_run(shop)
    back_up(shop, SAVED)
    restore(settings := load_settings(tmp_path / "new"), SAVED, live=True)
    with closing(AppContext(settings)) as restored, working(restored):
        assert finished(restored, run).done == 1
        assert until(lambda: jobs(restored, "tick:yearly"))


def test_a_shop_with_data_is_replaced_only_when_told(each_database, shop, saved):
    refused = cli("restore", SAVED)
    assert (refused.exit_code, "--replace" in refused.stderr, product_ids(shop)) == (2, True, ["CUP-1", "MAT-1"])
    assert (cli("restore", SAVED, "--replace").exit_code, product_ids(shop)) == (0, ["CUP-1"])


def test_a_running_shop_is_not_replaced(shop, saved):
    workers.beat(shop, "a worker")
    with pytest.raises(BadInput, match="stop xuanpin serve"):
        restore(shop.settings, SAVED, replace=True)


def test_a_restore_that_fails_late_changes_nothing(each_database, shop, saved):
    def repeat_a_row(members, manifest):
        members["tables/xp_record_tags.jsonl"] *= 2
        manifest["tables"]["xp_record_tags"]["rows"] *= 2

    rewrite(repeat_a_row)
    (card := shop.settings.home / "cards/shopee-th.toml").write_text("# edited since")
    before = contents(shop)
    with pytest.raises(BadInput, match="damaged"):
        restore(shop.settings, SAVED, replace=True)
    assert (contents(shop), card.read_text()) == (before, "# edited since")


def test_a_damaged_backup_is_refused_before_the_shop_is_touched(saved, tmp_path):
    whole = SAVED.read_bytes()
    with ZipFile(SAVED) as archive:
        inside = archive.getinfo("tables/xp_products.jsonl").header_offset + 90
    for content in (b"", b"sku,cost", whole[:-100], whole[:inside] + b"??" + whole[inside + 2 :]):
        SAVED.write_bytes(content)
        with pytest.raises(BadInput, match="damaged"):
            restore(load_settings(tmp_path / "new"), SAVED)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("name", ["../outside.toml", "cards/../../outside.toml", "cards/..\\a.toml", "api-key"])
def test_a_backup_cannot_name_any_other_file(saved, tmp_path, name):
    rewrite(lambda members, manifest: (members.update({f"home/{name}": b""}), manifest["files"].append(name)))
    with pytest.raises(BadInput, match="damaged"):
        restore(load_settings(tmp_path / "new"), SAVED)
    assert not (tmp_path / "outside.toml").exists()


@pytest.mark.parametrize("newer", [{"format": 2}, {"revision": "9999"}])
def test_a_backup_from_a_newer_release_asks_for_an_upgrade(shop, saved, newer):
    rewrite(lambda _, manifest: manifest.update(newer, unheard_of=True))
    with pytest.raises(BadInput, match="upgrade xuanpin"):
        restore(shop.settings, SAVED, replace=True)


def test_an_older_backup_is_restored_as_it_was_and_then_migrated(shop, saved, tmp_path, monkeypatch):
    later = shutil.copytree(Path(schema.__file__).with_name("migrations"), tmp_path / "migrations")
    (later / "versions/9000_later.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9000', '{schema.REVISION}'\n"
        "def upgrade(): op.execute('ALTER TABLE xp_products RENAME COLUMN id TO code')\n"
    )
    set_option = Config.set_main_option
    monkeypatch.setattr(Config, "set_main_option", lambda config, name, _: set_option(config, name, str(later)))
    restore(shop.settings, SAVED, replace=True)
    with shop.database.read() as connection:
        assert connection.scalars(text("SELECT code FROM xp_products")).all() == ["CUP-1"]


def test_a_damaged_database_is_kept_aside(shop, saved):
    shop.close()
    (shop.settings.home / "xuanpin.db").write_bytes(b"not a database" * 500)
    with pytest.raises(BadInput, match="--replace"):
        restore(shop.settings, SAVED)
    assert restore(shop.settings, SAVED, replace=True).damaged_aside.read_bytes() == b"not a database" * 500
    assert product_ids(shop) == ["CUP-1"]


def test_a_backup_holds_no_key_says_which_it_left_out_and_overwrites_nothing(shop, tmp_path):
    give(shop, "cup.csv", [CUP])
    (shop.settings.home / "xuanpin.toml").write_text(
        'lang = "en"\n# keepa_api_key = "hush-1"\nKEEPA_API_KEY = "hush-2"\napprise_urls = ["json://hush-3"]\n'
        'model_base_url = "http://me:hush-4@127.0.0.1/v1"\n[hazard_words]\nleak = ["漏"]\n',
        encoding="utf-8",
    )
    told = cli("backup", SAVED).stdout
    assert "apprise_urls, keepa_api_key, model_base_url" in told and "hush" not in told
    with ZipFile(SAVED) as archive:
        assert not [name for name in archive.namelist() if b"hush" in archive.read(name)]
    assert os.name == "nt" or SAVED.stat().st_mode & 0o077 == 0
    assert cli("backup", SAVED).exit_code == 2
    assert restore(shop.settings, SAVED, replace=True).settings_aside is None
    assert load_settings().keepa_api_key.get_secret_value() == "hush-2"
    restore(load_settings(tmp_path / "new"), SAVED)
    assert load_settings(tmp_path / "new").hazard_words == {"leak": ("漏",)}


def test_a_mistyped_home_is_not_backed_up_or_made(tmp_path):
    refused = cli("backup", SAVED)
    assert (refused.exit_code, "XUANPIN_HOME" in refused.stderr, list(tmp_path.iterdir())) == (2, True, [])
    AppContext.open().close()  # As any other command would leave it.
    assert (cli("backup", SAVED).exit_code, SAVED.exists()) == (2, False)


def test_what_a_restore_replaces_is_kept_and_can_be_put_back(each_database, shop, saved):
    (card := shop.settings.home / "cards/shopee-th.toml").write_text(edited := f"# mine\n{card.read_text()}")
    told = cli("restore", SAVED, "--replace").stdout
    (kept,) = shop.settings.home.glob("replaced-*.zip")
    assert str(kept) in told and card.read_text() != edited
    restore(shop.settings, kept, replace=True)
    assert (product_ids(shop), card.read_text()) == (["CUP-1", "MAT-1"], edited)


def test_a_text_that_cannot_be_copied_does_not_stop_a_restore(shop, saved):
    shop.close()
    with closing(sqlite3.connect(shop.settings.home / "xuanpin.db")) as connection, connection:
        connection.execute("UPDATE xp_products SET body = CAST(x'7bfffe' AS TEXT)")
    assert restore(shop.settings, SAVED, replace=True).damaged_aside.is_file()
    assert product_ids(shop) == ["CUP-1"]


@pytest.mark.parametrize("saved_with_it", [False, True])
def test_a_session_that_was_ended_stays_dead_after_a_restore(shop, monkeypatch, saved_with_it):
    cookie = sessions.issue(shop, "session")
    with monkeypatch.context() as first_release:
        if saved_with_it:
            first_release.setattr(snapshot, "NOT_CARRIED_OVER", ())
        back_up(shop, SAVED)
    assert sessions.use_up(shop, "session", cookie)
    restore(shop.settings, SAVED)
    assert not sessions.holds(shop, "session", cookie)


@pytest.mark.slow
def test_a_restored_copy_sends_no_alert_and_runs_no_schedule_until_it_goes_live(shop, tmp_path, monkeypatch):
    with closing(WeCom()) as team:
        monkeypatch.setenv("XUANPIN_WECOM_URL", team.url)
        shop.settings = load_settings()
        give(shop, "cup.csv", [CUP])
        add_schedule(shop, "daily", "7 9 * * *")
        miss_ticks(shop, "daily", 2)
        queue(shop, "first")
        back_up(shop, SAVED)
        monkeypatch.setenv("XUANPIN_HOME", str(tmp_path / "copy"))
        assert "go-live" in cli("restore", SAVED).stdout
        assert "go-live" in cli("alerts", "--send").stderr
        with closing(AppContext.open(heartbeat_seconds=0.1)) as copy, working(copy):
            until(lambda: jobs(copy, "tick:daily", status="SUCCESS") and idle(copy))
            assert (team.requests, list_runs(copy)) == ([], [])
            assert cli("go-live").exit_code == 0
            until(lambda: team.texts and list_runs(copy) and idle(copy))
        assert titles(team)[0] == "first"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
@pytest.mark.parametrize("earlier", [False, True])
def test_only_the_owner_can_read_the_database_and_the_settings(tmp_path, earlier):
    (home := tmp_path / "home").mkdir(mode=0o755)
    for name in ("xuanpin.toml", "xuanpin.db")[: 1 + earlier]:
        (home / name).touch()
        (home / name).chmod(0o644)
    with closing(AppContext.open()):
        modes = {path.name: path.stat().st_mode & 0o777 for path in home.iterdir()}
    assert modes == dict.fromkeys(("xuanpin.toml", "xuanpin.db", "xuanpin.db-wal", "xuanpin.db-shm"), 0o600)


def test_saved_settings_are_used_only_where_they_displace_nothing(shop, tmp_path):
    settings_file = shop.settings.home / "xuanpin.toml"
    settings_file.write_text('markets = "SG"\n')
    back_up(shop, SAVED)
    restore(load_settings(tmp_path / "new"), SAVED)
    assert load_settings(tmp_path / "new").markets == ("SG",)

    settings_file.write_text(f"database_url = 'sqlite:///{tmp_path / 'old.db'}'\n")
    assert restore(shop.settings, SAVED).settings_aside.read_text() == 'markets = "SG"\n'

    def as_the_first_release_saved_it(members, manifest):
        members["home/xuanpin.toml"] = settings_file.read_bytes()
        manifest["secrets"] = ["database_url"]
        del manifest["left_out"]

    rewrite(as_the_first_release_saved_it)
    restore(load_settings(tmp_path / "moved"), SAVED)
    assert load_settings(tmp_path / "moved").database_url is None
