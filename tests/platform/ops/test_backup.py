import json
import os
import shutil
from contextlib import closing
from importlib import import_module
from pathlib import Path
from zipfile import ZipFile

import pytest
from alembic.config import Config
from sqlalchemy import text

from job_cases import finished, jobs
from servers import until
from shops import CUP, MAT, cli, give, note_rows
from xuanpin.crises.service import report_crisis
from xuanpin.infra import schema, workers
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
from xuanpin.runs.service import start_run
from xuanpin.worker.process import working
from xuanpin_contracts.errors import BadInput

SAVED = Path("shop.zip")


def contents(shop):
    with shop.database.read() as connection:
        tables = snapshot.data_tables(connection)
        return {table.name: sorted(snapshot.read_rows(connection, table), key=repr) for table in tables}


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
    report_crisis(shop, "CUP-1", negative_notes=80)
    reports = [get_report(shop, "CUP-1", current_report(shop, "CUP-1").version), current_report(shop, "MAT-1")]
    back_up(shop, SAVED)

    url = request.getfixturevalue("postgres").new_database() if target == "postgresql" else None
    settings = load_settings(tmp_path / "new", database_url=url)
    restore(settings, SAVED)

    with closing(AppContext(settings)) as restored:
        assert contents(restored) == contents(shop)
        assert (settings.home / "cards/shopee-th.toml").is_file()
        assert [current_report(restored, name) for name in ("CUP-1", "MAT-1")] == reports
        give(restored, "more.csv", note_rows("桌垫", 5, "negative"))
        report_crisis(restored, "MAT-1", negative_notes=5)
        assert current_report(restored, "MAT-1").version == 2


def test_every_table_is_saved(shop):
    import_module("xuanpin.server")  # Which brings every feature's tables.
    assert {*back_up(shop, SAVED).tables} == {*metadata.tables} - {"xp_workers"}


def test_what_is_written_during_a_backup_is_not_half_in_it(each_database, shop, monkeypatch):
    give(shop, "cup.csv", [CUP])
    before, read_rows = contents(shop), snapshot.read_rows

    def read_then_write(connection, table):
        yield from read_rows(connection, table)
        give(shop, f"{table.name}.csv", [CUP | {"sku": table.name}])

    monkeypatch.setattr(snapshot, "read_rows", read_then_write)
    saved = back_up(shop, SAVED).tables
    assert {name: table.rows for name, table in saved.items()} == {name: len(rows) for name, rows in before.items()}


@pytest.mark.slow
def test_schedules_and_unfinished_runs_go_on_after_a_restore(shop, tmp_path):
    give(shop, "cup.csv", [CUP])
    add_schedule(shop, "yearly", "7 9 1 7 *")
    run = start_run(shop)
    back_up(shop, SAVED)
    restore(settings := load_settings(tmp_path / "new"), SAVED)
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


def test_a_backup_says_whether_it_holds_keys_and_overwrites_nothing(shop):
    settings_file = shop.settings.home / "xuanpin.toml"
    settings_file.write_text('lang = "en"\n')
    assert "It sets no key" in cli("backup", "plain.zip").stdout
    settings_file.write_text('lang = "en"\nKEEPA_API_KEY = "hush"\n')
    told = cli("backup", SAVED).stdout
    assert "holds keys" in told and "keepa_api_key" in told and "hush" not in told
    assert os.name == "nt" or SAVED.stat().st_mode & 0o077 == 0
    assert cli("backup", SAVED).exit_code == 2


def test_saved_settings_are_used_only_where_they_displace_nothing(shop, tmp_path):
    settings_file = shop.settings.home / "xuanpin.toml"
    settings_file.write_text('markets = "SG"\n')
    back_up(shop, SAVED)
    restore(load_settings(tmp_path / "new"), SAVED)
    assert load_settings(tmp_path / "new").markets == ("SG",)

    settings_file.write_text(f"database_url = 'sqlite:///{tmp_path / 'old.db'}'\n")
    assert restore(shop.settings, SAVED).settings_aside.read_text() == 'markets = "SG"\n'
    back_up(shop, Path("elsewhere.zip"))
    restore(load_settings(tmp_path / "moved"), Path("elsewhere.zip"))
    assert load_settings(tmp_path / "moved").database_url is None
