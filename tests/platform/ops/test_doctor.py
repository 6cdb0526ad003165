import json
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from sqlalchemy import text

from fake_model import FakeModel
from shops import CUP, MAT, cli, cli_json, give
from xuanpin.infra.context import AppContext
from xuanpin.reports.edits import edit_product
from xuanpin.reports.update import current_report
from xuanpin.runs.service import start_run
from xuanpin_contracts.deadline import Deadline


def examine(*options):
    result = cli("doctor", "--json", *options)
    document = json.loads(result.stdout)
    assert result.exit_code == (0 if document["ok"] else 1)
    return document["checks"]


def having(status, checks):
    return [(check["check"], check["subject"]) for check in checks if check["status"] == status]


def test_a_new_shop_is_in_order(each_database):
    checks = examine()
    assert not having("failed", checks)
    passed = {check for check, _ in having("ok", checks)}
    assert passed == {"settings", "home", "classifier", "framework", "database", "terms"}
    assert "数据库" in cli("doctor").stdout


@pytest.mark.parametrize(
    ("file", "check"), [("xuanpin.toml", "settings"), ("xuanpin.db", "database"), ("gates.toml", "terms")]
)
def test_a_broken_file_is_named(tmp_path, file, check):
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / file).write_text("neither settings nor a database" * 50)
    (failure,) = [found for found in examine() if found["status"] == "failed"]
    assert failure["check"] == check and file in failure["message"]


def test_damage_deep_in_the_database_is_found(shop):
    give(shop, "cup.csv", [CUP])
    shop.close()
    with closing(sqlite3.connect(file := shop.settings.home / "xuanpin.db")) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'xp_records'").fetchone()
        (size,) = connection.execute("PRAGMA page_size").fetchone()
    with file.open("r+b") as database:
        database.seek((page - 1) * size)
        database.write(bytes(size))
    assert having("failed", examine())[0] == ("database", None)


def test_what_needs_attention_is_a_warning(shop, monkeypatch):
    give(shop, "cup.csv", [CUP])
    start_run(shop)
    (shop.settings.home / "exchange-rates.toml").write_text(
        'as_of = 2020-01-01\nsource = "bank"\n[per_cny]\nTHB = 4.7\n'
    )
    monkeypatch.setenv("XUANPIN_MARKET", "SG")
    checks = examine()
    assert {("workers", None), ("terms", "exchange-rates"), ("settings", "XUANPIN_MARKET")} <= {
        *having("warning", checks)
    }
    assert not having("failed", checks)


def test_the_days_calls_are_shown_and_offline_is_named(monkeypatch):
    with FakeModel() as model:
        for name, value in model.environment(lang="en").items():
            monkeypatch.setenv(name, value)
        model.script("hello", "yes")
        with closing(AppContext.open()) as shop:
            shop.model().ask("hello", "{}", Deadline(60))
    said = {check["subject"]: check["message"] for check in examine()}
    assert "1 of today's 500 calls" in said["model"] and "offline" in said["Keepa"]


def test_a_test_message_is_sent_only_when_asked(monkeypatch):
    codes = [93000, 0]

    class Bot(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"errcode": codes.pop(), "errmsg": "said the bot"}).encode())

    with HTTPServer(("127.0.0.1", 0), Bot) as bot:
        threading.Thread(target=bot.serve_forever, daemon=True).start()
        monkeypatch.setenv("XUANPIN_WECOM_URL", f"http://127.0.0.1:{bot.server_port}/send?key=hush")
        assert ("channel", "wecom") in having("ok", examine()) and len(codes) == 2
        assert ("channel", "wecom") in having("ok", examine("--send-test")) and len(codes) == 1
        refused = examine("--send-test")
        bot.shutdown()
    assert having("failed", refused) == [("channel", "wecom")] and "hush" not in str(refused)


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage",
    [
        "xp_reports SET compressed_body = substr(compressed_body, 1, 99) WHERE version = 2 AND",
        "xp_reports SET compressed_body = substr(compressed_body, 1, 99) WHERE",
        "xp_ranking SET body = substr(body, 1, 20) WHERE",
    ],
)
def test_a_damaged_report_is_named_and_made_again_as_doctor_says(each_database, shop, damage):
    give(shop, "sheet.csv", [CUP, MAT])
    for name in ("CUP-1", "MAT-1"):
        current_report(shop, name)
    edit_product(shop, "CUP-1", {"cost": "14"})
    before = cli_json("show", "CUP-1")
    with shop.database.write() as connection:
        connection.execute(text(f"UPDATE {damage} product_id = 'CUP-1'"))
    (failure,) = [found for found in examine() if found["status"] == "failed"]
    assert failure["subject"] == "CUP-1" and "--mend" in failure["message"]
    assert ("reports", "CUP-1") in having("ok", examine("--mend"))
    assert not having("failed", examine())
    assert cli_json("show", "CUP-1")["profit"] == before["profit"]
    assert len(cli_json("show")["reports"]) == 2
