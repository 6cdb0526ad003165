"""Calculations that platforms and seller tools have published, each on a card holding that example's own rates."""

from decimal import Decimal

import pytest

from profit_cases import NO_OVERHEADS, candidate, lines, on_card


@pytest.fixture
def sell(tmp_path):
    def sell(market, price, card, cost="0 CNY", **settings):
        path = tmp_path / "example.toml"
        path.write_text(f'market = "{market}"\nas_of = 2026-09-22\nsource = "example"\n{card}', encoding="utf-8")
        product = candidate(cost=cost, **{f"price_{market.lower()}": price})
        return on_card(path, product, **NO_OVERHEADS | settings)

    return sell


def test_shopee_malaysia_sample_settlement_takes_tax_from_the_seller_above_rm_500(sell):
    card = """
    fees = [
        { name = "commission", rate = 0.1836 },
        { name = "transaction_fee", rate = 0.0378, base = "order" },
        { name = "service_fee", fixed = 6.26 },
        { name = "no_return_service", fixed = 8.41 },
    ]
    freight = { first_price = 22.10 }
    taxes = [{ name = "high_value_tax", rate = 0.21, payer = "seller", above = 500 }]
    """
    profit = sell("MY", "580 MYR", card)
    assert [str(lines(profit)[name]) for name in ("commission", "transaction_fee", "high_value_tax")] == [
        "106.49",
        "21.92",
        "121.80",
    ]
    assert profit.payout.amount == Decimal("293.02")


@pytest.mark.parametrize(
    ("market", "price", "fee", "buyer_freight", "published"),
    [
        pytest.param("MY", "119 MYR", 'rate = 0.0378, base = "order"', 5.19, "4.69", id="shopee-my transaction"),
        pytest.param("SG", "80 SGD", "rate = 0.14", 1.99, "11.20", id="shopee-sg commission"),
        pytest.param("MY", "46 MYR", "rate = 0.0486", 0, "2.24", id="shopee-my service fee"),
        pytest.param("PH", "2250 PHP", "rate = 0.056, cap = 100, round_to = 1", 0, "100", id="shopee-ph capped"),
        pytest.param("PH", "300 PHP", "rate = 0.056, cap = 100, round_to = 1", 0, "17", id="shopee-ph whole pesos"),
        pytest.param("TH", "900 THB", "rate = 0.0642, cap = 199", 0, "57.78", id="tiktok-th growth fee"),
        pytest.param("TH", "20000 THB", "rate = 0.0535, cap = 199", 0, "199", id="tiktok-th capped"),
        pytest.param("VN", "95000 VND", 'rate = 0.05, base = "order"', 5900, "5045", id="tiktok-vn transaction"),
        pytest.param("SG", "450 SGD", 'rate = 0.0218, base = "order"', 80, "11.55", id="tiktok-sg transaction"),
        pytest.param("SG", "250 SGD", 'rate = 0.0218, base = "order"', 80, "7.19", id="tiktok-sg part refunded"),
    ],
)
def test_single_fees(sell, market, price, fee, buyer_freight, published):
    card = f'fees = [{{ name = "fee", {fee} }}]\nbuyer_freight = {{ first_price = {buyer_freight} }}'
    assert lines(sell(market, price, card))["fee"] == Decimal(published)


def test_lazada_thailand_rounds_each_fee_and_its_vat_half_up(sell):
    card = """
    fees = [
        { name = "payment", rate = 0.03, base = "order", tax = 0.07 },
        { name = "commission", rate = 0.175, tax = 0.07 },
        { name = "package", rate = 0.08, tax = 0.07 },
    ]
    freight = { first_price = 0 }
    buyer_freight = { first_price = 50 }
    """
    assert sell("TH", "900 THB", card).payout.amount == Decimal("623.93")


def test_lazada_malaysia_taxes_its_fees(sell):
    card = """
    fees = [{ name = "commission", rate = 0.02, tax = 0.06 }, { name = "payment", rate = 0.02, tax = 0.06 }]
    freight = { first_price = 5 }
    """
    assert sell("MY", "100 MYR", card).payout.amount == Decimal("90.76")


def test_shopee_vietnam_profit_after_goods_ads_and_tax(sell):
    card = """
    round_to = 0.1
    fees = [
        { name = "commission", rate = 0.126 },
        { name = "payment", rate = 0.0491, base = "order" },
        { name = "order_fee", fixed = 3000 },
    ]
    freight = { first_price = 1620 }
    buyer_freight = { first_price = 15000 }
    taxes = [{ name = "income_tax", rate = 0.015, payer = "seller" }]
    """
    assert sell("VN", "100000 VND", card, cost="50000 VND", ad_rate=0.1).net_profit.amount == Decimal("15633.5")


def test_freight_hidden_in_the_price_is_grossed_up_for_fees(sell):
    # The example adds its three rates (7.56%, 7.56%, 2%) before it rounds.
    card = 'fees = [{ name = "fees", rate = 0.1712 }]\nfreight = { first_price = 15 }'
    assert sell("MY", "200 MYR", card, cost="96 MYR").break_even_price.amount == Decimal("133.93")


@pytest.mark.parametrize(
    ("card", "price", "grams", "deductions"),
    [
        ("shopee-th", "1000 THB", 351, ["224.70", "32.84", "50", "1.07", "36"]),
        ("shopee-vn", "200000 VND", 100, ["36000", "12900", "10000", "3000", "9000", "2000"]),
        ("shopee-my", "100 MYR", 801, ["18.36", "4.05", "5", "0.54", "12.15"]),
        ("shopee-sg", "50 SGD", 41, ["8", "1.56", "2.50", "1.41"]),
        ("shopee-ph", "2000 PHP", 50, ["240", "45.70", "100", "30", "5", "23"]),
    ],
)
def test_bundled_shopee_cards_pay_out_as_the_published_rates_do(card, price, grams, deductions):
    profit = on_card(card, candidate(weight_g=grams, **{f"price_{card[-2:]}": price}))
    assert profit.payout.amount == profit.price.amount - sum(map(Decimal, deductions))
