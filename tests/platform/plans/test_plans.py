import io
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from sales_cases import month, sell
from shops import cli, cli_json, give
from xuanpin.infra.context import AppContext
from xuanpin.plans.requests import PlanRequest
from xuanpin.plans.service import cancel_plan, draft_plan, get_plan, order_plan, ordered_plans
from xuanpin.plans.tables import plans
from xuanpin.reports.service import get_report
from xuanpin.reports.update import current_report
from xuanpin.results.tables import forecasts
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.results import Forecast
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.read import read_file

ASKED = PlanRequest(budget="4000")


def bought(plan):
    return [item.product_id for item in plan.items]


def test_a_line_of_the_test_orders_size_has_the_test_orders_figures(shop, stocked):
    report = get_report(shop, "CUP-1")
    item = draft_plan(shop, PlanRequest(budget="9000", pin=["CUP-1"])).items[0]
    assert item.units == report.test_order.quantity
    assert abs(item.cash.amount - report.test_order.cash_needed.amount) < 0.1
    assert abs(item.max_loss.amount - report.test_order.max_loss.amount) < 0.1
    assert abs(report.prospect.earns - 10 - report.profit.net_profit_cny.amount) < 0.01


@pytest.mark.parametrize("zone", ["Etc/GMT-14", "Etc/GMT+12"])
def test_a_forecast_is_kept_on_the_shops_own_day(shop, stocked, zone):
    shop.settings = shop.settings.model_copy(update={"timezone": zone})
    day = order_plan(shop, ASKED).ordered_at.astimezone(ZoneInfo(zone)).date()
    with shop.database.read() as connection:
        assert {Forecast.model_validate_json(row.body).kept_on for row in connection.execute(forecasts.select())} == {
            day
        }


def test_what_was_ordered_is_not_bought_again_until_it_is_cancelled(each_database, shop, stocked):
    draft = draft_plan(shop, ASKED)
    ordered = order_plan(shop, ASKED, draft.digest)
    assert bought(ordered) == ["CUP-1", "MAT-1"] and get_plan(shop, ordered.id) == ordered
    assert [out.reason.code for out in draft_plan(shop, ASKED).left_out][:2] == ["plan.out.ordered"] * 2
    cancel_plan(shop, ordered.id)
    assert (draft_plan(shop, ASKED), ordered_plans(shop)) == (draft, [])


def test_the_history_says_who_ordered_cancelled_and_restored_a_plan(shop, stocked, client):
    plan = order_plan(shop, ASKED)
    assert cli("plans", plan.id, "--cancel").exit_code == cli("plans", plan.id, "--restore").exit_code == 0
    items = cli_json("history", "MAT-1")["items"][:3]
    assert [(item["action"], item["by"]) for item in items] == [
        (did, plan.ordered_by) for did in ("order", "cancel", "order")
    ]
    refused = cli("undo", items[0]["id"])
    assert refused.exit_code == 2 and f"plans {plan.id} --cancel" in refused.stderr
    assert ordered_plans(shop) == [plan]
    page = client.get("/history", headers={"Accept": "text/html"}).text
    assert f"Cancelled plan {plan.id}" in page
    assert page.count('name="item"') == len(cli_json("history")["items"]) - 3


def test_a_plan_is_ordered_only_as_it_was_seen_and_only_once(shop, stocked):
    pinned = PlanRequest(budget="4000", pin=["CUP-1=30"], strike=["MAT-1"])
    seen = draft_plan(shop, pinned).digest
    for request, refused in [(ASKED, True), (pinned, False), (pinned, True)]:
        if refused:
            with pytest.raises(BadInput, match="has changed since you saw it"):
                order_plan(shop, request, seen)
        else:
            order_plan(shop, request, seen)
    assert [bought(plan) for plan in ordered_plans(shop)] == [["CUP-1"]]


def test_no_money_is_put_on_a_report_that_facts_have_overtaken(shop, stocked):
    give(shop, "dearer.csv", [{"sku": "CUP-1", "cost": 95}, {"sku": "POT-1", "cost": 9}])
    assert bought(draft_plan(shop, ASKED)) == ["MAT-1"]
    assert [item["product_id"] for item in cli_json("plan", "--budget", 4000)["items"]] == ["POT-1", "MAT-1"]


def test_a_plan_is_not_ordered_on_a_card_that_has_been_edited_since(shop, stocked):
    seen = draft_plan(shop, ASKED).digest
    card = Path(cli("cards", "copy", "shopee-th").stdout.strip())
    card.write_text(card.read_text(encoding="utf-8").replace("0.2247", "0.7"), encoding="utf-8")
    with closing(AppContext.open()) as later, pytest.raises(BadInput, match="has changed"):
        order_plan(later, ASKED, seen)
    assert cli_json("plan", "--budget", 4000)["items"] == []


@pytest.mark.parametrize(("days", "again"), [(29, []), (31, ["CUP-1"])])
def test_a_reorder_holds_back_the_next_for_a_month_whatever_the_lead_time(shop, days, again):
    give(shop, "sheet.csv", [{"sku": "CUP-1", "cost": 10, "weight_g": 150, "stock": 0, "lead_days": 25}])
    sell(shop, "CUP-1")
    current_report(shop, "CUP-1")
    plan = order_plan(shop, ASKED)
    earlier = plan.model_copy(update={"ordered_at": plan.ordered_at - timedelta(days=days)})
    with shop.database.write() as connection:
        connection.execute(plans.update().values(body=earlier.model_dump_json()))
    assert current_report(shop, "CUP-1").results[0].decision == "reorder"
    assert bought(draft_plan(shop, ASKED)) == again


def test_a_shop_with_no_rate_card_is_restocked_on_what_its_units_earned(shop):
    give(shop, "sheet.csv", [{"sku": "CUP-1", "cost": 10, "stock": 5}])
    orders, income = month("CUP-1", price=150_000, fee=30_000, freight=0, sign="Rp")
    give(shop, "orders.csv", [row | {"Country": "ID"} for row in orders])
    give(shop, "income.csv", income)
    (result,) = current_report(shop, "CUP-1").results
    (item,) = order_plan(shop, ASKED).items
    assert (item.card, item.units, item.reorder) == ("shopee-id", result.reorder_units, True)
    assert (
        abs(item.expected_profit.amount - item.units * shop.terms().rates.convert(result.unit_profit, "CNY").amount) < 1
    )
    assert current_report(shop, "CUP-1").results[0].stock == 5 + item.units


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"budget": "lots"}, "lots"),
        ({"budget": "0"}, "must be from 1"),
        ({"budget": "1e308"}, "1e308"),
        ({"max_share": "40"}, "40"),
        ({"pin": ["CUP-1=0"]}, "strike it"),
        ({"pin": ["POT-1"]}, "cannot be pinned"),
        ({"strike": ["CUP-2"]}, "CUP-2"),
        ({"pin": ["CUP-1"], "strike": ["CUP-1"]}, "both pinned and struck"),
    ],
)
def test_a_request_that_makes_no_sense_is_refused_with_its_cause(shop, fields, cause):
    give(shop, "sheet.csv", [{"sku": "CUP-1"}, {"sku": "POT-1"}])
    with pytest.raises(BadInput, match=cause):
        draft_plan(shop, PlanRequest(**{"budget": "4000"} | fields))


def test_each_supplier_has_a_sheet_with_only_their_own_goods(stocked):
    pins = ["--pin", "CUP-1=50", "--pin", "MAT-1=30"]
    assert cli("plan", "--budget", "1万", *pins, "--ordered", "--out", "first.xlsx").exit_code == 0
    assert cli("plans", 1, "--out", "first.xlsx").exit_code == 2
    book = openpyxl.load_workbook("first.xlsx")
    assert book.sheetnames == ["采购计划", "未列入", "张姐", "=李工  A"]
    assert [row[:6] for row in book["张姐"].values][1:] == [
        ("CUP-1", "CUP-1", 50, 10, 500, "CNY"),
        ("合计", None, 50, None, 500, "CNY"),
    ]
    assert {cell.data_type for sheet in book for row in sheet.rows for cell in row} == {"s", "n"}


@pytest.mark.parametrize("language", ["zh", "en"])
def test_the_purchase_workbook_is_not_taken_for_a_price_list(stocked, monkeypatch, language):
    monkeypatch.setenv("XUANPIN_LANG", language)
    assert cli("plan", "--budget", 4000, "--out", "purchase.xlsx").exit_code == 0
    with pytest.raises(BadInput, match="xuanpin wrote"):
        read_file("purchase.xlsx", Path("purchase.xlsx").read_bytes(), ReadOptions())


def test_rest_goes_from_a_name_to_an_ordered_plan_and_back(client):
    made = client.post("/v1/products", json={"name": "felt mat 1/2", "sheet": {"weight_g": 150}})
    product = made.headers["location"]
    assert client.get(f"{product}/searches").json()["items"][0]["site"]["text"] == "Shopee 泰国"
    client.put(f"{product}/rivals/TH", json={"rivals": [{"price": 459 + n, "sold": "1.2k"} for n in range(5)]})
    assert client.put(f"{product}/quotes/A%2FB", json={"cost": 12.5, "moq": 30}).json()["verdict"] == "test"
    draft = client.get("/v1/plan", params={"budget": 4000}).json()
    ordered = client.post("/v1/plans", json={"budget": 4000, "digest": draft["digest"]})
    assert (ordered.status_code, ordered.json()["items"]) == (201, draft["items"])
    book = client.get(ordered.headers["location"], params={"format": "xlsx"})
    assert openpyxl.load_workbook(io.BytesIO(book.content)).sheetnames[-1] == "A B"
    assert client.delete(ordered.headers["location"]).status_code == 204
    restore = f"{ordered.headers['location']}/restore"
    assert (client.post(restore).json(), client.post(restore).status_code) == (ordered.json(), 404)
    assert client.delete(ordered.headers["location"]).status_code == 204
    assert client.delete(f"{product}/quotes/A%2FB").status_code == 204
    assert client.get("/v1/plans").json()["items"] == client.get(f"{product}/quotes").json()["items"] == []
