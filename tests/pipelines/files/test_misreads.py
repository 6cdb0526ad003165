"""What a careless reader would take for something else, drop, or show to the wrong eyes."""

import pytest

from sheet_files import faults, money, only, read, workbook
from xuanpin_pipelines.files.recognise import UnknownColumns


@pytest.mark.parametrize(
    ("cell", "days"),
    [
        ("12.5 7天发货", 7),
        ("12块5，7-10天内发货", 10),
        ("交期：两周 单价12.5", 14),
        ("12.5元 48小时内发货", 2),
        ("12.5（5个工作日出货）", 7),
        ("12.5 半个月交货", 15),
        ("12.5 现货", 0),
        ("现货12.5 3天发货", 3),
        ("100个起12.5 3天发货 500个起11 7天发货", 7),
        ("12.5 RMB, lead time 15 days", 15),
    ],
)
def test_a_lead_time_comes_with_its_price(cell, days):
    product = only(workbook([["sku", "采购价"], ["A", cell]]))
    assert (product.cost, product.lead_days) == (money("12.5 CNY"), days)


def test_of_two_lead_times_the_longer_stands_and_a_bare_price_clears_none():
    quotes = read("sku,supplier,cost,交期\nA,张,12.5 7天发货,3\nA,李,12.5 现货,5\nA,王,12.5 7天发货,\n").records
    assert [quote.lead_days for quote in quotes] == [7, 5, 7]
    assert "lead_days" not in only("sku,cost\nA,12.5\n").model_fields_set


def test_a_lead_time_that_runs_into_the_price_is_reported():
    reading = read("sku,cost\nA,12.57天发货\n")
    assert (reading.records[0].cost, len(faults(reading))) == (None, 1)


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("price_th", "$299"),
        ("泰国售价", '"¥1,299.00"'),
        ("price_th ($)", "299"),
        ("采购价(元)", "$3.5/pc"),
        ("cost (USD)", "￥22"),
    ],
)
def test_a_bare_sign_where_another_currency_is_due_is_reported(header, cell):
    reading = read(f"sku,{header}\nA,{cell}\n")
    assert reading.records[0].model_fields_set == {"product_id", "sku"}
    assert "currency format" in faults(reading)[0][1]


def test_a_rivals_bare_dollar_is_not_taken_for_baht_or_for_us_dollars():
    reading = read("title,price (THB)\nCup,$299\nMug,199\n")
    assert ([offer.price for offer in reading.records], faults(reading)[0][0]) == ([money("199 THB")], 2)


def test_a_sign_that_fits_and_a_named_currency_are_read():
    product = only("sku,cost,price_sg,price_th\nA,$3.5,$12,US$9\n")
    assert (product.cost, product.price_sg, product.price_th) == (money("3.5 USD"), money("12 SGD"), money("9 USD"))


@pytest.mark.parametrize(
    ("title", "day"),
    [
        ("Exported: 2025-03-23", "2025-03-23"),
        ("2025年3月5日导出", "2025-03-05"),
        ("销量 2025/2/1 - 2025/3/1", "2025-03-01"),
        ("上架时间：2020-01-01 至 2021-01-01", None),
        ("Listed since 2020-01-01 / exported 2025-03-23", "2025-03-23"),
        ("有效期至2099-01-01", None),
    ],
)
def test_a_title_dates_its_table_only_by_the_day_that_it_was_made(title, day):
    offer = only(workbook([[title], ["title", "price"], ["Cup", "299 THB"]]))
    assert (offer.observed_at and offer.observed_at.date().isoformat()) == day


def test_a_later_day_in_the_files_name_beats_its_title():
    offer = only("2024-12-01 以来的热销品\ntitle,price\nCup,299 THB\n", "rivals_20250323.csv")
    assert offer.observed_at.date().isoformat() == "2025-03-23"


BUYERS = "Somchai Jaidee,12 Sukhumvit Road,{phone},CUP-1\n" * 3


@pytest.mark.parametrize(
    ("header", "phone"),
    [
        ("订单号,收货地址,联系,货品\n", "-"),
        ("Người nhận,Địa chỉ,SĐT,Hàng\n", "x"),
        ("Recipient,Where,,Goods\n", "hidden"),
        ("Kunde,Anschrift,Rufnummer,Ware\n", "(+66) 81-234-5678"),
        ("Kunde,Anschrift,Rufnummer,Ware\n", "66*******78"),
        ("Kunde,Anschrift,Post,Ware\n", "somchai@example.com"),
        ("", "0812345678"),
    ],
)
def test_a_refused_table_shows_no_buyer(header, phone):
    with pytest.raises(UnknownColumns) as refused:
        read(header + BUYERS.format(phone=phone))
    shown = f"{refused.value.remark!r} {refused.value.columns!r}"
    assert not any(secret in shown for secret in ("omchai", "Sukhumvit", "5678"))
    assert bool(refused.value.columns) == bool(header)


def test_a_table_that_is_read_shows_only_the_columns_that_were_read_if_it_has_buyers():
    (columns,) = read("评价内容,评分,收件人,收货地址\n很好用,5,张三,幸福路1号\n").tables
    assert [column.samples for column in columns] == [("很好用",), ("5",), ("***",), ("***",)]


def test_any_other_table_shows_its_values():
    with pytest.raises(UnknownColumns) as refused:
        read("Artikel,Tag,Preis\nTasse,01-02-2026,0.5\n")
    assert [column.samples for column in refused.value.columns] == [("Tasse",), ("01-02-2026",), ("0.5",)]
