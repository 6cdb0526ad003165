"""The reverse answers, checked by putting them back into the calculator."""

from decimal import Decimal

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from profit_cases import bundled, candidate, cup, lines, money, on_card, sellers
from xuanpin_pipelines.profit.solver import price_behind, shelf_price

CARDS = st.sampled_from(sorted(bundled().cards))
YUAN = st.decimals(min_value=1, max_value=3000, places=2)
GRAMS = st.none() | st.integers(1, 9000)


def sell(card, price, cost, grams=350, **settings):
    return on_card(card, candidate(cost=str(cost), weight_g=grams, **{f"price_{card[-2:]}": str(price)}), **settings)


@given(CARDS, YUAN, YUAN, GRAMS)
def test_the_lines_add_up_to_the_profit(card, price, cost, grams):
    profit = sell(card, f"{price} CNY", f"{cost} CNY", grams)
    assert profit.price.amount - sum(lines(profit).values()) == profit.net_profit.amount
    assert min(lines(profit).values()) > 0


@given(CARDS, YUAN, GRAMS)
def test_the_break_even_price_earns_zero_to_within_rounding(card, cost, grams):
    even = sell(card, "100 CNY", f"{cost} CNY", grams).break_even_price
    rounding = {"PHP": Decimal("1.1"), "VND": 10}.get(even.currency, Decimal("0.1"))
    assert 0 <= sell(card, even, f"{cost} CNY", grams).net_profit.amount <= rounding


@given(CARDS, YUAN, GRAMS, st.decimals(min_value="0.05", max_value="0.97", places=2))
def test_the_target_price_earns_the_target_and_no_lower_price_does(card, cost, grams, part):
    target = sell(card, "100 CNY", f"{cost} CNY", grams).target_price
    assert 0.15 <= sell(card, target, f"{cost} CNY", grams).net_profit_margin < 0.165
    assert sell(card, f"{target.amount * part} {target.currency}", f"{cost} CNY", grams).net_profit_margin < 0.15


@given(CARDS, YUAN, GRAMS)
def test_the_highest_cost_earns_the_target(card, price, grams):
    highest = sell(card, f"{price + 50} CNY", "1 CNY", grams).max_cost
    assume(highest)
    assert 0.15 <= sell(card, f"{price + 50} CNY", highest, grams).net_profit_margin < 0.152


@given(CARDS, YUAN)
def test_taking_tax_off_a_shelf_price_undoes_adding_it(name, yuan):
    card = bundled().cards[name]
    shelf = shelf_price(card, (yuan * bundled().rates.rate(card.currency)).quantize(card.unit), None)
    assert abs(shelf_price(card, price_behind(card, shelf, None), None) - shelf) <= card.unit


def test_a_loss_just_above_rm_500_breaks_even_below_it():
    profit = sell("shopee-my", "520 MYR", "280 MYR")
    assert profit.net_profit.amount < 0
    assert 440 < profit.break_even_price.amount < 500
    assert profit.target_price.amount > 1000


def test_a_malaysian_shelf_price_that_two_prices_give_is_read_as_the_one_under_rm_500():
    card = bundled().cards["shopee-my"]
    assert [price_behind(card, Decimal(shelf), None) for shelf in (539, 550, 551)] == [490, 500, 551]


def test_limits_that_nothing_can_meet_are_unknown():
    profit = on_card("shopee-th", cup(fixed_cost="3000 CNY"), ad_rate=0.9)
    assert (profit.break_even_price, profit.target_price, profit.max_cost, profit.break_even_volume) == (None,) * 4
    assert profit.max_cost_share < 0


def test_the_highest_ad_spend_leaves_nothing():
    highest = on_card("shopee-th", cup()).max_ad_spend
    assert on_card("shopee-th", cup(), ad_rate=float(highest.amount / 499)).net_profit.amount == 0


def test_break_even_volume_is_the_fewest_orders_that_repay_the_launch():
    profit = on_card("shopee-th", cup(fixed_cost="10000 THB"))
    each, volume = profit.net_profit.amount, profit.break_even_volume
    assert (volume - 1) * each < 10000 <= volume * each
    assert on_card("shopee-th", cup()).break_even_volume is None


def test_the_highest_cost_is_in_the_quotes_currency():
    assert on_card("shopee-th", cup(cost="3 USD")).max_cost.currency == "USD"
    assert on_card("shopee-th", cup(cost=None)).max_cost.currency == "CNY"


def test_thai_duty_and_vat_compound_on_the_shelf_and_cost_the_seller_nothing():
    usual, clothes = (on_card("shopee-th", cup(price_th="100 THB", duty_rate=rate)) for rate in (None, 0.3))
    assert (usual.shelf_price, clothes.shelf_price) == (money("117.70 THB"), money("139.10 THB"))
    assert usual.net_profit == clothes.net_profit


@pytest.mark.parametrize(
    ("cells", "level"),
    [
        ({}, "low"),
        ({"weight_g": None, "cost": "1 CNY"}, "medium"),
        ({"cost": "38 CNY"}, "medium"),
        ({"cost": "46 CNY"}, "high"),
    ],
)
def test_risk_is_low_only_on_a_real_margin_at_the_target_at_a_price_that_sells(cells, level):
    assert on_card("shopee-th", cup(**cells), offers=sellers()).risk_level == level
    assert on_card("shopee-th", cup(**cells)).risk_level != "low"
