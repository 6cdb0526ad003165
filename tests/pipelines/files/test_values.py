from datetime import datetime
from decimal import Decimal

import pytest

from sheet_files import money
from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.files.values import amounts as values
from xuanpin_pipelines.files.values.times import date_order, parse_time


def cases(text):
    return [tuple(part.strip() for part in line.split("=>")) for line in text.strip().splitlines()]


@pytest.mark.parametrize(
    ("text", "number"),
    cases("""
        1,234.5 => 1234.5
        1.234,5 => 1234.5
        1\u00a0649,00 => 1649
        1'234.5 => 1234.5
        1,13,529.99 => 113529.99
        0,125 => 0.125
        １２．５ => 12.5
        .5 => 0.5
        −3 => -3
        (3) => -3
        3- => -3
        1.2万 => 12000
        1.0e+01 => 10
    """),
)
def test_a_number_is_read_however_its_locale_writes_it(text, number):
    assert values.parse_number(text) == Decimal(number)


@pytest.mark.parametrize("text", ["", "abc", "12-15", "1 2", "1.2.3", "12,34,5", "inf", "1e99", "1.234", "9" * 500])
def test_what_is_not_one_clear_number_is_refused(text):
    with pytest.raises(BadInput):
        values.parse_number(text)


@pytest.mark.parametrize(
    ("text", "count"),
    cases("""
        1,234 => 1234
        1.234 => 1234
        26 511 => 26511
        10万+ => 100000
        1w+ => 10000
        1.5K sold => 1500
        Đã bán 1,2k => 1200
        10RB+ terjual => 10000
        ขายแล้ว 2.1พัน ชิ้น => 2100
        200件 => 200
        12.0 => 12
    """),
)
def test_counts_keep_their_multipliers_and_lose_their_words(text, count):
    assert values.parse_count(text) == int(count)


@pytest.mark.parametrize("text", ["2.5", "-1", "3箱", "5 dozen"])
def test_a_count_is_whole_and_of_single_pieces(text):
    with pytest.raises(BadInput):
        values.parse_count(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    cases("""
        22 => 22 CNY
        22元/件 => 22 CNY
        ￥２２．５ => 22.5 CNY
        1,299 => 1299 CNY
        1.5万元 => 15000 CNY
        399 thb => 399 THB
        ฿39,700.00 => 39700 THB
        RM 39.90 => 39.9 MYR
        39.9 MYR => 39.9 MYR
        Rp3.399.000 => 3399000 IDR
        Rp.500 => 500 IDR
        ₫199.000 => 199000 VND
        199k đ => 199000 VND
        $3.5 => 3.5 USD
        S$ 12 => 12 SGD
        $12 SGD => 12 SGD
        € 1,106.18 => 1106.18 EUR
    """),
)
def test_money_names_its_currency_or_takes_the_default(text, expected):
    assert values.parse_money(text, "CNY") == money(expected)


def test_a_shared_sign_means_the_expected_currency():
    assert values.parse_money("$304.00", "SGD") == money("304 SGD")
    assert values.parse_money("¥1,980", "JPY") == money("1980 JPY")


@pytest.mark.parametrize("text", ["22", "$22", "-5 THB", "THB -5", "RM 5 THB", "77.99 -C0A", "1.299 THB", "约22元"])
def test_money_that_is_unclear_is_refused(text):
    with pytest.raises(BadInput):
        values.parse_money(text, None)


@pytest.mark.parametrize(
    ("text", "grams"),
    [("350", 350), ("1.2 KG", 1200), ("1,250g", 1250), ("1.250kg", 1250), ("2斤", 1000), ("1 lb", 453.59237)],
)
def test_weights_are_given_in_grams(text, grams):
    assert values.parse_grams(text) == grams


@pytest.mark.parametrize("text", ["0", "-1g", "1.250 g", "1,250 kg", "5 cm", "20000kg"])
def test_an_unclear_or_impossible_weight_is_refused(text):
    with pytest.raises(BadInput):
        values.parse_grams(text)


def test_a_size_takes_its_unit_from_its_last_side():
    assert values.parse_size("300*200*100mm") == (30, 20, 10)
    assert values.parse_size("10 × 5,5 × 2 in") == (25.4, 13.97, 5.08)


def test_a_share_over_one_needs_its_percent_sign():
    assert values.parse_ratio("28.7％") == values.parse_ratio("0.287") == 0.287
    with pytest.raises(BadInput, match="5%"):
        values.parse_ratio("28.7")


@pytest.mark.parametrize(
    "text",
    [
        "2026-05-13T15:07:00Z",
        "2026/5/13 23:07",
        "2026.05.13 23:07:00",
        "2026年5月13日 下午11:07",
        "2026-05-13_23:07:00",
        "13/05/2026 23:07",
        "5/13/26 11:07 PM",
        "May 13, 2026 at 11:07 pm",
        "13-May-26 23:07",
        "Wed, 13 May 2026 15:07:00 GMT",
        "2026-05-13 22:07:00 +0700",
        "20260513230700",
        "1778684820",
        "1778684820000",
        "46155.96319444",
    ],
)
def test_one_moment_in_its_many_spellings(text):
    assert parse_time(text, "Asia/Shanghai") == datetime.fromisoformat("2026-05-13T23:07+08:00")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("01/02/2026", "month"), ("1.75E+12", "rounded"), ("3天前", "full date"), ("05-13", "full date")],
)
def test_a_date_is_never_guessed(text, cause):
    with pytest.raises(BadInput, match=cause):
        parse_time(text, "UTC")


def test_a_column_settles_what_one_cell_cannot():
    assert date_order(["01/02/2026 08:00", "13/02/2026 09:00"]) == "dmy"
    assert date_order(["01/02/2026", "02/13/2026"]) == "mdy"
    assert date_order(["01/02/2026", "03/04/2026"]) is None
    assert values.decimal_mark(["1.299", "39,90"]) == ","
    assert values.decimal_mark(["39.90", "39,90"]) is None


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (" b0abcdef12 ", ("B0ABCDEF12", None)),
        ("看看 https://www.amazon.co.jp/-/zh/Fan/dp/B0ABCDEF12/ref=sr_1?th=1", ("B0ABCDEF12", "amazon.co.jp")),
        ("amazon.com/sspa/click?url=%2FFan%2Fdp%2FB0ABCDEF12%2F", ("B0ABCDEF12", "amazon.com")),
        ("https://amazon.com.example.org/dp/B0ABCDEF12", None),
        ("candidates", None),
    ],
)
def test_an_asin_comes_from_itself_or_an_amazon_link(text, found):
    assert values.parse_asin(text) == found
