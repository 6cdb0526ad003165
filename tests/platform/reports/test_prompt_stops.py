"""Whichever way it comes, a stop is stored before a framework or a model is waited for."""

import sys
from datetime import timedelta

import pytest

import live_cases
from live_cases import ASIN, FAN, posts, report_on
from review_cases import cup_with_a_warning
from shops import CUP, MAT, give, note_rows
from xuanpin.evidence.model_readings import ModelReader
from xuanpin.evidence.past import read_history
from xuanpin.reports.edits import remove_file, undo
from xuanpin.reports.hazards import rule_on_hazard
from xuanpin.reports.service import get_report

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
    monkeypatch.setattr("xuanpin.reports.update.negotiated", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        report_on(shop)
    assert seen == ["stop"]
