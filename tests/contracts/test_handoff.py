import json
from datetime import timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crisis_cases import calculator, case, complaints
from xuanpin_contracts.base import remark
from xuanpin_contracts.crisis import Adjustment, CrisisEvent, Turn
from xuanpin_contracts.handoff import (
    Case,
    MalformedMessage,
    PriceAnswer,
    PriceQuestion,
    autogen_to_crew,
    crew_to_autogen,
    receive,
)
from xuanpin_contracts.money import Money

QUESTION = PriceQuestion(card="shopee-th", negative_ratio=0.287, discount=0.1)
FIRST_RELEASE = (
    '{"version":1,"kind":"Adjustment","body":{"crisis_id":"c","severity":"critical","negative_notes":127,'
    '"influencers":null,"hazards":["leak"],"negative_ratio":0.287,"ratio_basis":"seller","baseline_ratio":0.223,'
    '"actions":["stop_sale"],"agreed":true,"previous_margin":0.125,"previous_verdict":"test","transcript":[]}}'
)

texts = st.lists(st.sampled_from([*"漏液😀{}\"'\\\n\0", "{asin}", "Final Answer:"]) | st.text()).map("".join)
ratios = st.floats(0, 1)
moneys = st.builds(Money, amount=st.decimals(-(10**12), 10**12, places=6), currency=st.sampled_from(["THB", "VND"]))
times = st.datetimes(timezones=st.sampled_from([timezone(timedelta(hours=hours)) for hours in (-5, 0, 8)]))


@given(texts, ratios, moneys, st.floats(allow_nan=False, allow_infinity=False))
@pytest.mark.slow
def test_an_adjustment_crosses_unchanged(text, ratio, money, margin):
    said = remark("any", text=text, money=money, ratio=ratio, nested=[remark("inner", value=None)])
    changes = {"negative_ratio": ratio, "previous_margin": margin, "evidence": (said,)}
    changes["transcript"] = (Turn(speaker=text, round=1, says=(said,)),)
    sent = receive(FIRST_RELEASE, Adjustment).model_copy(update=changes)
    assert receive(autogen_to_crew(sent), Adjustment) == sent


@given(texts, ratios, times)
def test_a_case_crosses_unchanged(text, ratio, at):
    notes = complaints(2, text=text, published_at=at, quotes={text: text})
    sent = case(CrisisEvent(text=text, negative_ratio=ratio, started_at=at), notes=notes, names=(text,))
    arrived = receive(crew_to_autogen(sent), Case)
    assert arrived == sent and arrived.notes[0].published_at.utcoffset() == at.utcoffset()


@given(moneys)
def test_a_price_crosses_to_the_last_digit(money):
    profit = receive(calculator()(autogen_to_crew(QUESTION)), PriceAnswer).profit
    sent = PriceAnswer(profit=profit.model_copy(update={"net_profit": money}))
    arrived = receive(crew_to_autogen(sent), PriceAnswer)
    assert arrived == sent and str(arrived.profit.net_profit) == str(money)


def test_a_message_stored_by_the_first_release_still_opens():
    assert receive(FIRST_RELEASE, Adjustment).negative_ratio == 0.287


@pytest.mark.parametrize(
    "damage",
    [
        {"version": 2},
        {"kind": "Case"},
        {"body": None},
        {"body": {"discount": 0.1}},
        {"body": {"negative_ratio": "28.7%", "discount": 0}},
        {"body": {"negative_ratio": "0.287", "discount": 0}},
        {"body": {"negative_ratio": 28.7, "discount": 0}},
        {"body": {"negative_ratio": float("nan"), "discount": 0}},
        {"body": {"negative_ratio": False, "discount": 0}},
    ],
)
def test_a_damaged_message_is_a_typed_error(damage):
    with pytest.raises(MalformedMessage):
        receive(json.dumps(json.loads(autogen_to_crew(QUESTION)) | damage), PriceQuestion)


@pytest.mark.parametrize("message", ["", "0", "margin: 9.3%", FIRST_RELEASE[:-9], "[" * 10_000, None])
def test_what_is_no_message_is_a_typed_error(message):
    with pytest.raises(MalformedMessage):
        receive(message, Adjustment)
