import pytest

from shops import cli, cli_json, give
from xuanpin.evidence.browse import list_files
from xuanpin.evidence.delivery import Owner
from xuanpin.evidence.editing import store_change
from xuanpin.evidence.past import read_history
from xuanpin.products.commissions import read_commissions, set_commission
from xuanpin.products.service import get_product, product_ids
from xuanpin.render.html import report_html
from xuanpin.reports.edits import edit_product, move_file
from xuanpin.reports.searches import searches_for
from xuanpin.reports.sourcing import Rival, quotes_of, remove_quote, set_quote, set_rivals, start_product, typed_rivals
from xuanpin.reports.supposing import try_figures
from xuanpin.reports.update import current_report
from xuanpin_contracts.errors import BadInput

MAT = "毛毡桌垫"
ASIN = "B0ABCDEF12"
RIVALS = [Rival(price=str(price), sold="1.2k") for price in (459, 499, 429, 520, 479)]


@pytest.fixture
def mat(shop):
    return start_product(shop, MAT, {"weight": "150g"})


def supply(report):
    return report.supplier, report.cost and str(report.cost.amount)


def test_each_step_from_a_name_earns_the_next_verdict_and_changes_what_to_fetch_first(each_database, shop, mat):
    def step(report):
        first = searches_for(shop, MAT)[0]
        return report.verdict, first.source, first.market

    assert step(mat) == ("unknown", "shopee", "TH")
    assert step(set_rivals(shop, MAT, "TH", RIVALS, monthly=False)) == ("quote", "1688", None)
    assert step(set_quote(shop, MAT, "张姐", {"cost": "12.5"})) == ("test", "shopee", "VN")
    assert step(set_rivals(shop, MAT, "TH", [], monthly=False)) == ("unknown", "shopee", "TH")


def test_each_market_has_its_links_in_its_own_words_where_they_are_given(shop, mat):
    edit_product(shop, MAT, {"keyword_my": "alas meja & mat"})
    links = {(search.source, search.market): search.url for search in searches_for(shop, MAT)}
    assert links["lazada", "MY"] == "https://www.lazada.com.my/catalog/?q=alas%20meja%20%26%20mat"
    assert links["shopee", "VN"] == "https://shopee.vn/search?keyword=%E6%AF%9B%E6%AF%A1%E6%A1%8C%E5%9E%AB"
    assert links["trends", "VN"] is None


def test_a_name_given_again_is_the_same_product_with_its_figures(shop):
    give(shop, "sheet.csv", [{"sku": "CUP-1", "name": "Steel Cup", "cost": 10}])
    store_change(shop, "CUP-1", archived=True)
    assert start_product(shop, " steel  cup ").cost.amount == 10
    assert product_ids(shop) == ["CUP-1"]


@pytest.mark.parametrize("command", ["add", "report"])
def test_an_asin_that_a_product_carries_names_that_product(shop, command):
    start_product(shop, "CUP-1", {"asin": "B0ABCDEF12"})
    cli_json(command, "https://www.amazon.de/dp/B0ABCDEF12")
    assert product_ids(shop) == ["CUP-1"] and get_product(shop, "CUP-1").sheet.site == "amazon.de"


@pytest.mark.parametrize(
    ("name", "cells"),
    [(" ", {}), ("杯" * 101, {}), ("https://detail.1688.com/1", {}), ("..", {}), ("杯", {"cost": "x"})],
)
def test_a_mistake_makes_no_product(shop, name, cells):
    with pytest.raises(BadInput):
        start_product(shop, name, cells)
    assert product_ids(shop) == []


@pytest.mark.parametrize("by", ["edit", "sheet"])
def test_an_asin_and_its_export_join_the_product_that_began_as_a_name(shop, mat, by):
    if by == "edit":
        edit_product(shop, MAT, {"asin": ASIN})
    else:
        give(shop, "sheet.csv", [{"sku": MAT, "asin": ASIN}])
    give(
        shop, "export.csv", [{"ASIN": ASIN, "商品标题": "Felt desk mat", "价格($)": 12.99, "月销量": 900, "评分数": 40}]
    )
    assert product_ids(shop) == [MAT]
    assert current_report(shop, MAT).listing.monthly_sales == 900
    assert start_product(shop, f"https://www.amazon.com/dp/{ASIN}").product_id == MAT


def test_the_report_uses_the_best_supplier_for_a_test_order_and_names_them(shop, mat):
    set_rivals(shop, MAT, "TH", RIVALS, monthly=False)
    set_quote(shop, MAT, "张姐", {"cost": "60个起12块5 500个起11", "lead_days": "5"})
    report = set_quote(shop, MAT, "李工", {"cost": "10", "moq": "1000"})
    assert (*supply(report), report.test_order.quantity, len(report.deals)) == ("张姐", "12.5", 60, 3)
    assert "采用张姐的报价 12.5 元" in cli("show", MAT).stdout
    assert supply(set_quote(shop, MAT, "李工", {"cost": "10", "moq": "30"})) == ("李工", "10")
    assert supply(remove_quote(shop, MAT, "李工")) == ("张姐", "12.5")


def test_a_price_list_finds_products_by_name_even_those_added_after_it(shop):
    give(shop, "list.csv", [{"供应商": "张姐", "品名": name, "单价": 9, "起订量": 20} for name in (MAT, "杯垫")])
    assert supply(start_product(shop, MAT)) == ("张姐", "9")
    with pytest.raises(BadInput, match=r"from the file list\.csv"):
        remove_quote(shop, MAT, "张姐")
    assert supply(set_quote(shop, MAT, "张姐", {"cost": "11"})) == ("张姐", "11")


def test_a_new_quote_from_the_sheets_own_supplier_replaces_its_cost(shop, mat):
    edit_product(shop, MAT, {"cost": "10", "supplier": "张姐"})
    assert supply(set_quote(shop, MAT, "张姐", {"cost": "13"})) == ("张姐", "13")


@pytest.mark.parametrize("cost", ["面议", "600元/箱", "", "NaN"])
def test_a_quote_that_cannot_be_read_leaves_the_last_one_standing(shop, mat, cost):
    set_quote(shop, MAT, "张姐", {"cost": "12.5"})
    with pytest.raises(BadInput):
        set_quote(shop, MAT, "张姐", {"cost": cost})
    assert [str(quote.cost) for quote in quotes_of(shop, MAT)] == ["12.5 CNY"]


@pytest.mark.parametrize("typed", ["459", "459元/100", "0/100", "459/many", "159000/100"])
def test_a_rival_that_cannot_be_read_leaves_the_last_list_standing(shop, mat, typed):
    cli_json("rivals", MAT, "th", "฿499/1.2万", "--monthly")
    assert cli("rivals", MAT, "TH", "429/10", typed).exit_code == 2
    assert [(str(each.price), each.monthly_sold) for each in typed_rivals(shop, MAT, "TH")] == [("499 THB", 12_000)]


def test_a_typed_quote_is_undone_from_the_history(shop, mat):
    for cost in ("12.5", "125"):
        set_quote(shop, MAT, "张姐", {"cost": cost})
    assert cli("undo", cli_json("history", MAT)["items"][0]["id"]).exit_code == 0
    assert supply(current_report(shop, MAT)) == ("张姐", "12.5")


def test_what_was_typed_for_one_product_cannot_be_moved_to_another(shop, mat):
    """Whatever is typed there next would follow it."""
    start_product(shop, "随行杯")
    set_rivals(shop, MAT, "TH", RIVALS, monthly=False)
    with pytest.raises(BadInput, match="typed"):
        move_file(shop, list_files(shop)[0].id, Owner(product="随行杯"))


def test_a_typed_price_is_read_as_a_files_is(shop, mat):
    set_rivals(shop, MAT, "VN", [Rival(price="₫159.000 - ₫199.000", sold="1,2k")], monthly=False)
    with pytest.raises(BadInput, match="dong"):
        set_rivals(shop, MAT, "VN", [Rival(price="159", sold="1")], monthly=False)
    assert [(str(each.price), each.sold) for each in typed_rivals(shop, MAT, "VN")] == [("159000 VND", 1200)]


def test_a_cost_that_is_tried_is_used_and_one_that_is_kept_but_beaten_says_so(shop, mat):
    set_rivals(shop, MAT, "TH", RIVALS, monthly=False)
    set_quote(shop, MAT, "张姐", {"cost": "12.5"})
    standing, tried = try_figures(shop, MAT, {"cost": "30"})
    assert (standing.verdict, tried.verdict, supply(tried)) == ("test", "watch", (None, "30"))
    kept = edit_product(shop, MAT, {"cost": "30"})
    assert (supply(kept), kept.warnings[0].code) == (("张姐", "12.5"), "supply.passed_over")


def test_a_report_that_waits_for_evidence_has_the_links_in_its_files(shop, mat):
    link = searches_for(shop, MAT)[0].url
    assert cli_json("show", MAT)["searches"][0]["url"] == link
    assert f'href="{link}"' in report_html(mat, "zh", "UTC")
    set_rivals(shop, MAT, "TH", RIVALS, monthly=False)
    assert set_quote(shop, MAT, "张姐", {"cost": "12.5"}).searches == ()


def test_a_commission_is_undone_from_the_history(shop, mat):
    set_commission(shop, "tiktok-th", "12%")
    set_commission(shop, "tiktok-th", "21%")
    slip, first, *_ = cli_json("history")["items"]
    assert slip["changes"][0]["message"]["text"] == "12.00% → 21.00%"
    assert cli("undo", first["id"]).exit_code == 2
    current_report(shop, MAT)
    assert cli("undo", slip["id"]).exit_code == 0
    assert [own.commission for own in read_commissions(shop)] == [0.12]
    assert get_product(shop, MAT).outdated


def test_rivals_typed_for_another_market_add_it(shop, mat):
    assert set_rivals(shop, MAT, "PH", RIVALS, monthly=False).profit.market == "PH"


def test_the_history_tells_typed_entries_apart_by_what_was_typed(shop, mat):
    set_rivals(shop, MAT, "TH", RIVALS[:2], monthly=False)
    set_quote(shop, MAT, "张姐", {"cost": "125", "moq": ""})
    set_quote(shop, MAT, "张姐", {"cost": "12块5", "moq": "50个"})
    remove_quote(shop, MAT, "张姐")
    told = [item.summary.params["about"].removeprefix(f"{MAT} · ") for item in read_history(shop, MAT, limit=4)]
    assert told == ["张姐 (—)", "张姐 (12块5; 50个)", "张姐 (125)", "TH (459/1.2k 499/1.2k)"]
