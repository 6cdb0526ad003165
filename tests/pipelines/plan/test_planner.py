from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plan_cases import deal, row, wishes
from xuanpin.locales.words import Words
from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.plan.planner import make_plan

SAY = Words("en")


def plan_of(rows, *limits, held=None, **asked):
    return make_plan(rows, wishes(*limits, **asked), held or {})


def units(plan):
    return {item.product_id: item.units for item in plan.items}


def reasons(plan):
    return {out.product_id: SAY(out.reason) for out in plan.left_out}


def by_hand(prospect, supplier, quantity):
    """Cash, loss and profit, with the demand taken at many evenly spread points."""
    low, likely, high = prospect.demand
    stretches = [(0, low, 0.2), (low, likely, 0.3), (likely, high, 0.5)]
    sold = sum(
        chance / (2 * high) * min(quantity, start + (end - start) * (i + 0.5) / (2 * high))
        for start, end, chance in stretches
        for i in range(2 * high)
    )
    price = float(supplier.yuan)
    cash = quantity * (price + float(prospect.outlay))
    profit = sold * float(prospect.earns) - quantity * price + (quantity - sold) * price / 2
    return cash, cash + quantity * float(prospect.shipping), profit


DEALS = st.builds(deal, st.integers(5, 30), st.sampled_from([1, 25, 40, 60]), st.sampled_from("AB"))
PRODUCTS = st.fixed_dictionaries(
    {
        "deals": st.lists(DEALS, min_size=1, max_size=2),
        "demand": st.sampled_from([(10, 20, 30), (20, 30, 50), (15, 40, 45)]),
        "earns": st.integers(20, 70),
        "shipping": st.integers(0, 15),
    }
)


@given(st.lists(PRODUCTS, min_size=1, max_size=3), st.integers(300, 3000), st.sampled_from([0.4, 1]), st.floats(0.5, 2))
def test_no_choice_of_orders_earns_more_than_the_plan(products, budget, share, risk):
    rows = [row(str(n), *each.pop("deals"), **each) for n, each in enumerate(map(dict, products))]
    max_loss = round(budget * risk)
    choices = [
        [(0, 0, 0)]
        + [
            order
            for supplier in each.prospect.deals
            for quantity in [*range(20, 55, 5), 60]
            if supplier.least <= quantity <= max(each.prospect.demand[2], supplier.least)
            and (order := by_hand(each.prospect, supplier, quantity))[0] <= budget * share
        ]
        for each in rows
    ]
    totals = (tuple(map(sum, zip(*choice, strict=True))) for choice in product(*choices))
    most = max(profit for cash, loss, profit in totals if cash <= budget and loss <= max_loss)

    plan = plan_of(rows, budget, share, max_loss)
    assert float(plan.expected_profit.amount) == pytest.approx(most, abs=0.5)
    assert plan.cash.amount == sum(item.cash.amount for item in plan.items) <= budget
    assert plan.max_loss.amount <= max_loss
    assert sorted([*units(plan), *reasons(plan)]) == [each.product_id for each in rows]


def test_a_line_has_the_figures_that_a_seller_would_work_out():
    (item,) = plan_of([row("A", shipping=3, launch=600)], 10_000, pinned={"A": 40}).items
    # One time in five fewer than 40 sell, 20 on average. So 36 earn 30 each, 4 lose 5 each, and the launch costs 100.
    assert (item.expected_units, item.expected_profit.amount) == (36, 960)
    assert (item.goods.amount, item.cash.amount, item.max_loss.amount) == (400, 1200, 1320)


def test_a_tier_is_reached_for_only_when_the_units_would_sell():
    tiers = deal(10, supplier="A"), deal(6, 200, "B")
    slow, fast = plan_of(
        [row("slow", *tiers, demand=(10, 20, 40)), row("fast", *tiers, demand=(90, 150, 190))], 9000
    ).items
    assert (slow.supplier, fast.supplier, fast.units) == ("A", "B", 200)
    assert slow.units <= 40


def test_only_whole_cartons_are_ordered():
    assert units(plan_of([row("A", deal(10, pack=48))], 1500)) == {"A": 96}


def test_a_supplier_too_dear_for_the_target_margin_is_not_used_to_fit_the_budget():
    plan = plan_of([row("A", deal(10, 100), deal(20), max_cost=15)], 1000)
    assert "100 units, takes 1,500.00 CNY: more than the budget" in reasons(plan)["A"]


def test_no_product_takes_more_than_its_share_and_the_plan_says_why_money_is_left():
    plan = plan_of([row("A")], 1500, 0.4)
    assert units(plan) == {"A": 40}
    assert [SAY(note) for note in plan.notes] == ["900.00 CNY is left: no product may take over 40.0% of the budget."]


def test_freight_counts_towards_the_most_that_can_be_lost():
    plan = plan_of([row("heavy", shipping=15)], 1500)
    assert (units(plan), plan.max_loss.amount, plan.notes[0].code) == ({"heavy": 50}, 1500, "plan.note.unspent_loss")


def test_stock_at_hand_sells_first():
    plan = plan_of([row("none"), row("some", stock=100), row("ample", stock=500)], 90_000)
    assert units(plan) == {"none": 140, "some": 35}
    assert reasons(plan) == {"ample": "With 500 in stock, 20 more would not pay."}


def test_a_reorder_goes_before_a_guess_and_is_not_exceeded():
    plan = plan_of([row("new"), row("selling", reorder=True, units=73, demand=None)], 1100)
    assert units(plan) == {"selling": 73}


def test_a_reorder_needs_no_test_verdict_but_yields_to_a_stop():
    plan = plan_of([row(verdict, verdict=verdict, reorder=True) for verdict in ("watch", "stop")], 760)
    assert (units(plan), [note.code for note in plan.notes]) == ({"watch": 50}, ["plan.note.reorder_despite"])


def test_each_product_left_out_has_its_own_reason():
    rows = [
        row("best", earns=90),
        row("next", deal(10, 60)),
        row("struck"),
        row("watched", verdict="watch"),
        row("stale", outdated=True),
        row("unmeasured", demand=None),
        row("bulk", deal(10, 1000)),
        row("large", deal(10, 70)),
        row("slow", deal(10, 60), demand=(1, 2, 3)),
        row("heavy", shipping=100),
        row("ordered"),
    ]
    plan = plan_of(rows, 1200, 0.8, struck=["struck"], held={"ordered": remark("plan.out.in_stock", stock=1, units=1)})
    assert units(plan) == {"best": 60}
    codes = "outdone struck verdict outdated no_demand over_budget over_share would_not_pay over_loss in_stock"
    assert [out.reason.code.removeprefix("plan.out.") for out in plan.left_out] == codes.split()
    assert all(reasons(plan).values())


def test_a_pin_overrules_the_share_and_the_verdict_but_not_the_least_order():
    rows = [row("A"), row("B", deal(10, 60), verdict="check", demand=None)]
    plan = plan_of(rows, 1500, 0.4, pinned={"B": 30})
    assert units(plan) == {"A": 40, "B": 60}
    assert plan.items[1].expected_profit is None
    assert [note.code for note in plan.notes] == ["plan.note.pin_raised", "plan.note.pin_against"]


def test_a_pinned_quantity_is_bought_as_it_is_though_a_tier_lies_near():
    assert units(plan_of([row("A", deal(10), deal(5, 100))], 5000, pinned={"A": 90})) == {"A": 90}


@pytest.mark.parametrize(
    ("pinned", "cause"),
    [
        (row("A", verdict="stop"), "cannot be pinned"),
        (row("A", outdated=True), "not up to date"),
        (row("A", deal(10, 100)), "take 1,500.00 CNY, which is over the budget"),
        (row("A", shipping=10), "could lose 1,250.00 CNY"),
    ],
)
def test_a_pin_that_cannot_be_kept_is_refused_with_its_cause(pinned, cause):
    with pytest.raises(BadInput, match=cause):
        plan_of([pinned], 1000, pinned={"A": None})
