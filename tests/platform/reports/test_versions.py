"""When a product gets a new report, and when it keeps the one it has."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from shops import CUP, MAT, cli, give, give_rivals, note_rows
from xuanpin.crises.service import report_crisis
from xuanpin.evidence.editing import store_change
from xuanpin.reports.edits import edit_product
from xuanpin.reports.service import get_report, ranking
from xuanpin.reports.supposing import what_if
from xuanpin.reports.update import current_report
from xuanpin_pipelines.stages import Stages

pytestmark = pytest.mark.usefixtures("each_database")


@pytest.fixture
def shop(each_database, shop):
    give(shop, "sheet.csv", [CUP, MAT])
    give_rivals(shop, "CUP-1")
    return shop


def test_importing_the_same_files_again_keeps_the_report_even_from_another_path(shop):
    rows = note_rows("随行杯", 40, "positive")
    give(shop, "notes.csv", rows)
    first = current_report(shop, "CUP-1")
    for name, content in [("notes.csv", rows), ("copy.csv", rows), ("sheet.csv", [CUP, MAT])]:
        give(shop, name, content)
    assert current_report(shop, "CUP-1") == first


def test_each_change_is_a_new_version_and_the_old_one_stays(shop):
    first = current_report(shop, "CUP-1")
    for cost, expected in [(200, (2, "reject")), (10, (3, "test"))]:
        give(shop, "sheet.csv", [CUP | {"cost": cost}])
        report = current_report(shop, "CUP-1")
        assert (report.version, report.verdict) == expected
    assert get_report(shop, "CUP-1", 1) == first.model_copy(update={"outdated": True})


def test_evidence_outside_the_window_keeps_the_report(shop):
    give(shop, "notes.csv", note_rows("随行杯", 40, "positive"))
    current_report(shop, "CUP-1")
    give(shop, "old.csv", note_rows("随行杯", 40, "negative", ago=timedelta(days=600)))
    assert current_report(shop, "CUP-1").version == 1


def test_a_changed_setting_makes_a_new_version(shop):
    current_report(shop, "CUP-1")
    shop.settings = shop.settings.model_copy(update={"target_margin": 0.9})
    assert current_report(shop, "CUP-1").verdict == "watch"


def test_a_report_never_replaces_one_that_was_made_from_later_facts(shop, monkeypatch):
    usual, edits = Stages.scrape, [{"cost": "200"}]

    def scrape(self):
        if edits:
            edit_product(shop, "CUP-1", edits.pop())
        return usual(self)

    monkeypatch.setattr(Stages, "scrape", scrape)
    report = current_report(shop, "CUP-1")
    assert (report.version, report.verdict) == (1, "reject")


def test_a_fact_that_comes_during_the_crew_leaves_the_report_outdated_and_the_crew_runs_once(shop, monkeypatch):
    usual, crews = Stages.scrape, []

    def scrape(self):
        crews.append(give(shop, "quote.csv", [{"sku": "CUP-1", "cost": 200}]))
        return usual(self)

    monkeypatch.setattr(Stages, "scrape", scrape)
    report = current_report(shop, "CUP-1")
    assert (len(crews), report.verdict, report.outdated) == (1, "test", True)


@pytest.mark.parametrize(
    "fact",
    [
        lambda shop: give(shop, "quote.csv", [{"sku": "CUP-1", "cost": 200}]),
        lambda shop: give(shop, "notes.csv", note_rows("随行杯", 3, "positive")),
        lambda shop: give(shop, "offers.csv", [{"title": "Steel cup", "price": "399 THB"}], product="CUP-1"),
        lambda shop: report_crisis(shop, "CUP-1", negative_notes=40),
    ],
)
def test_a_report_that_a_fact_has_overtaken_says_so_until_it_is_made_again(shop, fact):
    def outdated():
        return {row.product_id for row in ranking(shop) if row.outdated}, get_report(shop, "CUP-1").outdated

    for product_id in ("CUP-1", "MAT-1"):
        current_report(shop, product_id)
    assert outdated() == (set(), False)
    fact(shop)
    assert outdated() == ({"CUP-1"}, True)
    assert "已过时" in cli("show", "CUP-1").stdout
    current_report(shop, "CUP-1")
    assert outdated() == (set(), False)


def test_runs_racing_on_one_product_store_one_version(shop):
    with ThreadPoolExecutor(6) as pool:
        assert {report.version for report in pool.map(lambda _: current_report(shop, "CUP-1"), range(6))} == {1}


def test_a_what_if_leaves_later_evidence_out_and_is_not_stored(shop):
    give(shop, "notes.csv", note_rows("随行杯", 40, "positive", ago=timedelta(days=20), over=timedelta(days=20)))
    current_report(shop, "CUP-1")
    earlier = what_if(shop, "CUP-1", as_of=datetime.now(UTC) - timedelta(days=10.2), cards=["shopee-th"])
    assert (earlier.sentiment.counted, earlier.version) == (20, None)
    assert [market.card for market in earlier.markets] == ["shopee-th"]
    assert get_report(shop, "CUP-1").version == 1


def test_archived_products_and_excluded_brands_leave_the_ranking(shop):
    listings = [
        {"ASIN": f"B0AAAAAAA{i}", "品牌": brand, "商品标题": "Cup", "价格($)": 20, "评分数": 5, "月销量": 9}
        for i, brand in enumerate(["Big Name", "Other"])
    ]
    for product_id in ["CUP-1", "MAT-1", *give(shop, "export.csv", listings).products]:
        current_report(shop, product_id)
    store_change(shop, "MAT-1", archived=True)
    shop.settings = shop.settings.model_copy(update={"excluded_brands": ("big name",)})
    assert [row.product_id for row in ranking(shop)] == ["CUP-1", "B0AAAAAAA1"]
