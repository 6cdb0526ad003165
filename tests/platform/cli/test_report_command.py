import json
import os
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from shops import CUP, MAT, cli, cli_json, note_rows, rivals, write_table
from xuanpin.runs import here


@pytest.fixture(autouse=True)
def english(monkeypatch):
    monkeypatch.setenv("XUANPIN_LANG", "en")


@pytest.fixture
def folder(tmp_path):
    write_table(tmp_path / "选品 资料/sheet.csv", [CUP, MAT | {"cost": 200}])
    write_table(tmp_path / "选品 资料/notes.csv", note_rows("随行杯", 35, "positive"))
    write_table(tmp_path / "选品 资料/CUP-1/offers.csv", rivals())
    return tmp_path / "选品 资料"


def verdicts(document):
    return [(report["product_id"], report["verdict"]) for report in document["reports"]]


def test_a_folder_becomes_a_ranking_that_show_repeats(folder):
    ranked = cli_json("report", folder)
    assert verdicts(ranked) == [("CUP-1", "test"), ("MAT-1", "reject")]
    assert cli_json("show")["reports"] == ranked["reports"]
    assert cli_json("show", "MAT-1") == ranked["reports"][1]


def test_lock_files_pictures_and_its_own_reports_in_the_folder_are_no_failure(folder):
    (folder / "~$sheet.xlsx").write_bytes(b"lock")
    (folder / "photo.jpg").write_bytes(b"\xff\xd8")
    (folder / "备注.txt").write_text("周一问供应商", encoding="utf-8")
    first = cli_json("report", folder, "--out", folder / "out")
    assert cli_json("report", folder, "--out", folder / "out") == first


def test_a_broken_file_is_named_and_the_others_go_in(folder):
    (folder / "broken.xlsx").write_bytes(b"PK\x03\x04 cut short")
    result = cli("report", folder, "--json")
    assert result.exit_code == 1
    assert [problem["file"] for problem in json.loads(result.stdout)["problems"]] == ["broken.xlsx"]
    assert len(cli_json("show")["reports"]) == 2


def test_a_bad_row_is_told_with_file_and_row_each_time_and_the_good_rows_go_in(tmp_path):
    sheet = write_table(tmp_path / "sheet.csv", [CUP, MAT | {"cost": "ask Monday"}])
    for _ in range(2):
        result = cli("report", sheet)
        assert result.exit_code == 0
        assert "sheet.csv, row 3" in result.stderr
    assert cli_json("show", "CUP-1")["verdict"] == "check"


@pytest.mark.parametrize(
    "extra",
    [
        ["no-such-folder"],
        ["--as-of", "someday"],
        ["--card", "shopee-xx"],
        ["--currency", "ZZZ"],
        ["--encoding", "klingon"],
    ],
)
def test_bad_input_exits_2_and_changes_nothing(folder, extra):
    result = cli("report", folder, *extra)
    assert result.exit_code == 2
    assert extra[-1] in result.stderr
    assert cli_json("report")["reports"] == []


def test_a_bare_asin_gives_a_report_that_says_what_is_missing():
    (report,) = cli_json("report", "https://www.amazon.com/Cup/dp/B0AAAAAAA1/ref=x?th=1")["reports"]
    assert (report["product_id"], report["verdict"]) == ("B0AAAAAAA1", "unknown")
    assert all(gap["text"] for gap in report["missing"])
    assert len(report["missing"]) >= 3


def test_notes_that_serve_no_product_do_not_say_that_the_shop_is_empty(folder, tmp_path):
    cli_json("report", folder)
    result = cli("report", write_table(tmp_path / "other.csv", note_rows("电风扇", 3, "neutral")))
    assert result.stdout == "No report was made.\n"


def test_one_reports_json_is_dated_in_the_sellers_zone(tmp_path, monkeypatch):
    monkeypatch.setenv("XUANPIN_TIMEZONE", "America/New_York")
    offers = write_table(tmp_path / "in/CUP-1/offers.csv", [{"title": "Cup", "price": "฿399", "sold": 5}])
    seen = datetime(2020, 1, 1, 20, tzinfo=UTC).timestamp()
    os.utime(offers, (seen, seen))
    write_table(tmp_path / "in/sheet.csv", [{"sku": "CUP-1", "cost": 10, "weight_g": 100}])
    cli_json("report", tmp_path / "in")
    assert any("date from 2020-01-01" in warning["text"] for warning in cli_json("show", "CUP-1")["warnings"])


def test_ctrl_c_keeps_what_was_finished(folder, monkeypatch):
    usual = here.update_report

    def update_report(shop, product_id, fetch=True):
        if product_id == "MAT-1":
            raise KeyboardInterrupt
        return usual(shop, product_id)

    monkeypatch.setenv("XUANPIN_THREADS", "1")
    monkeypatch.setattr(here, "update_report", update_report)
    assert cli("report", folder).exit_code == 130
    assert verdicts(cli_json("show")) == [("CUP-1", "test")]


@pytest.mark.slow
def test_a_five_point_fee_rise_names_exactly_the_products_whose_verdict_flips(tmp_path):
    sheet = write_table(tmp_path / "sheet.csv", [CUP | {"sku": f"P{cost}", "cost": cost} for cost in range(20, 46, 2)])
    before = dict(verdicts(cli_json("report", sheet)))
    assert cli("cards", "copy", "shopee-th").exit_code == 0
    (card,) = (tmp_path / "home").rglob("shopee-th.toml")
    card.write_text(card.read_text(encoding="utf-8").replace("0.2247", "0.2747"), encoding="utf-8")
    result = cli("report", "--json")
    after = json.loads(result.stdout)
    flipped = {product for product, verdict in verdicts(after) if before[product] != verdict}
    assert 0 < len(flipped) < len(before)
    assert {product for product in before if f"{product}:" in result.stderr} == flipped
    assert all("change.fees" in [change["code"] for change in report["changes"]] for report in after["reports"])


def run(*args, **environment):
    command = [sys.executable, "-X", "importtime", "-m", "xuanpin", *map(str, args)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, timeout=200, check=True)


@pytest.mark.parametrize("args", [["--help"], ["show"], ["profit", "--card", "shopee-th", "--price", "399"]])
@pytest.mark.slow
def test_quick_commands_import_neither_agent_framework(args):
    imported = run(*args).stderr.decode()
    assert "xuanpin.cli" in imported
    assert "crewai" not in imported
    assert "autogen_core" not in imported


@pytest.mark.slow
def test_a_gbk_console_gets_readable_text_and_json_stays_utf8(tmp_path):
    cli_json("report", write_table(tmp_path / "sheet.csv", [CUP | {"name": "随行杯 ฿ 🍵"}]))
    assert "随行杯" in run("show", "CUP-1", PYTHONIOENCODING="gbk").stdout.decode("gbk")
    assert json.loads(run("show", "CUP-1", "--json", PYTHONIOENCODING="gbk").stdout)["name"] == "随行杯 ฿ 🍵"
