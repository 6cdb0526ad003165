from pathlib import Path

import pytest

from sheet_files import faults, money, only, read, workbook
from xuanpin.render.csv import csv_bytes
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.product import Candidate
from xuanpin_pipelines.files.readers.candidates import COLUMNS, candidate_cells, edit_candidate

CLEAN = "sku,name,cost,weight_g,price_th\nFAN-1,风扇,22.5,1200,1299\n"
FAN = Candidate(
    product_id="FAN-1", sku="FAN-1", name="风扇", cost=money("22.5 CNY"), weight_g=1200, price_th=money("1299 THB")
)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("gbk"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "，"),
        CLEAN.replace(",", " | "),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "选品清单, 十二月\n\n" + CLEAN + ",,,,\n\n",
        CLEAN + CLEAN,
        f"```csv\n{CLEAN}```\n",
        "sku;name;cost;weight_g;price_th\nFAN-1;风扇;22,5;1.200;1.299\n",
        'SKU, Name, Cost, Weight (g), Price TH\nFAN-1, 风扇, ¥22.50, 1.2kg, "฿1,299"\n',
        "货号*,商品名称,采购价（元/件）,重量(单位:kg),售价（泰国）\nＦＡＮ－１,风扇,２２．５,1.2,1299泰铢\n",
        "sku,名称,成本,weight_kg,泰国售价(THB),备注\nFAN-1,风扇,22.5元,1.2,1299,好看\n",
        "sku,名称,成本,重量,泰国售价\n,-,元,kg,泰铢\nFAN-1,风扇,22.5,1.2,1299\n",
        workbook(
            [["说明"]],
            [["清单"], [], ["", "SKU", "名称", "采购价", "重量", "泰国售价"], ["", "FAN-1", "风扇", 22.5, 1200, 1299]],
        ),
    ],
    ids=range(16),
)
def test_a_sheet_reads_the_same_however_it_is_saved(content):
    assert only(content) == FAN


def test_every_field_of_a_candidate_has_a_column():
    assert set(COLUMNS) == set(Candidate.model_fields) - {"product_id", "tiers"}  # Tiers are in the cost.


def test_only_the_sheets_own_columns_are_set():
    assert only("sku,cost,stock\nA,5,\n").model_fields_set == {"product_id", "sku", "cost", "tiers", "stock"}


def test_a_bare_cost_is_yuan_unless_the_sheet_says_otherwise():
    assert only("sku,cost\nA,5\n", currency="SGD").cost == money("5 CNY")
    assert only("sku,cost (USD)\nA,5\n").cost == money("5 USD")
    assert only("sku,cost,币种\nA,5,美元\n").cost == money("5 USD")
    assert only("sku,固定成本(万元)\nA,1.5\n").fixed_cost == money("15000 CNY")


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("cost", "0", "above 0"),
        ("cost", "#N/A", "formula"),
        ("cost", "1.299", "could be 1299"),
        ("重量", "0.35", "add its unit"),
        ("越南售价", "199", "too few dong"),
        ("泰国关键词", "?????", "lost its letters"),
        ("尺寸", "0.3*0.2*0.1", "add its unit"),
        ("duty_rate", "1", "1% or 100%"),
        ("stock", "2.5", "whole"),
        ("duty_rate", "5", "5%"),
        ("关税(%)", "0.05", "unclear"),
        ("goods", "危险品", "not one of"),
        ("goods", "普货;液体", "contradicts"),
    ],
)
def test_a_bad_cell_is_named_and_changes_nothing_and_its_row_is_kept(column, cell, cause):
    reading = read(f"清单\nsku,{column},name\nA,\n\nB,{cell},fan\nC,\n")
    assert reading.records[1].model_fields_set == {"product_id", "sku", "name"}
    ((row, message),) = faults(reading)
    assert row == 5
    assert cause in message


@pytest.mark.parametrize("cell", ["BACKPACKER", "https://amzn.to/3abc", "B0ABCDEF12,1"])
def test_a_row_whose_product_is_in_doubt_is_left_out(cell):
    reading = read(f"sku,asin\nA,\nB,{cell}\nC,\n")
    assert ([record.product_id for record in reading.records], faults(reading)[0][0]) == (["A", "C"], 3)


@pytest.mark.parametrize("line", ["合计,5", "制表人：小王,", "Exported on Monday,", "6.90123E+12,5", ",5"])
def test_totals_footnotes_and_ruined_ids_are_not_products(line):
    reading = read(f"sku,cost\nA,5\n{line}\n")
    assert len(reading.records) == 1
    assert [row for row, _ in faults(reading)] == [3]


def test_a_stray_quotation_mark_does_not_swallow_later_rows():
    reading = read('sku,name,cost\nA,"Pro fan,5\nB,cup,6\n')
    assert [record.cost for record in reading.records] == [money("5 CNY"), money("6 CNY")]
    assert [row for row, _ in faults(reading)] == [2]


def test_a_header_that_is_not_understood_is_reported():
    messages = [message for _, message in faults(read("sku,wieght,颜色,,成本(分)\nA,5,红,x,7\n"))]
    assert "no known unit" in messages.pop(0)
    assert 'did you mean "weight_g"' in messages[0]
    assert "颜色" in messages[1]
    assert "column 4 has no header" in messages[2]


def test_two_cost_columns_must_agree():
    reading = read("sku,采购价,成本\nA,5,\nB,,6\nC,5,7\n")
    assert [record.cost for record in reading.records] == [money("5 CNY"), money("6 CNY"), None]
    assert [row for row, _ in faults(reading)] == [4]


def test_the_first_row_of_an_id_stands():
    reading = read("sku,cost\nA,5\nA,5\nA,6\n")
    assert [record.cost for record in reading.records] == [money("5 CNY")]
    assert [row for row, _ in faults(reading)] == [4]


def test_the_asin_is_the_id_whether_typed_linked_or_short_of_its_zero():
    linked = only("asin,sku\nhttps://www.amazon.de/Fan/dp/B0ABCDEF12?th=1,S\n")
    assert (linked.product_id, linked.site) == ("B0ABCDEF12", "amazon.de")
    assert only(workbook([["asin"], [306406152]])).product_id == "0306406152"
    assert only("sku,链接\nS,https://detail.1688.com/offer/1.html\n").product_id == "S"


def test_a_bare_list_of_asins_is_a_sheet():
    reading = read("B0ABCDEF12\namazon.com/dp/B0ABCDEF13\n", "list.txt")
    assert [record.product_id for record in reading.records] == ["B0ABCDEF12", "B0ABCDEF13"]


def test_a_sheet_without_ids_says_so():
    with pytest.raises(BadInput, match="no asin or sku"):
        read("名称,采购价,售价\n风扇,22,399\n")


def test_goods_certificates_and_sizes_are_typed_in_either_language():
    record = only(
        "sku,货物类型,认证,长(mm),宽(mm),高(mm)\nA,充电宝、Bluetooth.,泰国TISI认证 UN 38.3；泰国FDA,300,200,100\n"
    )
    assert record.goods == ("power_bank", "radio")
    assert record.certificates == ("TISI认证", "UN 38.3", "泰国FDA")
    assert record.size_cm == (30, 20, 10)


def test_a_workbook_is_read_as_it_is_shown():
    def finish(book, sheet):
        sheet.write(1, 1, 3.5, book.add_format({"num_format": '"$"#,##0.00'}))
        sheet.write_formula(3, 1, "=1/0", None, "#DIV/0!")
        sheet.merge_range(1, 2, 2, 2, "风扇")

    reading = read(workbook([["sku", "cost", "group"], ["A"], ["B", 2.125], ["C"]], finish=finish))
    assert [(record.cost, record.group) for record in reading.records] == [
        (money("3.5 USD"), "风扇"),
        (money("2.125 CNY"), "风扇"),
        (None, None),
    ]
    assert [row for row, _ in faults(reading)] == [4]


@pytest.mark.parametrize("headers", [list(COLUMNS), list(COLUMNS.values())])
def test_an_exported_sheet_imports_unchanged(headers):
    cells = {
        "name": "=SUM(A1)",
        "keyword": "@风扇;-x",
        "cost": "$25.5/打 10打起，100打起24",
        "weight": "1.1250 g",
        "尺寸": "3x2x1",
    }
    more = {"price_vn": "199000", "duty_rate": "12.5%", "goods": "带电,无线", "certificates": "TISI", "stock": "0"}
    product = edit_candidate(FAN, cells | more | {"site": "德国站", "交期": "7天", "供应商": "甲厂"})
    assert only(csv_bytes([headers, list(candidate_cells(product).values())])) == product


def test_an_edit_changes_or_clears_only_its_cells():
    edited = edit_candidate(FAN, {"采购价": "18", "weight_g": ""})
    assert (edited.cost, edited.weight_g, edited.price_th) == (money("18 CNY"), None, FAN.price_th)


@pytest.mark.parametrize("cells", [{"cost": "cheap"}, {"colour": "red"}, {"sku": "FAN-2"}, {"cost": "NaN"}])
def test_an_edit_that_is_bad_or_changes_the_id_is_refused(cells):
    with pytest.raises(BadInput):
        edit_candidate(FAN, cells)


def test_a_product_known_by_its_sku_can_be_given_an_asin():
    edited = edit_candidate(FAN, {"asin": "B0ABCDEF12"})
    assert (edited.product_id, edited.asin) == ("FAN-1", "B0ABCDEF12")


def test_the_old_xls_format_is_read_without_its_hidden_sheet():
    reading = read(Path(__file__).with_name("candidates.xls").read_bytes(), "candidates.xls")
    assert [(r.product_id, r.cost, r.weight_g, r.group, r.keyword_th) for r in reading.records] == [
        ("FAN-1", money("22.5 CNY"), 1200, "小家电", "พัดลม"),
        ("1001", money("2.125 CNY"), 350, "小家电", None),
    ]


@pytest.mark.parametrize(
    ("header", "cell", "field", "value"),
    [
        ("采购价", "约22元", "cost", money("22 CNY")),
        ("采购价", "22元/把（包邮）", "cost", money("22 CNY")),
        ("采购价", "询价中", "cost", None),
        ("重量", "350克左右", "weight_g", 350),
        ("尺寸", "300mm*200*100", "size_cm", (30, 20, 10)),
        ("关键词(泰语)", "พัดลม", "keyword_th", "พัดลม"),
        ("price_my_rm", "39.9", "price_my", money("39.9 MYR")),
        ("关税", "100%", "duty_rate", 1),
        *(("关键词", f"随行杯{mark}保温杯", "keywords", ("随行杯", "保温杯")) for mark in (*";,，、/|", " #")),
        ("关键词", "AC/DC 10,000mAh", "keywords", ("AC/DC 10,000mAh",)),
    ],
)
def test_a_cell_typed_carelessly_means_what_it_says(header, cell, field, value):
    assert getattr(only(workbook([["sku", header], ["A", cell]])), field) == value


@pytest.mark.parametrize("header", ["采购价(元/箱)", "采购价(元/千个)", "成本(100个)", "重量(kg/箱)", "库存(箱)"])
def test_a_cartons_figure_is_not_taken_for_one_units(header):
    reading = read(f"sku,{header}\nA,12\n")
    assert reading.records[0].model_fields_set == {"product_id", "sku"}
    assert "was not read" in faults(reading)[0][1]


def test_a_price_headed_as_taxed_is_pointed_out():
    assert "import tax" in faults(read("sku,泰国售价(含税)\nA,399\n"))[0][1]
    assert only("sku,泰国售价(不含税),采购价(含税)\nA,399,22\n").price_th == money("399 THB")


def test_a_large_weight_among_kilograms_is_not_taken_for_grams():
    reading = read("sku,重量\nA,12\nB,0.5\nC,1.2\nD,350\n")
    assert [record.weight_g for record in reading.records] == [None, None, None, 350]
    assert [record.weight_g for record in read("sku,重量\nA,12\nB,350\n").records] == [12, 350]
    assert only("sku,重量,重量单位\nA,12,kg\n").weight_g == 12000


def test_a_unit_above_the_table_must_go_in_the_header_unless_it_changes_nothing():
    for title in ("单位：美元", "重量单位:KG"):
        with pytest.raises(BadInput, match="above the table"):
            read(f"{title}\nsku,采购价,重量\nA,22,12\n")
    assert only("单位：元\nsku,采购价\nA,22\n").cost == money("22 CNY")
    assert only("单位：美元\nsku,采购价(美元)\nA,22\n").cost == money("22 USD")


def test_a_table_pasted_under_another_is_read_by_its_own_header():
    reading = read("sku,采购价,重量\nA,22,350\n\n货号,重量,采购价\nB,200,23\nC,x,1\n")
    assert [(r.cost, r.weight_g) for r in reading.records[:2]] == [(money("22 CNY"), 350), (money("23 CNY"), 200)]
    assert [row for row, _ in faults(reading)] == [6]


def test_a_sheet_with_costs_is_not_notes_for_having_a_column_of_text():
    assert read("sku,采购价,正文\nA,22,好\n").kind == "candidates"
