import io
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
from starlette.testclient import TestClient

from sales_cases import TODAY, ads_export, income_row, month, order_row, sell
from sheet_files import money
from shops import CUP, MAT, cli, cli_json, give, give_rivals, write_table
from xuanpin.crises.service import report_crisis
from xuanpin.evidence.ingest import Owner
from xuanpin.evidence.service import import_uploads
from xuanpin.infra.keys import api_key
from xuanpin.plans.requests import PlanRequest
from xuanpin.plans.service import cancel_plan, draft_plan, order_plan
from xuanpin.products.service import get_product, product_ids
from xuanpin.products.tables import history
from xuanpin.render.xlsx import workbook
from xuanpin.reports.edits import edit_product
from xuanpin.reports.results import read_results
from xuanpin.reports.update import current_report
from xuanpin.results.service import map_sku
from xuanpin.server import create_app
from xuanpin_contracts.errors import NotFound


@pytest.fixture
def stocked(shop):
    give(shop, "products.csv", [product | {"goods": "general", "stock": 10} for product in (CUP, MAT)])
    give_rivals(shop, "CUP-1", "MAT-1")
    return shop


def result(shop, product_id="CUP-1"):
    (item,) = read_results(shop, product_id).items
    return item


def line(report, name):
    return next((each.basis, float(each.amount.amount)) for each in report.profit.lines if each.name == name)


def test_overlapping_files_count_once_and_make_no_products(each_database, stocked):
    orders, income = month("CUP-1", 40)
    give(stocked, "first.csv", income[:30])
    give(stocked, "second.csv", [*income[10:], income_row("26STRAY")])
    give(stocked, "orders.csv", [*orders, order_row("26NEW", "OTHER-9")])
    found = read_results(stocked)
    assert [(item.shop, item.units, item.payout) for item in found.items] == [("shopee-th", 40, money("11040 THB"))]
    assert [(each.sku, each.payout.amount) for each in found.unassigned] == [("OTHER-9", 0), (None, 276)]
    assert found.shops[0].payout == money("11316 THB")
    assert product_ids(stocked) == ["CUP-1", "MAT-1"]


def test_profit_is_the_payout_less_goods_handling_withdrawal_and_ads(stocked):
    sell(stocked, "CUP-1")
    per_cny = float(stocked.terms().rates.rate("THB"))
    before = result(stocked)
    assert float(before.net_profit.amount) == pytest.approx(60 * (276 * 0.998 - 12.5 * per_cny), abs=0.01)
    assert "result.ads_assumed" in [reason.code for reason in before.reasons]
    ads = ads_export(TODAY - timedelta(days=31), TODAY - timedelta(days=2), ("Listing of CUP-1", 77, 4200))
    import_uploads(stocked, [("ads.csv", ads.encode())], Owner())
    after = result(stocked)
    assert before.net_profit.amount - after.net_profit.amount == 4200
    assert (after.miss.params["line"], line(current_report(stocked, "CUP-1"), "ads")) == ("ads", ("measured", 69.98))


def test_the_calculator_on_learned_rates_gives_the_profit_that_was_made(stocked):
    orders, income = month("CUP-1", discount=40, affiliate=30, freight=25)
    income[:6] = [income_row(row["Order ID"], discount=40, refund=359, freight=25, fee=0) for row in income[:6]]
    give(stocked, "orders.csv", orders)
    give(stocked, "income.csv", income)
    report = current_report(stocked, "CUP-1")
    assert (report.profit.price, report.profit.price_source) == (money("359 THB"), "sales")
    assert float(report.profit.net_profit.amount) == pytest.approx(float(report.results[0].unit_profit.amount), abs=0.1)


def test_other_candidates_learn_the_fees_and_only_the_worse_of_the_other_rates(stocked):
    current_report(stocked, "MAT-1")
    sell(stocked, "CUP-1", 29, fee=140, affiliate=40, freight=55)
    assert not get_product(stocked, "MAT-1").outdated
    sell(stocked, "CUP-1", 60, ago=3, fee=140, affiliate=40, freight=55)
    assert get_product(stocked, "MAT-1").outdated
    mat = current_report(stocked, "MAT-1")
    assert line(mat, "fees") == ("measured", pytest.approx(140, abs=0.3))
    assert [line(mat, name)[0] for name in ("affiliates", "freight", "lost_orders")] == [
        "measured",
        "official",
        "assumed",
    ]


def test_a_losing_month_ends_the_test_and_removing_its_file_takes_that_back(stocked):
    imported = sell(stocked, "CUP-1", discount=160, affiliate=70)
    assert imported.products == ["CUP-1"] and not imported.files[0].unmatched
    report = current_report(stocked, "CUP-1")
    assert (report.results[0].decision, report.test_order) == ("quit", None)
    assert report.verdict in ("watch", "reject")
    assert cli("files", "remove", imported.files[0].id).exit_code == 0
    assert current_report(stocked, "CUP-1").verdict == "test"
    assert result(stocked).payout == money("0 THB")


def test_a_product_that_hardly_sells_is_watched_whatever_its_margin(stocked):
    edit_product(stocked, "CUP-1", {"stock": "50"})
    sell(stocked, "CUP-1", 3, over=120)
    report = current_report(stocked, "CUP-1")
    assert (report.verdict, report.reasons[0].code, report.results[0].decision) == ("watch", "result.poor", "quit")


def test_a_reorder_goes_into_the_plan_unless_a_crisis_stops_the_sale(stocked):
    sell(stocked, "CUP-1")
    sell(stocked, "MAT-1", 12)
    edit_product(stocked, "CUP-1", {"moq": "100"})
    current_report(stocked, "MAT-1")
    assert (result(stocked).decision, result(stocked).reorder_units) == ("reorder", 100)
    plan = draft_plan(stocked, PlanRequest(budget="9000"))
    assert [(item.product_id, item.units, item.reorder) for item in plan.items] == [("CUP-1", 100, True)]
    assert [(out.product_id, out.reason.code) for out in plan.left_out] == [("MAT-1", "result.on_sale")]
    report_crisis(stocked, "CUP-1", "有买家反映杯子爆炸，人被烫伤")
    assert (result(stocked).decision, result(stocked).reorder_units) == ("quit", None)


def test_goods_that_the_shops_own_platform_refuses_are_not_reordered(stocked):
    sell(stocked, "CUP-1")
    assert result(stocked).decision == "reorder"
    edit_product(stocked, "CUP-1", {"name": "Fashion braces"})
    assert (result(stocked).decision, result(stocked).reasons[0].code) == ("wait", "result.barred")


def test_an_ordered_plan_keeps_the_forecast_that_results_are_held_to(stocked):
    current_report(stocked, "CUP-1")
    plan = order_plan(stocked, PlanRequest(budget="9000", pin=["CUP-1"]))
    edit_product(stocked, "CUP-1", {"price_th": "350"})
    sell(stocked, "CUP-1", ago=-1)
    assert (result(stocked).forecast_kept_on, result(stocked).comparison[0].forecast) == (TODAY, money("399 THB"))
    cancel_plan(stocked, plan.id)
    assert (result(stocked).forecast_kept_on, result(stocked).comparison[0].forecast) == (None, money("350 THB"))


def test_results_count_the_tier_that_was_ordered_until_its_quote_is_corrected(stocked):
    edit_product(stocked, "CUP-1", {"cost": "10个起20 300个起10"})
    order_plan(stocked, PlanRequest(budget="20000", pin=["CUP-1=300"]))
    sell(stocked, "CUP-1", ago=-1)
    bulk = result(stocked)
    goods = next(line for line in bulk.comparison if line.line == "goods")
    assert bulk.unit_cost == money("10 CNY")
    assert abs(goods.forecast.amount - goods.actual.amount) < 1
    edit_product(stocked, "CUP-1", {"cost": "20"})
    assert result(stocked).unit_cost == money("20 CNY")
    assert result(stocked).net_profit.amount < bulk.net_profit.amount


def test_what_a_plan_ordered_and_has_not_sold_is_not_ordered_again(stocked):
    edit_product(stocked, "CUP-1", {"stock": ""})
    plan = order_plan(stocked, PlanRequest(budget="20000", pin=["CUP-1=300"]))
    sell(stocked, "CUP-1", ago=-1)
    assert (result(stocked).decision, result(stocked).reasons[-1].params) == ("wait", {"units": 296})
    cancel_plan(stocked, plan.id)
    assert result(stocked).decision == "reorder"
    assert cli("plans", plan.id, "--restore").exit_code == 0
    assert result(stocked).decision == "wait"


def test_a_reorders_cash_holds_the_ads_that_its_profit_assumes(stocked):
    edit_product(stocked, "CUP-1", {"stock": "0"})
    sell(stocked, "CUP-1")
    report = current_report(stocked, "CUP-1")
    ads = 399 * 0.08 / float(report.profit.exchange_rate)
    assert report.prospect.reorder and float(report.prospect.outlay) == pytest.approx(2.5 + ads, abs=0.2)


def test_a_crisis_is_priced_on_the_pace_of_the_orders_as_if_it_had_been_typed(stocked):
    sell(stocked, "CUP-1", 100)
    report_crisis(stocked, "CUP-1", "两小时内127篇差评")
    measured = current_report(stocked, "CUP-1")
    typed = edit_product(stocked, "CUP-1", {"monthly_units": str(measured.results[0].monthly_units)})
    assert measured.reassessment.money_at_risk == typed.reassessment.money_at_risk
    assert measured.reassessment.transcript == typed.reassessment.transcript


def test_a_plan_names_the_launch_cost_that_keeps_a_product_out(stocked):
    edit_product(stocked, "CUP-1", {"stock": "0", "fixed_cost": "30000"})
    left_out = {out.product_id: out.reason.code for out in draft_plan(stocked, PlanRequest(budget="200000")).left_out}
    assert left_out["CUP-1"] == "plan.out.launch"


def test_a_shop_with_no_rate_card_gets_its_results(stocked):
    orders, income = month("CUP-1", price=150_000, fee=30_000, freight=0, sign="Rp")
    give(stocked, "orders.csv", [row | {"Country": "ID"} for row in orders])
    give(stocked, "income.csv", income)
    assert give(stocked, "thai.csv", [income_row("26THAI")]).products == []
    item = result(stocked)
    assert (item.shop, item.payout, item.decision, item.miss) == ("shopee-id", money("7200000 IDR"), "reorder", None)


@pytest.mark.slow
def test_a_mapped_sku_counts_from_then_on_and_can_be_undone(each_database, stocked):
    sell(stocked, "cup red", 5)
    sell(stocked, "cup-1", 3)
    with pytest.raises(NotFound, match="No order"):
        map_sku(stocked, "cup blue", "CUP-1")
    assert cli_json("results", "CUP-1", "--map", "Cup Red")["items"][0]["units"] == 8
    assert map_sku(stocked, "cup-1", "MAT-1") == ["CUP-1", "MAT-1"]
    assert get_product(stocked, "CUP-1").outdated
    assert cli("undo", cli_json("history")["items"][0]["id"]).exit_code == 0
    sell(stocked, "cup red", 2, ago=0)
    assert result(stocked).units == 10
    assert cli_json("results", "CUP-1", "--unmap", "cup red")["items"][0]["units"] == 3


def test_nothing_of_a_buyer_is_kept_anywhere(stocked, tmp_path):
    orders, income = month("CUP-1", 5)
    orders[0]["Quantity"] = "Buyer-0812345678"
    files = [write_table(tmp_path / f"{n}.csv", rows) for n, rows in enumerate((orders, income))]
    import_uploads(stocked, [(file.name, file.read_bytes()) for file in files], Owner())
    current_report(stocked, "CUP-1")
    assert cli("backup", "backup.zip").exit_code == 0
    with zipfile.ZipFile("backup.zip") as backup:
        kept = [backup.read(name) for name in backup.namelist()]
    kept += [path.read_bytes() for path in stocked.settings.home.rglob("*") if path.is_file()]
    assert any(b"26CUP-1" in content for content in kept)
    assert not any(b"Buyer-" in content for content in kept)


def test_the_terminal_and_the_workbook_show_the_decision(stocked, monkeypatch):
    monkeypatch.setenv("XUANPIN_LANG", "en")
    assert "No orders or statements yet" in cli("results").stdout
    sell(stocked, "CUP-1")
    assert "Reorder 74" in cli("results").stdout
    assert "Week of" in cli("results", "CUP-1").stdout
    assert cli("results", "NOPE").exit_code == cli("results", "--map", "x").exit_code == 2
    workbook(stream := io.BytesIO(), [current_report(stocked, "CUP-1")], "en", "UTC")
    with zipfile.ZipFile(stream) as book:
        assert any(b"Shopee Thailand" in book.read(name) and b"Reorder" in book.read(name) for name in book.namelist())


@pytest.mark.slow
def test_rest_and_the_page_read_results_and_map_skus(stocked):
    sell(stocked, "<b>red/1", 5)
    client = TestClient(create_app(stocked), headers={"Authorization": f"Bearer {api_key(stocked)}"})
    assert client.get("/v1/results").json()["unassigned"][0]["sku"] == "<b>red/1"
    assert client.put("/v1/skus/%3Cb%3Ered%2F1", json={"product_id": "CUP-1"}).json()["items"][0]["units"] == 5
    assert client.delete("/v1/skus/%3Cb%3Ered%2F1").status_code == 204
    assert client.get("/v1/products/CUP-1/results").json()["items"] == []

    browser = TestClient(create_app(stocked), headers={"Origin": "http://testserver", "Accept": "text/html"})
    browser.post("/sign-in?lang=en", data={"key": api_key(stocked)})
    assert "&lt;b&gt;red/1" in browser.get("/results").text
    assert browser.post("/results", data={"sku": "<b>red/1", "product": "NOPE"}).status_code == 404
    page = browser.post("/results", data={"sku": "<b>red/1", "product": "MAT-1"}).text
    assert "25 more would tell" in page and "<rect" in page and "<b>red" not in page


def test_a_stock_that_was_given_falls_with_what_has_sold_since(stocked):
    edit_product(stocked, "CUP-1", {"stock": "120"})
    sell(stocked, "CUP-1")
    assert result(stocked).decision == "wait"
    evening = datetime.now(UTC).replace(hour=23) - timedelta(days=100)  # The next morning in the shop.
    with stocked.database.write() as connection:
        connection.execute(history.update().values(at=evening))
    assert result(stocked).decision == "reorder"
    since = result(stocked).reasons[-1]
    assert (since.code, since.params["day"]) == ("result.stock_since", str(evening.date() + timedelta(days=1)))


@pytest.mark.parametrize("stock", ["", "10"])
def test_a_reorder_that_was_placed_is_not_advised_again_before_the_next_export(stocked, stock):
    edit_product(stocked, "CUP-1", {"stock": stock, "lead_days": "5"})
    sell(stocked, "CUP-1")
    (before,) = current_report(stocked, "CUP-1").results
    plan = order_plan(stocked, PlanRequest(budget="20000"))
    assert get_product(stocked, "CUP-1").outdated
    after = result(stocked)
    assert (before.decision, after.decision) == ("reorder", "wait")
    assert (after.stock, after.forecast_kept_on) == (int(stock or 0) + before.reorder_units, None)
    cancel_plan(stocked, plan.id)
    assert result(stocked) == before


def test_a_crisis_is_priced_on_the_stock_that_is_left_as_if_it_had_been_typed(stocked):
    edit_product(stocked, "CUP-1", {"stock": "120"})
    with stocked.database.write() as connection:
        connection.execute(history.update().values(at=datetime.now(UTC) - timedelta(days=100)))
    sell(stocked, "CUP-1", 100)
    report_crisis(stocked, "CUP-1", "两小时内127篇差评")
    left = current_report(stocked, "CUP-1").reassessment
    typed = edit_product(stocked, "CUP-1", {"stock": "20"}).reassessment
    assert (left.money_at_risk, left.transcript) == (typed.money_at_risk, typed.transcript)
