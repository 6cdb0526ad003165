"""Whichever way it comes, a stop is stored before a framework or a model is waited for."""

import sys
from datetime import timedelta
from pathlib import Path

import httpx
import pytest

import live_cases
from live_cases import ASIN, FAN, posts, report_on
from review_cases import cup_with_a_warning
from servers import Server, until
from shops import CUP, MAT, cli, give, note_rows
from xuanpin.evidence.model_readings import ModelReader
from xuanpin.evidence.past import read_history
from xuanpin.locales.words import Words
from xuanpin.reports.edits import remove_file, undo
from xuanpin.reports.hazards import rule_on_hazard
from xuanpin.reports.service import get_report, ranking

model, online, open_shop, sources = live_cases.model, live_cases.online, live_cases.open_shop, live_cases.sources

FIRE = "用着用着起火了"
RECENT = {"ago": timedelta(hours=20), "over": timedelta(hours=19)}


def without_frameworks(monkeypatch):
    for module in ("xuanpin_pipelines.crew", "xuanpin_risk.negotiation.team"):
        monkeypatch.setitem(sys.modules, module, None)
    return pytest.raises(ImportError)


def test_a_confirmed_hazard_does_not_wait_for_an_outdated_report(shop, monkeypatch):
    cup_with_a_warning(shop)
    with without_frameworks(monkeypatch):
        rule_on_hazard(shop, "CUP-1", "fire", "confirm")
    assert get_report(shop, "CUP-1").verdict == "stop"


@pytest.mark.parametrize("mistyped", ["cards/shopee-th.toml", "gates.toml", "goods.toml", "exchange-rates.toml"])
def test_a_mistyped_file_of_terms_holds_up_no_stop(shop, mistyped):
    give(shop, "sheet.csv", [CUP])
    (shop.settings.home / "cards").mkdir()
    (shop.settings.home / mistyped).write_text("as_of = ")
    told = cli("crisis", "CUP-1", "--hazard", "fire")
    stop = get_report(shop, "CUP-1")
    assert (told.exit_code, stop.verdict, stop.outdated) == (2, "stop", True)
    assert Path(mistyped).name in told.stderr and Path(mistyped).name in Words("en")(stop.warnings[0])


@pytest.mark.slow
def test_a_server_starts_with_a_mistyped_card_and_publishes_a_stop_that_is_confirmed_on_its_page(shop):
    cup_with_a_warning(shop)
    (shop.settings.home / "cards").mkdir()
    (shop.settings.home / "cards" / "shopee-th.toml").write_text("currency = ")
    with Server() as server, httpx.Client(base_url=server.url, headers={"Origin": server.url}, trust_env=False) as page:
        page.post("/sign-in", data={"key": server.key})
        typed = {"kinds": "hazard", "hazards": "fire"}
        assert 'value="confirm"' in page.post("/report-crisis/CUP-1", data=typed | {"step": "check"}).text
        assert page.post("/report-crisis/CUP-1", data=typed | {"step": "confirm"}).is_redirect
        until(lambda: [row.verdict for row in ranking(shop)] == ["stop"])
        assert "shopee-th.toml" in server.log


def test_of_several_stops_none_waits_for_anothers_negotiation(shop, monkeypatch):
    give(shop, "sheet.csv", [CUP, MAT])
    fires = note_rows("随行杯和桌垫", 4, "negative", says=FIRE, **RECENT)
    remove_file(shop, give(shop, "fires.csv", fires).files[0].id)
    with without_frameworks(monkeypatch):
        undo(shop, read_history(shop)[0].id)
    assert [get_report(shop, product_id).verdict for product_id in ("CUP-1", "MAT-1")] == ["stop", "stop"]


def test_a_stop_from_fetched_notes_does_not_wait_for_the_model_to_read_them(online, sources, model, monkeypatch):
    shop, seen = online(**model.settings()), []
    give(shop, "sheet.csv", [FAN | {"keyword_vn": "quạt", "keyword_my": "kipas"}])
    sources.notes[FAN["keyword"]] = posts(FAN["keyword"], 4, FIRE, **RECENT)
    monkeypatch.setattr(ModelReader, "read_doubtful", lambda *_: seen.append(get_report(shop, ASIN).verdict))
    monkeypatch.setattr("xuanpin.reports.update.negotiated", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        report_on(shop)
    assert seen == ["stop"]
