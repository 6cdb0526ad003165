import threading
from datetime import timedelta

import pytest

from crisis_cases import DETECTED, NOW, calculator, case, codes, complaints, outcome
from xuanpin_contracts.crisis import CrisisEvent
from xuanpin_contracts.handoff import (
    MalformedMessage,
    PriceAnswer,
    PriceQuestion,
    autogen_to_crew,
    crew_to_autogen,
    receive,
)

MILD = CrisisEvent(text="包装不好看", negative_notes=5, window_hours=24)
SERIOUS = CrisisEvent(negative_notes=40, negative_ratio=0.3)
GRAVE = CrisisEvent(text="127篇差评说漏液", negative_notes=127, window_hours=2, influencers=3, hazards=["leak"])


def rounds(adjustment):
    return adjustment.transcript[-1].round


def test_a_mild_case_is_settled_at_once():
    result = outcome(case(MILD))
    speakers = [turn.speaker for turn in result.transcript]
    assert speakers == ["RiskReevaluator", "EvidenceAuditor", "ProfitCalculatorProxy"]
    assert (result.agreed, result.severity, result.actions) == (True, "minor", ("monitor",))
    assert (result.negative_ratio, result.ratio_basis) == (15 / 105, "assumed")


def test_a_ratio_that_the_evidence_does_not_support_is_refused_and_bounded():
    result = outcome(case(GRAVE, stock=500))
    assert "refuse_ratio" in codes(result)
    assert (rounds(result), result.agreed, result.ratio_basis) == (2, True, "assumed")
    assert result.negative_ratio == pytest.approx(0.3)
    assert result.actions == ("stop_sale", "pause_promotion", "monitor")


def test_the_sellers_ratio_stands_however_high():
    result = outcome(case(MILD.model_copy(update={"negative_ratio": 0.9})))
    assert (result.negative_ratio, result.ratio_basis, rounds(result)) == (0.9, "seller", 1)


@pytest.mark.parametrize(("notes", "hours", "severity"), [(25, 2, "serious"), (60, 240, "minor")])
def test_a_count_with_a_start_and_no_window_is_spread_over_the_time_since(notes, hours, severity):
    event = CrisisEvent(negative_notes=notes, started_at=NOW - timedelta(hours=hours))
    assert outcome(case(event)).severity == severity


def test_a_sentence_whose_count_was_not_read_says_so():
    (heard, *_) = outcome(case(CrisisEvent(text="一堆差评，还有3位大V", influencers=3))).evidence
    assert [fact["code"] for fact in heard.params["facts"]] == ["crisis.fact_influencers", "crisis.fact_no_count"]


def test_without_notes_of_its_own_the_ratio_is_unknown():
    result = outcome(case(GRAVE, counted=0, negative=0))
    assert (result.negative_ratio, result.ratio_basis, result.severity) == (None, "unknown", "critical")


@pytest.mark.parametrize(
    ("reason", "fault", "new"),
    [
        ("copy", {"wording": "same"}, 5),
        ("repeat", {"author": "one"}, 5),
        ("old", {"published_at": NOW - timedelta(days=10)}, 44),
        ("advert", {"advert": True}, 4),
        ("other_model", {"text": "X100 的盖子关不紧"}, 44),
    ],
)
def test_struck_evidence_lowers_the_grade(reason, fault, new):
    assert outcome(case(DETECTED, notes=complaints(4) + complaints(40, "s"))).severity == "serious"
    result = outcome(case(DETECTED, notes=complaints(4) + complaints(40, "s", **fault), new=new))
    assert (result.severity, rounds(result), result.agreed) == ("minor", 2, True)
    assert result.negative_notes == (5 if reason in ("copy", "repeat") else 4)
    assert [said.params["reason"] for said in result.evidence if said.code == "crisis.struck"] == [reason]


def test_notes_on_another_model_leave_the_ratio_too():
    result = outcome(case(DETECTED, notes=complaints(4) + complaints(40, "s", text="x-100 太难用")))
    assert result.negative_ratio == 14 / 104


@pytest.mark.parametrize("text", ["还不如 X100", "X100 和 X200 都难用", "配 iPhone 15 不好用"])
def test_a_comparison_is_still_about_this_model(text):
    assert outcome(case(DETECTED, notes=complaints(40, text=text))).negative_notes == 40


def test_an_affordable_discount_is_accepted():
    result = outcome(case(SERIOUS, stock=500))
    assert (result.discount, rounds(result)) == (0.2, 1)


def test_a_discount_below_break_even_is_cut_to_what_the_calculator_allows():
    calculate = calculator(cost=28)
    result = outcome(case(SERIOUS, stock=500), calculate)

    def earns(discount):
        question = autogen_to_crew(PriceQuestion(negative_ratio=0.3, discount=discount))
        return receive(calculate(question), PriceAnswer).profit.net_profit.amount

    assert "refuse_discount" in codes(result)
    assert earns(result.discount) >= 0 > earns(result.discount + 0.02)


@pytest.mark.parametrize(("cost", "refusal"), [(60, "refuse_any_discount"), (None, "refuse_blind_discount")])
def test_a_refused_discount_leads_to_holding_the_price(cost, refusal):
    result = outcome(case(SERIOUS, stock=500), calculator(cost))
    assert {refusal, "concede_discount"} <= set(codes(result))
    assert (result.actions, result.discount, result.agreed) == (("pause_promotion", "monitor"), None, True)


def test_a_product_without_a_price_is_still_stopped():
    result = outcome(case(GRAVE), lambda _: crew_to_autogen(PriceAnswer(profit=None)))
    assert result.agreed and "stop_sale" in result.actions and "unpriced" in codes(result)


def test_at_the_round_limit_the_most_cautious_proposal_stands():
    disputed = case(DETECTED, notes=complaints(40) + complaints(70, "s", author="one"), new=41, stock=500)
    disputed = disputed.model_copy(update={"crisis": case(DETECTED, CrisisEvent(negative_notes=99)).crisis})
    settled = outcome(disputed, calculator(cost=28))
    assert (settled.agreed, settled.severity) == (True, "serious")
    cut_short = outcome(disputed, calculator(cost=28), negotiation_rounds=1)
    assert (cut_short.agreed, cut_short.severity, cut_short.discount) == (False, "critical", None)
    assert codes(cut_short)[-1] == "out_of_rounds"


def test_the_bound_on_an_assumed_ratio_holds_without_agreement():
    result = outcome(case(GRAVE), negotiation_rounds=1)
    assert not result.agreed and result.negative_ratio == pytest.approx(0.3)


def test_a_hung_calculator_cannot_hold_up_a_stop():
    release = threading.Event()
    result = outcome(case(GRAVE), lambda _: release.wait(), negotiation_seconds=0.2)
    release.set()
    assert not result.agreed and "stop_sale" in result.actions and codes(result)[-1] == "out_of_time"


def test_a_malformed_price_is_a_typed_error():
    with pytest.raises(MalformedMessage):
        outcome(case(MILD), lambda _: '{"profit": 0}')


@pytest.mark.parametrize(
    ("notes", "stops"),
    [
        (complaints(3, hazards=["fire"]), True),
        (complaints(2, hazards=["fire"]), False),
        (complaints(2, hazards=["fire"]) + complaints(1, "b", hazards=["leak"]), False),
        (complaints(5, hazards=["fire"], author="one"), False),
        (complaints(5, hazards=["fire"], wording="same"), False),
        (complaints(3) + [n.model_copy(update={"id": f"again-{n.id}"}) for n in complaints(3, hazards=["fire"])], True),
    ],
)
def test_three_distinct_authors_must_name_the_same_hazard(notes, stops):
    result = outcome(case(DETECTED, notes=notes))
    assert ("stop_sale" in result.actions) == stops
    assert ("crisis.hazard_warning" in [said.code for said in result.evidence]) != stops


def test_reported_and_detected_counts_of_the_same_notes_are_not_added():
    result = outcome(case(DETECTED, CrisisEvent(negative_notes=40), notes=complaints(40)))
    assert (result.negative_notes, result.negative_ratio, result.ratio_basis) == (40, 50 / 140, "notes")


def test_a_popular_products_usual_complaints_do_not_raise_a_mild_report():
    assert outcome(case(MILD, notes=complaints(40))).severity == "minor"


def test_a_burst_long_after_the_start_is_graded_by_its_own_speed():
    early = complaints(1, "e", published_at=NOW - timedelta(days=6))
    assert outcome(case(DETECTED, notes=early + complaints(40))).severity == "serious"


def test_influencers_are_unknown_without_follower_counts():
    assert outcome(case(DETECTED, notes=complaints(40))).influencers is None
    result = outcome(case(DETECTED, notes=complaints(37, followers=50) + complaints(3, "v", followers=10_000)))
    assert (result.influencers, result.severity) == (3, "critical")


def test_a_later_mild_event_neither_lowers_the_grade_nor_lifts_a_stop():
    earlier = outcome(case(DETECTED, notes=complaints(3, hazards=["fire"])))
    aged = complaints(3, hazards=["fire"], published_at=NOW - timedelta(days=10))
    result = outcome(case(DETECTED, MILD, notes=aged, earlier=earlier))
    assert (result.severity, result.hazards, result.actions[0]) == ("critical", ("fire",), "stop_sale")


def test_the_sellers_ratio_gives_way_only_to_a_later_and_worse_burst():
    given = CrisisEvent(negative_ratio=0.15)
    assert outcome(case(DETECTED, given, notes=complaints(40))).negative_ratio == 0.15
    assert outcome(case(given, DETECTED, notes=complaints(40))).negative_ratio == 50 / 140
