import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from shops import CUP as PRODUCT
from shops import give
from xuanpin.cli.commands import app

CUP = ("profit", "--card", "shopee-th", "--price", "499", "--cost", "22元", "--weight", "0.35kg")


@pytest.fixture(autouse=True)
def in_english(own_home, monkeypatch):
    monkeypatch.setenv("XUANPIN_LANG", "en")


def run(*args):
    return CliRunner().invoke(app, args)


def answer(*args):
    done = run(*args, "--json")
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


def test_figures_are_read_as_sellers_type_them():
    profit = answer(*CUP)
    assert profit["payout"] == {"amount": "309.09", "currency": "THB"}
    assert (profit["max_cost"]["currency"], profit["assumed"]) == ("CNY", [])
    assert "309.09" in run(*CUP).stdout


def test_a_baseline_lowers_the_floor_of_the_reserve():
    profit = answer(*CUP, "--negative-ratio", "18%", "--baseline-ratio", "0.1")
    assert profit["margin_before_reserve"] - profit["net_profit_margin"] == pytest.approx(0.04)


def test_a_parcel_over_the_limit_is_priced_with_a_warning():
    done = run(*CUP, "--weight", "25kg", "--json")
    assert json.loads(done.stdout)["weight_g"] == 25_000
    assert "over the limit of 20 kg" in done.stderr


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("--card", "shopee-xx"), "no rate card is named shopee-xx"),
        (("--price", "0 THB"), "more than 0"),
        (("--price", "0.0001"), "more than 0"),
        (("--price", "cheap"), "cheap"),
        (("--price", "9 XYZ"), "XYZ"),
        (("--weight", "heavy"), "heavy"),
        (("--weight", "1.2"), "add its unit"),
        (("--negative-ratio", "28"), "28"),
        (("--baseline-ratio", "0.1"), "needs a negative ratio"),
    ],
)
def test_bad_input_exits_2_with_its_cause(change, cause):
    done = run(*CUP, *change)
    assert (done.exit_code, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_copied_card_takes_over_and_is_never_overwritten():
    path = Path(run("cards", "copy", "shopee-th").stdout.strip())
    path.write_text(path.read_text(encoding="utf-8").replace("0.2247", "0.1247"), encoding="utf-8")
    assert run("cards", "copy", "Shopee-TH").exit_code == 2
    assert answer(*CUP)["payout"]["amount"] == "358.99"
    assert {item["name"]: item["path"] for item in answer("cards", "list")["items"] if item["path"]} == {
        "shopee-th": str(path)
    }


def test_everything_listed_can_be_copied_and_a_fresh_copy_changes_no_figure():
    before = answer(*CUP)
    for item in answer("cards", "list")["items"]:
        assert item["name"] in run("cards", "list").stdout
        assert run("cards", "copy", item["name"]).exit_code == 0
    assert all(item["path"] for item in answer("cards", "list")["items"])
    assert answer(*CUP) == before


def test_only_bundled_names_can_be_copied():
    assert run("cards", "copy", "../gates").exit_code == 2


def test_profit_loads_no_framework_and_no_database():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "xuanpin", *CUP], capture_output=True, encoding="utf-8", check=True
    )
    assert "xuanpin_pipelines.profit.calculator" in done.stderr
    assert not [name for name in ("crewai", "autogen", "sqlalchemy") if name in done.stderr]


def test_an_own_commission_is_used_until_it_is_cleared():
    before = answer(*CUP)
    assert run("cards", "commission", "Shopee-TH", "12.47%").exit_code == 0
    assert answer(*CUP)["payout"]["amount"] == "358.99"
    assert [run("cards", "commission", *bad).exit_code for bad in (("shopee-xx", "5%"), ("shopee-th", "1"))] == [2, 2]
    run("cards", "commission", "shopee-th", "")
    assert answer(*CUP) == before


def test_a_what_if_shows_each_market_and_keeps_nothing(shop):
    give(shop, "sheet.csv", [PRODUCT])
    assert "TikTok" in run("what-if", "CUP-1", "cost=200").stdout
    assert answer("what-if", "CUP-1", "cost=200")["verdict"] == "reject"
    assert answer("what-if", "CUP-1", "ad_rate=9%")["verdict"] == "check"
