import pytest

from shops import CUP, MAT, cli, cli_json, write_table
from xuanpin.products.service import get_product


@pytest.fixture(autouse=True)
def stocked(tmp_path, monkeypatch):
    monkeypatch.setenv("XUANPIN_LANG", "en")
    cli_json("report", write_table(tmp_path / "sheet.csv", [CUP | {"keyword_th": "แก้ว น้ำ"}, MAT | {"name": "=1+1"}]))


def test_edit_changes_a_figure_and_reports_again():
    report = cli_json("edit", "CUP-1", "采购价=200元")
    assert (report["version"], report["verdict"]) == (2, "reject")


@pytest.mark.parametrize("change", ["cost", "cost=cheap", "colour=red", "sku=OTHER"])
def test_a_bad_edit_changes_nothing(shop, change):
    before = get_product(shop, "CUP-1")
    assert cli("edit", "CUP-1", "weight=5g", change).exit_code == 2
    assert get_product(shop, "CUP-1") == before


@pytest.mark.parametrize("name", ["mine.xlsx", "mine.csv"])
def test_the_exported_sheet_imports_unchanged_and_is_never_overwritten(shop, name):
    before = [get_product(shop, product_id).sheet for product_id in ("CUP-1", "MAT-1")]
    assert cli("sheet", name).exit_code == 0
    assert cli_json("import", name)["problems"] == []
    assert [get_product(shop, product_id).sheet for product_id in ("CUP-1", "MAT-1")] == before
    assert cli("sheet", name, "--empty").exit_code == 2


def test_an_archived_product_comes_back_with_its_report():
    cli("archive", "MAT-1")
    assert [report["product_id"] for report in cli_json("report")["reports"]] == ["CUP-1"]
    cli("archive", "MAT-1", "--undo")
    assert len(cli_json("show")["reports"]) == 2


def test_searches_link_to_what_is_missing_or_ask_for_the_words():
    found = {(s["source"], s["market"]): s["url"] for s in cli_json("searches", "CUP-1")["searches"]}
    assert found["trends", "TH"].endswith("geo=TH&q=%E0%B9%81%E0%B8%81%E0%B9%89%E0%B8%A7%20%E0%B8%99%E0%B9%89%E0%B8%B3")
    assert found["trends", "VN"] is None
    assert found["xiaohongshu", None].endswith("keyword=%E9%9A%8F%E8%A1%8C%E6%9D%AF")
