"""The price at which a product is judged, what rivals sell, and the seller's own rates."""

from decimal import Decimal

import pytest

from profit_cases import assess, bundled, codes, cup, lines, money, offer, on_card, sellers
from xuanpin_contracts.profit import OwnRates


def spread(sold=lambda n: 400):
    """Ten rivals from 510 to 600."""
    return [offer(f"{500 + 10 * n} THB", f"Cup {n}", sold(n), f"shop {n}") for n in range(1, 11)]


def seen(days_old, **counts):
    return [o.model_copy(update={"record": o.record.model_copy(update=counts)}) for o in sellers(days_old=days_old)]


def local(offers):
    (rivals,) = assess(cup(), offers=offers).competition
    return rivals


@pytest.mark.parametrize(("typed", "stands"), [(300, True), (492, True), (493, False), (2999, False)])
def test_a_typed_price_stands_while_its_shelf_price_is_within_or_below_the_range_that_sells(typed, stands):
    best = assess(cup(price_th=f"{typed} THB"), offers=spread()).best
    assert best.price_sells
    if stands:
        assert (best.price, best.asking) == (money(f"{typed} THB"), None)
    else:
        assert (best.shelf_price, best.asking.price) == (money("550.00 THB"), money(f"{typed} THB"))
        assert best.asking.net_profit_margin > best.net_profit_margin


def test_the_range_follows_the_units_and_not_the_listings():
    sales = local(spread(lambda n: 9000 if n == 1 else 10)).sales
    assert (sales.price, *sales.price_range) == (money("510 THB"),) * 3


def test_the_suggested_price_is_the_rivals_or_else_the_lowest_that_meets_the_target_and_still_sells():
    cheap, dear, too_dear = (assess(cup(cost=f"{cost} CNY"), offers=spread()).best for cost in (10, 31.5, 40))
    assert cheap.suggested.price == money("467 THB")
    assert 550 < dear.suggested.shelf_price.amount <= 580
    assert 0.15 <= dear.suggested.net_profit_margin < 0.155
    assert too_dear.suggested is None


def test_a_lifetime_count_is_not_a_months_and_gives_a_wider_range():
    lifetime, monthly = local(seen(1, sold=1200)), local(seen(1, sold=1200, monthly_sold=100))
    assert (lifetime.sales.monthly_units, monthly.sales.monthly_units) == (1000, 1000)
    assert [(n.low, n.likely, n.high) for n in (lifetime.newcomer, monthly.newcomer)] == [(12, 50, 200), (25, 50, 100)]


def test_two_captures_of_lifetime_sales_give_the_pace_unless_the_counts_stand_still():
    moving, still = (local([*seen(16, sold=1200), *seen(1, sold=sold)]).sales for sold in (1230, 1200))
    assert (moving.period, moving.monthly_units, moving.growth) == ("captures", 600, None)
    assert (still.period, still.monthly_units) == ("lifetime", 1000)


def test_growth_compares_monthly_sales_a_week_or_more_apart_and_a_steep_fall_is_weak_demand():
    now = seen(1, monthly_sold=60)
    assert local([*seen(30, monthly_sold=40), *now]).sales.growth == 0.5
    assert local([*seen(3, monthly_sold=40), *now]).sales.growth is None
    falling = assess(cup(), offers=[*seen(120, monthly_sold=100), *now])
    assert codes(falling.weak_demand["TH"]) == ["reason.falling_sales"]


def test_five_rivals_that_the_seller_typed_in_are_enough():
    assert [local(seen(1, typed=typed)[:5]).usable for typed in (True, False)] == [True, False]


def test_of_the_markets_that_earn_a_test_the_best_has_the_most_money_in_a_month():
    found = assess(cup(price_my="90 MYR"), offers=[*sellers(sold=9000), *sellers("99 MYR", sold=400)])
    malaysia = next(profit for profit in found.markets if profit.card == "shopee-my")
    assert found.best.card == "shopee-th"
    assert malaysia.net_profit_margin > found.best.net_profit_margin


@pytest.mark.parametrize("rivals", [sellers("200 THB"), sellers(sold=0)], ids=["loses", "dead"])
def test_a_market_of_which_little_is_known_hides_no_bad_result(rivals):
    assert assess(cup(price_my="500 MYR"), offers=rivals).best.card == "shopee-th"


def test_a_typed_price_brings_its_market_in_on_the_sellers_platforms():
    abroad = cup(price_th=None, price_ph="999 PHP")
    assert [profit.card for profit in assess(abroad, platforms="shopee").markets] == ["shopee-ph"]
    assert "no_card" in codes(assess(abroad, platforms="lazada").warnings)
    assert not assess(abroad, platforms="lazada", markets="PH").barred_everywhere


def test_a_test_order_is_two_months_of_sales_but_never_under_the_least_order():
    assert assess(cup(), offers=seen(1, monthly_sold=30)).test_order.quantity == 30
    found = assess(cup(moq=1000), offers=sellers())
    assert (found.test_order.quantity, "large_moq" in codes(found.warnings)) == (1000, True)


@pytest.mark.parametrize("card", [name for name in bundled().cards if not name.startswith("shopee")])
def test_a_stand_in_commission_is_assumed_until_the_seller_gives_their_own_and_freight_follows_weight(card):
    price = {f"price_{card[-2:]}": "200 CNY"}
    light, heavy = (on_card(card, cup(weight_g=grams, **price)) for grams in (100, 2000))
    own = on_card(card, cup(**price), own_rates=[OwnRates(card=card, commission=0.1)])
    assert (light.assumed, own.assumed) == (("card",), ())
    assert lines(own)["commission"] == pytest.approx(own.price.amount / 10, rel=Decimal("0.002"))
    assert lines(heavy)["freight"] > 3 * lines(light)["freight"]
    assert "transaction_fee" in lines(light)


def test_tiktoks_thai_payout_by_hand():
    profit = on_card("tiktok-th", cup(price_th="1000 THB"))
    fees = ("107.00", "32.84", "80.30", "1.07", "100.00", "14.00")
    assert profit.payout.amount == 1000 - sum(map(Decimal, fees))


def test_a_products_own_rates_replace_the_settings_and_fees_fall_on_the_price_less_vouchers():
    rates = {"ad_rate": 0.2, "return_rate": 0, "affiliate_rate": 0.05, "voucher_rate": 0.1}
    paid = lines(on_card("shopee-th", cup(price_th="1000 THB", **rates)))
    assert [paid[name] for name in ("vouchers", "commission", "affiliates", "ads")] == [100, Decimal("202.23"), 45, 200]
    assert "lost_orders" not in paid


def test_the_sheet_outranks_the_shops_rates_and_what_was_measured_on_the_product_outranks_both():
    shop = OwnRates(card="shopee-th", basis="measured", ads=0.1, fees=0.2, freight=money("50 THB"))
    own = OwnRates(card="shopee-th", basis="measured", scope="product", ads=0.3)
    cases = [(None, [shop]), (0.2, [shop]), (0.2, [own, shop])]
    priced = [on_card("shopee-th", cup(price_th="1000 THB", ad_rate=ads), own_rates=given) for ads, given in cases]
    assert [lines(profit)["ads"] for profit in priced] == [100, 200, 300]
    assert (priced[0].payout.amount, priced[0].lines[0].basis) == (750, "measured")


def test_the_sellers_own_sales_come_before_the_rivals():
    settled = [OwnRates(card="shopee-th", basis="measured", scope="product", price=money("450 THB"))]
    found = assess(cup(), offers=sellers("200 THB", sold=1), own_rates=settled)
    assert (found.best.price_source, found.best.price, found.weak_demand["TH"]) == ("sales", money("450 THB"), ())
    assert assess(cup(price_th="400 THB"), own_rates=settled).best.price == money("400 THB")
