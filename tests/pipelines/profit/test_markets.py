"""Which input is used, which market is best, and what the seller is told."""

import re
from datetime import date
from decimal import Decimal

import pytest

from profit_cases import assess, bundled, candidate, codes, cup, lines, listing, money, offer, on_card
from xuanpin.locales.words import Words, catalogue


def test_the_price_is_the_sellers_then_the_competitors_then_amazons():
    rivals = [offer("1177 THB")] * 10
    own = on_card("shopee-th", cup(), listing(), offers=rivals)
    median = on_card("shopee-th", cup(price_th=None), listing(), offers=rivals)
    amazon = on_card("shopee-th", cup(price_th=None), listing("100 CNY"))
    assert (own.price_source, own.price, own.real) == ("seller", money("499 THB"), True)
    assert (median.price_source, median.price, median.real) == ("competitors", money("1000 THB"), True)
    assert (amazon.price_source, amazon.assumed) == ("amazon", ("price",))
    assert amazon.price.amount == 100 * bundled().rates.rate("THB")


def test_the_weight_is_the_sellers_then_the_package_then_the_item():
    both = listing(package_weight_g=500, item_weight_g=400)
    cases = [(cup(), both), (cup(weight_g=None), both), (cup(weight_g=None), listing(item_weight_g=400))]
    profits = [on_card("shopee-th", *case) for case in cases]
    assert [(lines(profit)["freight"], profit.real) for profit in profits] == [(35, True), (50, True), (40, True)]
    assert "unpacked_weight" in codes(assess(*cases[2]).warnings)
    assert on_card("shopee-th", cup(weight_g=None)).assumed == ("freight",)


def test_a_setting_that_the_seller_changed_is_no_longer_assumed():
    bases = {line.name: line.basis for line in on_card("shopee-th", cup(), ad_rate=0.05).lines}
    assert (bases["ads"], bases["handling"], bases["commission"]) == ("quoted", "assumed", "official")


def test_the_best_market_has_fewest_assumptions_then_the_highest_margin():
    found = assess(cup(), listing("90 USD"))
    assert found.best.card == "shopee-th"
    assert max(profit.net_profit_margin for profit in found.markets) > found.best.net_profit_margin
    assert assess(cup(price_my="99 MYR"), listing("90 USD")).best.card == "shopee-my"


def test_only_the_sellers_markets_are_priced_unless_cards_are_picked():
    found = assess(cup(price_th=None), listing(), markets="SG")
    assert [profit.card for profit in found.markets] == ["shopee-sg", "tiktok-sg"]
    assert on_card("shopee-ph", cup(), listing(), markets="SG").market == "PH"


def test_a_bare_listing_says_what_may_be_paid_and_what_to_find_out():
    found = assess(candidate(), listing(package_weight_g=200))
    assert found.best.card.startswith("shopee")
    assert found.best.max_cost.amount > 0
    assert codes(found.missing) == ["no_cost", "no_rivals", "no_goods"]
    assert (found.bad_case, found.test_order) == (None, None)


@pytest.mark.parametrize("amazon", [None, listing(None), listing("0 USD"), listing("20 ISK")])
def test_without_a_usable_price_nothing_is_made_up(amazon):
    found = assess(cup(price_th=None), amazon)
    assert (found.markets, found.best, found.barred_everywhere) == ((), None, False)
    assert "no_price" in codes(found.missing)


def test_a_price_just_over_a_tax_threshold_is_pointed_out():
    assert "tax_threshold" in codes(assess(cup(price_th=None, price_my="520 MYR")).warnings)
    assert "tax_threshold" not in codes(assess(cup(price_th=None, price_my="900 MYR")).warnings)


def test_old_cards_and_rates_are_flagged_by_date_so_that_reports_do_not_change_daily():
    assert assess(cup()).warnings == ()
    late, later = (assess(cup(), today=date(2030, 1, day)) for day in (1, 2))
    assert codes(late.warnings) == ["old_cards", "old_rates"]
    assert late == later


def test_each_bad_case_is_the_calculator_on_the_worse_input():
    scenarios = {scenario.name: scenario.net_profit for scenario in assess(cup()).bad_case.scenarios}
    dearer = {"cost": f"{22 / Decimal('0.95')} CNY"}
    assert scenarios == {
        "price": on_card("shopee-th", cup(price_th="449.10 THB")).net_profit,
        "ads": on_card("shopee-th", cup(), ad_rate=0.16).net_profit,
        "weight": on_card("shopee-th", cup(weight_g=420)).net_profit,
        "returns": on_card("shopee-th", cup(), lost_order_rate=0.06).net_profit,
        "currency": on_card("shopee-th", cup(**dearer), handling_cny=2.5 / 0.95).net_profit,
        "all": on_card(
            "shopee-th",
            cup(price_th="449.10 THB", weight_g=420, **dearer),
            ad_rate=0.16,
            lost_order_rate=0.06,
            handling_cny=2.5 / 0.95,
        ).net_profit,
    }


def test_the_first_input_to_flip_the_verdict_comes_with_the_change_that_does_it():
    flip = assess(cup()).bad_case.first_to_flip
    cause = flip.params["cause"]
    assert (flip.code, cause["code"]) == ("profit.flips_under_target", "profit.setback_ads")
    at_the_edge = on_card("shopee-th", cup(), ad_rate=0.08 * (1 + cause["params"]["change"]))
    assert at_the_edge.net_profit_margin == pytest.approx(0.15, abs=0.001)


def test_under_the_target_the_next_flip_is_a_loss():
    found = assess(cup(cost="50 CNY"), ad_rate=0.01)
    flip, fall = found.bad_case.first_to_flip, 1 - found.best.break_even_price.amount / 499
    assert (flip.code, flip.params["cause"]["code"]) == ("profit.flips_to_loss", "profit.setback_price")
    assert flip.params["cause"]["params"]["change"] == pytest.approx(float(fall), abs=0.001)


def test_a_losing_product_has_nothing_to_flip_and_no_test_order():
    found = assess(cup(cost="200 CNY"))
    assert (found.bad_case.first_to_flip, found.test_order) == (None, None)


def test_a_test_order_counts_goods_ads_and_launch_as_cash_and_freight_as_further_loss():
    order = assess(cup(cost="100 THB", price_th="500 THB", fixed_cost="1000 THB"), handling_cny=0).test_order
    assert (order.quantity, order.cash_needed, order.max_loss) == (50, money("8000 THB"), money("9750 THB"))


def test_a_test_order_keeps_within_the_budget_but_is_at_least_one_unit():
    dear = cup(cost="400 CNY", price_th="9000 THB")
    assert assess(dear, ad_rate=0, handling_cny=0).test_order.quantity == 7
    assert assess(dear, test_budget_cny=10).test_order.quantity == 1


@pytest.mark.parametrize("language", ["zh", "en"])
def test_what_the_stage_says_can_be_worded(language):
    huge = listing("20 ISK", title="Wireless lotion warmer", item_weight_g=16_000, package_size_cm=(110, 90, 60))
    cases = [
        assess(cup(goods=("power_bank", "radio", "liquid"), certificates=("UN38.3",)), listing()),
        assess(candidate(), huge),
        assess(candidate(), listing(), terms=bundled().with_cards(["lazada-th"]), today=date(2030, 1, 1)),
        assess(cup(size_cm=(90, 90, 10), price_my="520 MYR")),
        assess(cup(), offers=[offer("99 THB")] * 10),
        assess(cup(cost="40 CNY"), listing()),
        assess(cup(price_th=None), offers=[offer(f"{p} THB", scope="group") for p in (100, 100, 300, 900, 900)]),
        assess(cup(price_th=None), offers=[offer("900 THB", days_old=200)]),
        assess(cup(price_th=None), offers=[offer("900 THB"), offer("9000 THB")]),
        assess(cup(price_th=None), offers=[offer("900 THB", shop="one")] * 10),
    ]
    for found in cases:
        said = [*found.missing, *found.warnings, *(gate.detail for gate in found.gates)]
        said += found.test_order.quit_when if found.test_order else ()
        said += filter(None, [found.bad_case and found.bad_case.first_to_flip])
        for remark in said:
            assert not re.search("[{}—]", Words(language)(remark))


def test_every_bundled_line_and_rule_has_a_name():
    names = {f"line.{line.name}" for card in bundled().cards.values() for line in (*card.fees, *card.taxes)}
    names |= {f"line.{name}" for name in lines(assess(cup()).best)}
    names |= {f"gate_rule.{rule.name}" for rule in bundled().gates.rules}
    assert names <= catalogue("en").keys()
