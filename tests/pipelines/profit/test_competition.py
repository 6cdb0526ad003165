import pytest

from profit_cases import assess, codes, cup, money, offer


def rivals(offers, **cells):
    (competition,) = assess(cup(price_th=None, **cells), offers=offers).competition
    return competition


def test_quartiles_sales_and_concentration():
    found = rivals([offer(f"{100 * n} THB", sold=10 * n, shop=f"shop {n}") for n in range(1, 6)])
    assert found.quartiles == (money("200 THB"), money("300 THB"), money("400 THB"))
    assert (found.offers, found.sold, found.shops, found.top_three_share) == (5, 150, 5, 0.8)


def test_unknown_sales_and_shops_stay_unknown():
    found = rivals([offer("300 THB", sold=None)])
    assert (found.sold, found.shops, found.top_three_share, found.usable) == (None, None, None, False)


@pytest.mark.parametrize("title", ["Phone cases", "เคสมือถือ", "Ốp lưng điện thoại", "Sarung telefon", "手机钢化膜"])
def test_accessories_are_set_aside_even_when_they_outnumber_the_product(title):
    found = rivals([offer("9000 THB", "Phone")] * 3 + [offer("90 THB", title)] * 20, name="Phone with case")
    assert (found.offers, found.accessories, found.quartiles[1]) == (3, 20, money("9000 THB"))


def test_a_product_sold_with_an_accessory_is_not_one():
    assert rivals([offer("3000 THB", "Monitor"), offer("2800 THB", "Monitor with stand")]).accessories == 0


def test_a_seller_of_cases_keeps_the_cases():
    found = rivals([offer("9000 THB", "Phone")] * 3 + [offer("90 THB", "เคสมือถือ")] * 20, name="手机壳")
    assert (found.accessories, found.outliers, found.quartiles[1]) == (0, 3, money("90 THB"))


def test_look_alikes_are_set_aside_when_enough_offers_name_the_product():
    padding = [offer("900 THB", "Budget phone")] * 30
    found = rivals([offer("9000 THB", "New NOVA phone 7, 128 GB")] * 10 + padding, name="Nova 7")
    assert (found.offers, found.outliers, found.quartiles[1]) == (10, 30, money("9000 THB"))
    assert rivals([offer("950 THB", "Nova 7")] * 9 + padding, name="Nova 7").offers == 39
    assert rivals([offer("9000 THB", "Supernova 70")] * 10 + padding, name="Nova 7").quartiles[1] == money("900 THB")


def test_a_few_offers_that_name_the_product_outrank_padding_at_another_price_but_are_no_real_price():
    found = rivals([offer("9000 THB", "มือถือ Nova7")] * 3 + [offer("900 THB", "Budget phone")] * 30, name="Nova 7")
    assert (found.quartiles[1], found.usable) == (money("9000 THB"), False)


def test_stray_prices_are_set_aside_and_counted():
    found = rivals([offer(f"{price} THB") for price in (1, 280, 300, 320, 99_999)])
    assert (found.offers, found.outliers) == (3, 2)


@pytest.mark.parametrize(
    ("offers", "doubt"),
    [
        ([offer("900 THB", days_old=89)] * 10, None),
        ([offer("900 THB", shop=f"shop {n % 3}") for n in range(10)], "offers_concentrated"),
        ([offer("900 THB")] * 9 + [offer("900 THB", sold=0)], "offers_few"),
        ([offer("900 THB", shop=f"shop {n % 2}") for n in range(10)], "offers_few_shops"),
        ([offer("900 THB", shop="one shop")] * 10 + [offer("900 THB")], "offers_few_shops"),
        ([offer("900 THB", days_old=90)] * 10, "offers_old"),
        ([offer("900 THB")] * 11 + [offer("9000 THB")] * 10, "offers_mixed"),
        ([offer("400 THB")] * 6 + [offer("900 THB")] * 5, "offers_split"),
        ([offer("400 THB")] * 5 + [offer("900 THB")] * 6, "offers_split"),
        ([offer("400 THB")] * 2 + [offer("900 THB")] * 10, None),
    ],
)
def test_the_median_is_real_only_with_enough_fresh_selling_offers(offers, doubt):
    found = assess(cup(price_th=None), offers=offers)
    assert found.best.price_source == "competitors"
    assert found.best.real == (doubt in (None, "offers_concentrated"))
    assert codes(found.warnings) == ([doubt] if doubt else [])


def test_an_offer_seen_twice_counts_as_it_was_last_seen():
    found = rivals([offer("500 THB", sold=80, days_old=2), offer("600 THB", sold=50, days_old=30)])
    assert (found.offers, found.sold) == (1, 80)


def test_fresh_offers_come_before_old_and_its_own_before_its_kinds():
    old, of_its_kind = offer("100 THB", "Old", days_old=200), offer("200 THB", "Kind", scope="group")
    assert rivals([old, of_its_kind]).quartiles[1] == money("200 THB")
    assert rivals([old, of_its_kind, offer("300 THB")]).quartiles[1] == money("300 THB")


def test_an_offer_speaks_only_for_the_market_of_its_currency():
    found = assess(cup(), offers=[offer("30 MYR"), offer("90000 IDR")])
    assert [competition.market for competition in found.competition] == ["MY"]


def test_a_price_worked_back_through_an_assumed_duty_says_so():
    rivals = [offer("1177 THB", title=f"Cup {n}") for n in range(12)]
    guessed, known = (assess(cup(price_th=None, duty_rate=rate), offers=rivals) for rate in (None, 0.3))
    assert known.best.price.amount < guessed.best.price.amount
    assert "no_duty" in codes(guessed.missing)
    assert "no_duty" not in codes(known.missing) + codes(assess(cup()).missing)
