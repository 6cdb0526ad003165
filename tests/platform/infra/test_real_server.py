"""Both frameworks against a real model server. It proves the wiring and the fallbacks, not the model's quality."""

import os
from datetime import timedelta

import pytest

from live_cases import COMPLAINT, notices, report_on
from shops import CUP, give, note_rows
from xuanpin.crises.service import report_crisis
from xuanpin.ops.sources import source_states
from xuanpin.reports.update import current_report

pytestmark = pytest.mark.slow

ADDRESS, NAME = os.environ.get("TEST_MODEL_BASE_URL"), os.environ.get("TEST_MODEL", "local")


@pytest.mark.skipif(not ADDRESS, reason="set TEST_MODEL_BASE_URL to a model server on 127.0.0.1")
def test_every_seat_is_answered_and_the_report_and_the_stop_stand(open_shop, monkeypatch):
    monkeypatch.setattr("xuanpin_pipelines.llm.second_reading.SURE", 1.01)
    patience = {"model_timeout_seconds": 300, "run_seconds": 1500, "negotiation_seconds": 900}
    shop = open_shop(model=NAME, model_base_url=ADDRESS, model_reply_tokens=200, lang="en", **patience)
    give(shop, "sheet.csv", [CUP])
    give(shop, "trusted.csv", note_rows("随行杯", 40, "positive"))
    doubtful = [row | {"label": ""} for row in note_rows("随行杯", 2, "", says=COMPLAINT)]
    give(shop, "notes.csv", doubtful)

    report = report_on(shop, "CUP-1")
    print("crew:", report.usage, report.verdict, repr(report.narrative), report.warnings, sep="\n  ")
    assert (report.verdict, report.usage.model_calls in (3, 4)) == ("check", True)
    assert bool(report.narrative) != (("live.no_model_summary", None) in notices(report))

    give(shop, "new.csv", note_rows("随行杯", 3, "negative", ago=timedelta(hours=2), over=timedelta(hours=1)))
    report_crisis(shop, "CUP-1", "近两小时出现40篇差评，有人说漏电")
    crisis = current_report(shop, "CUP-1")
    turns = [(turn.speaker, turn.by_model, turn.says[0]) for turn in crisis.reassessment.transcript]
    print("team:", crisis.usage, *turns, sep="\n  ")
    assert (crisis.verdict, crisis.usage.model_calls) == ("stop", 2)

    state = source_states(shop)[-1]
    assert (state.last_error, state.tokens_today) == (None, report.usage.tokens + crisis.usage.tokens)
