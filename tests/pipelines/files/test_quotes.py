from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sheet_files import faults, money, only, read, workbook
from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.files.values.amounts import parse_grams, parse_money
from xuanpin_pipelines.files.values.quotes import parse_days, parse_quote, parse_units, plain_weight


def quote(text):
    return parse_quote(text, lambda amount: parse_money(amount, "CNY"))


@pytest.mark.parametrize(
    ("cost", "texts"),
    [
        (
            "12.5",
            "12块5|12块5毛|十二块五|12块半|12元5角|十二块五一个|12.5一个|每个12.5|一个12块5|单价12.5元|12.5/pcs|十二点五元",
        ),
        (
            "12.5",
            "12.5含税|含税12.5|12.5包邮|12.5不含运|12.5元含税不含运费|12.5+运费|12.5（运费另算）|12.5 含2元运费"
            "|12.5含13%税",
        ),
        (
            "12.5",
            "约12.5|12.5左右|12.5元/个 满200个包邮|12.5 量大从优|12.5 一件代发|EXW 12.5 RMB|12.5元/个，50个/箱"
            "|12.5江浙沪包邮",
        ),
        ("12.55", "12块5毛5|12块55|十二块五毛五"),
        ("12.05", "12块05|12块零5分|十二块零五"),
        ("0.8", "8毛|八毛钱|8角"),
        ("2.5", "两块五|2块5"),
        ("15", "12-15|12~15元|¥12-¥15|12到15块|12.5－15|12块5-15|15-12|12元至15元/个"),
        (
            "14.5",
            "12.5+2运费|12.5元+运费2元|12.5 运费另加2|12块5加2块运费|12.5，运费2元/个|12.5+2元/个运费|12.5（运费2元）",
        ),
    ],
)
def test_a_price_is_read_as_a_supplier_writes_it(cost, texts):
    assert {text: quote(text).cost.amount for text in texts.split("|")} == dict.fromkeys(
        texts.split("|"), Decimal(cost)
    )


@pytest.mark.parametrize(
    "text",
    [
        "12.5（100个起）",
        "100个起12.5",
        "12.5元100件起批",
        "12块5 一百个起",
        "12.5 MOQ:100pcs",
        "起订量100 单价12.5",
        "12.5/100个起",
    ],
)
def test_a_least_order_comes_with_its_price(text):
    assert (quote(text).cost, quote(text).moq, quote(text).tiers) == (money("12.5 CNY"), 100, ())


@pytest.mark.parametrize(
    ("text", "moq"),
    [
        ("100个起12.5 500个起11", 100),
        ("500个起11元，100个起12块5", 100),
        ("12.5（100个起）/ 11（500个起）", 100),
        ("100-499件 ¥12.5；≥500件 ¥11", 100),
        ("100个12.5 500个11", 100),
        ("100+: 12.5\n500+: 11", 100),
        ("12.5@100, 11@500", 100),
        ("12.5，500个以上11", None),
        ("500个以下12.5 500个以上11", None),
    ],
)
def test_tiers_are_read_at_the_smallest_order(text, moq):
    terms = quote(text)
    assert (terms.cost, terms.moq) == (money("12.5 CNY"), moq)
    assert [(tier.units, tier.cost) for tier in terms.tiers] == [(500, money("11 CNY"))]


@pytest.mark.parametrize(
    ("text", "cost", "pack"),
    [
        *(
            (text, "12.5 CNY", 12)
            for text in ("150元/打", "150一打", "一百五一打", "一打150", "每打150元", "150 RMB per dozen")
        ),
        *(
            (text, "12 CNY", 50)
            for text in ("600元/箱（50个）", "600/箱 50个/箱", "一箱50个600元", "600一箱，每箱50个", "600元/50个")
        ),
        ("600元/箱+50运费 箱规50", "13 CNY", 50),
        ("100元/打", "8.3334 CNY", 12),
        ("US$1.2-1.5/pc", "1.5 USD", None),
    ],
)
def test_a_lots_price_becomes_one_units(text, cost, pack):
    assert (quote(text).cost, quote(text).pack) == (money(cost), pack)


@pytest.mark.parametrize(
    ("cause", "texts"),
    [
        ("how many", "600元/箱|600一箱|12.5 两箱起"),
        ("names no price", "面议|价格面议|100个起"),
        ("whole order", "12.5 运费8元|12.5+200运费"),
        ("one unit or", "48个一箱 600元|30元 50个装|3个10元|100个 12.5"),
        ("decimal point", "50个起125 200个起11|50个起12.5 200个起1.1"),
        ("several prices", "12.5 15|含税14 不含税12.5|100个起11 500个起12.5|12.5/11/10"),
        (
            "",
            "大号15 小号12|十几块|12块多|12.5起|两三块|12.5+2|20打9折|12.5 开票加13%|2026-12-15|12月15日"
            "|30元/公斤|12.5+运费10元/kg",
        ),
        ("", "-5|1e308|inf|1.299"),
    ],
)
def test_a_quote_that_could_mean_two_things_is_refused_with_its_cause(cause, texts):
    for text in texts.split("|"):
        reading = read(workbook([["sku", "采购价", "重量"], ["A", text, 350]]))
        assert reading.records[0].model_fields_set == {"product_id", "sku", "weight_g"}, text
        ((row, message),) = faults(reading)
        assert row == 2 and cause in message


@pytest.mark.parametrize(
    ("grams", "texts"),
    [
        (
            350,
            "7两|七两|约350g|350g左右|300-350g|0.3~0.35kg|300g-0.35kg|毛重350克|净重300g 毛重350g|350g(含包装)"
            "|三百五十克|0.7斤",
        ),
        (250, "半斤|5两|不到半斤"),
        (600, "1斤2两|一斤二两|1斤2|1.2斤|十二两"),
        (750, "一斤半|1斤半"),
        (100, "二两|2两"),
        (1000, "两斤|一千克|1公斤|每个1kg"),
    ],
)
def test_a_weight_is_read_as_a_supplier_writes_it(grams, texts):
    assert {text: parse_grams(plain_weight(text)) for text in texts.split("|")} == dict.fromkeys(
        texts.split("|"), grams
    )


@pytest.mark.parametrize("text", ["净重300g", "一斤多", "15kg/箱", "三四两"])
def test_a_weight_that_is_not_one_parcels_is_refused(text):
    with pytest.raises(BadInput):
        parse_grams(plain_weight(text))


def test_least_orders_and_lead_times():
    orders = {
        "100": 100,
        "100个起": 100,
        "两百件": 200,
        "5打": 60,
        "一箱": 40,
        "2箱起订": 80,
        "1千": 1000,
        "一件代发": 1,
    }
    assert {text: parse_units(text, 40) for text in orders} == orders
    days = {
        "7": 7,
        "7-10天": 10,
        "两周": 14,
        "5个工作日": 7,
        "现货": 0,
        "48小时内发货": 2,
        "半个月": 15,
        "一个月左右": 30,
    }
    assert {text: parse_days(text) for text in days} == days


@given(st.lists(st.tuples(st.integers(2, 10**5), st.integers(10, 100)), min_size=1, max_size=4), st.data())
def test_any_ladder_that_falls_up_to_tenfold_reads_back(steps, data):
    scale = data.draw(st.sampled_from([1, 10, 100]))
    units = sorted({count for count, _ in steps})
    ladder = list(zip(units, sorted((Decimal(price) / scale for _, price in steps), reverse=True), strict=False))
    spelling = data.draw(st.sampled_from(["{0}个起{1}", "{1}元（{0}件以上）", "≥{0} ¥{1}", "{0}pcs+ {1}/pc"]))
    terms = quote("；".join(spelling.format(*step) for step in data.draw(st.permutations(ladder))))
    assert [(terms.moq, terms.cost.amount), *((tier.units, tier.cost.amount) for tier in terms.tiers)] == ladder


@given(
    st.lists(
        st.sampled_from([*"0125.,-+/ ()块元毛个起打箱一两十零万点半斤≥$k", "运费", "以上", "500"]), max_size=12
    ).map("".join)
)
def test_any_text_gives_a_value_or_a_cause(text):
    for parse in (quote, parse_units, parse_days, plain_weight):
        with suppress(BadInput):
            parse(text)


def test_a_sheet_takes_the_terms_from_the_cell_or_from_their_columns():
    product = only("货号,单价,单位,装箱数,起订量,运费,交期,重量\nA,600,箱,50,2箱,包邮,7-10天,半斤\n")
    assert (product.cost, product.pack, product.moq, product.lead_days) == (money("12 CNY"), 50, 100, 10)
    assert only("货号,单价,运费\nA,12.5,2\n").cost == money("14.5 CNY")
    product = only("货号,采购价,起订量\nA,100个起12.5 500个起11 1000个起10,500\n")
    assert (product.cost, product.moq, [tier.units for tier in product.tiers]) == (money("11 CNY"), 500, [1000])


@pytest.mark.parametrize(
    ("column", "cell"), [("cost", "NaN"), ("cost", "1e12"), ("stock", "1000000000000"), ("重量", "nan")]
)
def test_an_impossible_figure_is_refused(column, cell):
    reading = read(f"sku,{column}\nA,{cell}\n")
    assert reading.records[0].model_fields_set == {"product_id", "sku"}
    assert [row for row, _ in faults(reading)] == [2]


def test_a_price_list_gives_a_quote_for_each_supplier():
    reading = read(
        "品名,供应商,100-499个,≥500个,交期\n风扇,甲厂,12.5,11,7天\n风扇,乙厂,12块8,,现货\n杯子,甲厂,面议,,\n"
    )
    assert [(q.product, q.supplier, q.cost, q.moq, len(q.tiers), q.lead_days) for q in reading.records] == [
        ("风扇", "甲厂", money("12.5 CNY"), 100, 1, 7),
        ("风扇", "乙厂", money("12.8 CNY"), 100, 0, 0),
    ]
    assert (reading.kind, [row for row, _ in faults(reading)]) == ("quotes", [4])
    assert read("品名,报价,起订量\n风扇,12,50\n").kind == "quotes"
    assert read("sku,供应商,采购价,泰国售价\nA,甲厂,12,299\n").kind == "candidates"
