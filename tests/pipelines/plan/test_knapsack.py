import random
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from xuanpin_pipelines.plan.knapsack import choose

OPTIONS = st.tuples(st.integers(1, 60), st.integers(1, 60), st.integers(1, 90))


def totals(options):
    return [sum(option[i] for option in options) for i in range(3)]


@settings(max_examples=150)
@given(st.lists(st.lists(OPTIONS, min_size=1, max_size=4), max_size=5), st.integers(0, 160), st.integers(0, 160))
def test_it_earns_what_brute_force_does(menus, cash, loss):
    every = map(totals, product(*([*menu, (0, 0, 0)] for menu in menus)))
    most = max(profit for spent, risked, profit in every if spent <= cash and risked <= loss)
    choice = choose(menus, cash, loss)
    spent, risked, profit = totals([menus[menu][option] for menu, option in choice.picks.items()])
    assert spent <= cash and risked <= loss
    assert profit == choice.profit == choice.ceiling == most


def test_of_equal_menus_the_earlier_are_taken():
    assert choose([[(30, 30, 10)]] * 6, 100, 100).picks == {0: 0, 1: 0, 2: 0}


def test_a_search_that_is_cut_short_keeps_the_limits_and_comes_close(monkeypatch):
    monkeypatch.setattr("xuanpin_pipelines.plan.knapsack.EFFORT", (3000,))
    draw = random.Random(1).randint
    menus = [[(cash := draw(50, 900), cash + draw(0, 400), cash + draw(0, 99)) for _ in range(5)] for _ in range(200)]
    choice = choose(menus, 20_000, 22_000)
    spent, risked, profit = totals([menus[menu][option] for menu, option in choice.picks.items()])
    assert spent <= 20_000 and risked <= 22_000
    assert 0.98 * choice.ceiling < profit < choice.ceiling
