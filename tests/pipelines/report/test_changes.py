import pytest

from report_cases import crisis, cup, listing, money, notes, report, trend
from xuanpin.locales.words import Words
from xuanpin_pipelines.report.changes import what_changed

SERIOUS = crisis("serious", ("pause_promotion",))
CASES = {
    "cost": ({}, {"product": cup(200)}, ["verdict", "cost", "margin"]),
    "a first quote": ({"product": cup(None)}, {}, ["verdict", "cost"]),
    "price": ({}, {"product": cup(price_th=money(459, "THB"))}, ["price", "margin"]),
    "weight": ({}, {"product": cup(weight_g=200)}, ["weight", "margin"]),
    "a setting": ({}, {"ad_rate": 0.1}, ["line", "margin"]),
    "the target": ({}, {"target_margin": 0.6}, ["verdict", "target"]),
    "demand": ({"trends": [trend()]}, {"trends": [trend("falling")]}, ["verdict", "trend", "demand"]),
    "sales": ({"amazon": listing(monthly_sales=900)}, {"amazon": listing(monthly_sales=950)}, ["sales"]),
    "word of mouth": ({"sentiment": notes(0.05)}, {"sentiment": notes(0.15)}, ["word_of_mouth"]),
    "a gate": ({}, {"product": cup(size_cm=(70, 60, 51))}, ["verdict", "blocked", "market"]),
    "a crisis grows": ({"adjustment": SERIOUS}, {"adjustment": crisis()}, ["verdict", "crisis_graded"]),
    "a term's letter case": ({"trends": [trend(term="cup")]}, {"trends": [trend(term="CUP")]}, []),
    "nothing": ({}, {}, []),
}


def codes(before, after):
    changes = what_changed(before, after)
    assert all(Words("zh")(change) != Words("en")(change) for change in changes)
    return [change.code.removeprefix("change.") for change in changes]


@pytest.mark.parametrize(("before", "after", "expected"), CASES.values(), ids=CASES)
def test_a_flip_comes_first_and_then_its_cause(before, after, expected):
    assert codes(report(**before), report(**after)) == expected


def test_a_crisis_is_named_when_it_opens_and_when_it_ends():
    calm, troubled = report(), report(adjustment=SERIOUS)
    assert codes(calm, troubled)[:2] == ["verdict", "crisis_opened"]
    assert codes(troubled, calm.model_copy(update={"kind": "recovery"}))[:2] == ["verdict", "crisis_closed"]
    assert codes(troubled, calm)[:2] == ["verdict", "crisis_withdrawn"]


@pytest.mark.parametrize(
    ("edit", "code"), [({"card_digest": "edited"}, "fees"), ({"exchange_rate": 9}, "exchange_rate")]
)
def test_a_fee_is_told_from_an_exchange_rate(edit, code):
    before = report()
    best = before.profit.model_copy(update=edit)
    assert codes(before, before.model_copy(update={"profit": best, "markets": (best,)})) == [code]
