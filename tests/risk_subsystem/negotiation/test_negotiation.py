import threading
from datetime import timedelta

import pytest

from crisis_cases import DETECTED, NOW, calculator, case, codes, complaints, outcome
from xuanpin_contracts.crisis import Course, CrisisEvent, CrisisPolicy
from xuanpin_contracts.handoff import (
    MalformedMessage,
    PriceAnswer,
    PriceQuestion,
    autogen_to_crew,
    crew_to_autogen,
    receive,
)
from xuanpin_risk.negotiation.messages import Audit, Proposal
from xuanpin_risk.negotiation.ruling import Pricer

MILD = CrisisEvent(text="包装不好看", negative_notes=5, window_hours=24)
SERIOUS = CrisisEvent(negative_notes=40, negative_ratio=0.3)
GRAVE = CrisisEvent(text="127篇差评说漏液", negative_notes=127, window_hours=2, influencers=3, hazards=["leak"])


def rounds(adjustment):
    return adjustment.transcript[-1].round


def test_the_sellers_ratio_stands_however_high():
    result = outcome(case(MILD.model_copy(update={"negative_ratio": 0.9})))
    assert (result.negative_ratio, result.ratio_basis, rounds(result)) == (0.9, "seller", 1)


@pytest.mark.parametrize(("notes", "hours", "severity"), [(25, 2, "serious"), (60, 240, "minor")])
def test_a_count_with_a_start_and_no_window_is_spread_over_the_time_since(notes, hours, severity):
    event = CrisisEvent(negative_notes=notes, at=NOW, started_at=NOW - timedelta(hours=hours))
    assert outcome(case(event)).severity == severity


def test_a_sentence_whose_count_was_not_read_says_so():
    (heard, *_) = outcome(case(CrisisEvent(text="一堆差评，还有3位大V", influencers=3))).evidence
    assert [fact["code"] for fact in heard.params["facts"]] == ["crisis.fact_influencers", "crisis_fact.complaints"]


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
    assert (result.severity, result.actions, result.agreed) == ("minor", ("monitor",), True)
    assert result.negative_notes == (5 if reason in ("copy", "repeat") else 4)
    assert [said.params["reason"] for said in result.evidence if said.code == "crisis.struck"] == [reason]


def test_notes_on_another_model_leave_the_ratio_too():
    result = outcome(case(DETECTED, notes=complaints(4) + complaints(40, "s", text="x-100 太难用")))
    assert result.negative_ratio == 14 / 104


@pytest.mark.parametrize("text", ["还不如 X100", "X100 和 X200 都难用", "配 iPhone 15 不好用"])
def test_a_comparison_is_still_about_this_model(text):
    assert outcome(case(DETECTED, notes=complaints(40, text=text))).negative_notes == 40


def test_a_product_without_a_price_is_still_stopped():
    result = outcome(case(GRAVE), lambda _: crew_to_autogen(PriceAnswer(profit=None)))
    assert result.agreed and "stop_sale" in result.actions and "unquoted" in codes(result)


def test_a_hung_calculator_cannot_hold_up_a_stop():
    release = threading.Event()
    result = outcome(case(GRAVE), lambda _: release.wait(), negotiation_seconds=0.2)
    release.set()
    assert not result.agreed and "stop_sale" in result.actions and codes(result)[-1] == "cut_short"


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
    result = outcome(case(DETECTED.but(hazards=["fire"]), notes=notes))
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


def test_a_mild_case_is_settled_in_one_round_and_changes_nothing():
    result = outcome(case(MILD, stock=500, monthly_units=200))
    assert {turn.speaker for turn in result.transcript} == {
        "RiskReevaluator",
        "EvidenceAuditor",
        "ProfitCalculatorProxy",
    }
    assert (result.agreed, rounds(result), result.actions, result.runner_up.name) == (
        True,
        1,
        ("monitor",),
        "pause_ads",
    )
    assert (result.negative_ratio, result.ratio_basis) == (15 / 105, "assumed")


def test_notes_that_were_not_seen_raise_the_share_only_so_far():
    result = outcome(case(GRAVE, stock=500))
    assert (result.negative_ratio, result.ratio_basis) == (pytest.approx(0.3), "assumed")
    assert (result.actions, result.runner_up) == (("stop_sale", "pause_promotion", "monitor"), None)


def test_the_sellers_ratio_gives_way_only_to_a_later_and_worse_burst():
    def ratio(hours):
        given = CrisisEvent(negative_ratio=0.15, at=NOW + timedelta(hours=hours))
        return outcome(case(given, DETECTED, notes=complaints(40))).negative_ratio

    assert (ratio(1), ratio(-1)) == (0.15, 50 / 140)


def best_of_all(crisis, calculate):
    """Every course, priced without any negotiation."""
    courses = [Course(name=name) for name in ("carry_on", "pause_ads", "clear", "stop")]
    courses += [Course(name="discount", discount=points / 100) for points in range(5, 51, 5)]
    courses += [Course(name="move", card=card) for card in crisis.cards[1:]]
    pricer = Pricer(crisis, Audit(round=1, strikes=()), calculate, CrisisPolicy())
    return pricer.rule(Proposal(round=1, courses=courses)).ranked[0]


@pytest.mark.parametrize(
    ("stock", "prices", "course"),
    [(300, {}, "pause_ads"), (700, {}, "discount"), (300, {"price_th": 45}, "clear"), (300, {"price_my": 70}, "move")],
)
def test_products_that_differ_in_stock_margin_or_markets_get_different_courses(stock, prices, course):
    cards = ("shopee-th", "shopee-my") if "price_my" in prices else ("shopee-th",)
    crisis, calculate = case(SERIOUS, stock=stock, monthly_units=100, cards=cards), calculator(**prices)
    result = outcome(crisis, calculate)
    assert (result.agreed, result.course.name, result.course) == (True, course, best_of_all(crisis, calculate))
    assert result.runner_up.name != course and result.runner_up.money.amount < result.course.money.amount


@pytest.mark.parametrize("cost", [3, 15, 28])
@pytest.mark.parametrize("stock", [400, 450, 600, 900, 5000])
def test_the_search_ends_at_least_as_well_as_trying_every_depth(stock, cost):
    crisis, calculate = case(SERIOUS, stock=stock, monthly_units=100), calculator(cost)
    result = outcome(crisis, calculate)
    assert result.agreed and result.course.money.amount >= best_of_all(crisis, calculate).money.amount


def test_the_money_is_that_of_the_calculator_and_the_published_elasticity():
    calculate = calculator()
    question = autogen_to_crew(PriceQuestion(card="shopee-th", negative_ratio=0.287, discount=0))
    profit = receive(calculate(question), PriceAnswer).profit
    an_order = profit.margin_before_reserve * 399 / float(profit.exchange_rate)
    course = outcome(case(CrisisEvent(negative_ratio=0.287), monthly_units=1000, usual_ratio=0.223)).course
    assert course.units == pytest.approx(6000 * 0.965, abs=3)
    assert float(course.money.amount) == pytest.approx(course.units * an_order, rel=0.001)


def test_a_refused_discount_is_followed_by_one_that_breaks_even():
    calculate = calculator(cost=28)
    result = outcome(case(SERIOUS, stock=5000, monthly_units=100), calculate)
    question = autogen_to_crew(PriceQuestion(card="shopee-th", negative_ratio=0.3, discount=result.discount))
    assert "limit.break_even" in str(result.transcript) and 0.05 <= result.discount < 0.2
    assert receive(calculate(question), PriceAnswer).profit.net_profit.amount >= 0


def test_returns_can_make_it_better_to_leave():
    def course(returns):
        crisis = case(CrisisEvent(returns=returns, orders=100), monthly_units=100)
        return outcome(crisis, calculator(cost=20)).course.name

    assert (course(12), course(70)) == ("pause_ads", "clear")


def test_the_transcript_names_the_return_rate_that_the_money_rests_on():
    result = outcome(case(CrisisEvent(returns=42, orders=80), monthly_units=100), calculator(cost=20))
    said = [one.params for turn in result.transcript for one in turn.says if one.code == "crisis.basis_returns"]
    assert said == [{"rate": 0.525}]


@pytest.mark.parametrize(("event", "cost"), [(SERIOUS, None), (CrisisEvent(kinds=["unclear"]), 10)])
def test_goods_that_are_unquoted_or_may_be_unsafe_are_only_held(event, cost):
    result = outcome(case(event, stock=5000, monthly_units=100), calculator(cost))
    assert (result.actions, result.agreed) == (("pause_promotion", "monitor"), True)


def test_at_the_round_limit_the_best_course_so_far_stands():
    result = outcome(case(SERIOUS, stock=5000, monthly_units=100), negotiation_rounds=1)
    assert (result.agreed, result.course.name, codes(result)[-1]) == (False, "pause_ads", "cut_short")
