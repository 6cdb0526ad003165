import json
import os
import re
import weakref
from pathlib import Path

import openpyxl
import pytest

from report_cases import crisis, cup, listing, notes, report
from xuanpin.render import ranking
from xuanpin.render.files import write_reports
from xuanpin_pipelines.report.ranking import ranking_row


def write(folder, reports, language="en"):
    reports = list(reports)
    return write_reports(folder, [ranking_row(made) for made in reports], reports, language, "Asia/Shanghai")


def copies(ids):
    made = report()
    return (made.model_copy(update={"product_id": product_id}) for product_id in ids)


def ranked(folder):
    return [entry["product_id"] for entry in json.loads((folder / "ranking.json").read_bytes())["reports"]]


def test_every_id_gets_its_own_files_inside_the_folder_on_any_system(tmp_path):
    ids = ["B0EXAMPLE1", "杯-1", "a/b", "a\\b", "a:b", "A:B", "cup", "CUP", "CON", "nul.txt", "../up", "x.", "长" * 100]
    folder = tmp_path / "报告 1"
    write(folder, copies(ids))
    files = list((folder / "products").glob("*.json"))
    assert sorted(json.loads(path.read_bytes())["product_id"] for path in files) == sorted(ids)
    assert len({path.name.casefold() for path in files}) == len(ids)
    assert {"B0EXAMPLE1", "杯-1"} <= {path.stem for path in files}
    assert not [path for path in files if re.search(r'[\\:*?"<>|]|^(con|nul)\.', path.name, re.IGNORECASE)]
    assert all(path.with_suffix(".md").exists() for path in files)
    assert ranked(folder) == ids


def test_only_the_files_of_a_product_that_changed_are_written_again(tmp_path):
    same, other = copies(["SAME", "OTHER"])
    write(tmp_path, [same, other])
    files = list((tmp_path / "products").iterdir())
    for path in files:
        os.utime(path, (0, 0))
    write(tmp_path, [same, other.model_copy(update={"name": "Renamed"})])
    assert {path.name for path in files if path.stat().st_mtime} == {"OTHER.json", "OTHER.md"}


def test_no_reports_still_give_files_that_open(tmp_path):
    paths = write(tmp_path, [])
    assert [path.name for path in paths] == ["reports.html", "reports.xlsx", "ranking.md", "ranking.json"]
    assert ranked(tmp_path) == [] and openpyxl.load_workbook(paths[1]).sheetnames


def test_a_workbook_held_open_is_saved_under_a_new_name(tmp_path, monkeypatch):
    held = write(tmp_path, copies(["OLD"]))[1]
    replace = Path.replace

    def as_on_windows(path, target):
        if target == held:
            raise PermissionError(13, "in use by another process")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    saved = write(tmp_path, copies(["NEW"]))[1]
    assert saved.name == "reports (2).xlsx"
    assert [openpyxl.load_workbook(path).active["A2"].value for path in (held, saved)] == ["OLD", "NEW"]


def test_an_interrupted_run_leaves_the_last_runs_files_whole(tmp_path):
    def interrupted():
        yield from copies(["NEW"])
        raise KeyboardInterrupt

    write(tmp_path, copies(["OLD"]))
    before = sorted(tmp_path.iterdir())
    with pytest.raises(KeyboardInterrupt):
        write_reports(tmp_path, [], interrupted(), "en", "UTC")
    assert ranked(tmp_path) == ["OLD"] and sorted(tmp_path.iterdir()) == before


def test_a_long_run_holds_few_reports_says_what_it_left_out_and_keeps_a_crisis(tmp_path, monkeypatch):
    monkeypatch.setattr(ranking, "MAX_ROWS", 5)
    monkeypatch.setattr(ranking, "MAX_FULL_REPORTS", 2)
    seen = []

    def reports():
        for made in copies(f"P{i}" for i in range(20)):
            seen.append(weakref.ref(made))
            assert sum(alive() is not None for alive in seen) <= 4
            yield made
        yield report(cup(product_id="LAST"), adjustment=crisis())

    rows = [ranking_row(made) for made in reports()]
    page = write_reports(tmp_path, rows, reports(), "en", "UTC")[0].read_text(encoding="utf-8")
    assert re.findall('id="p-(.*?)"', page) == ["P0", "P1", "LAST"]
    assert "15 lower-ranked products" in page and "holds 3 reports in full" in page
    assert len(ranked(tmp_path)) == openpyxl.load_workbook(tmp_path / "reports.xlsx").active.max_row - 1 == 21


def test_the_workbook_has_real_numbers_formats_filters_and_a_frozen_header(tmp_path):
    quoted = report(cup(product_id="00123456789012345678"), sentiment=notes())
    book = openpyxl.load_workbook(write(tmp_path, [quoted, report(cup(None), amazon=listing())], "zh")[1])
    assert book.sheetnames == ["排名", "各市场", "成本明细", "吐槽", "销售复盘"]
    assert all(sheet.freeze_panes == "C2" and sheet.auto_filter.ref == sheet.dimensions for sheet in book)
    first, second = (dict(zip([cell.value for cell in book["排名"][1]], book["排名"][n], strict=True)) for n in (2, 3))
    assert first["商品编号"].value == "00123456789012345678"
    assert (
        first["利润率"].value == pytest.approx(quoted.profit.net_profit_margin) and "%" in first["利润率"].number_format
    )
    assert second["利润率"].value is None and second["最高进价"].value > 0
    costs = [row[4] for row in book["成本明细"].values if row[0] == quoted.product_id and row[2] == "Shopee 泰国"]
    assert 399 - sum(costs) == pytest.approx(first["每单利润"].value)
    assert "盖子漏水" in [cell.value for cell in book["吐槽"][2]]


def test_rows_past_the_end_of_a_sheet_carry_on_in_another(tmp_path, monkeypatch):
    monkeypatch.setattr("xuanpin.render.sheets.ROWS_A_SHEET", 2)
    book = openpyxl.load_workbook(write(tmp_path, copies("ABC"))[1])
    assert [[cell.value for cell in book[name]["A"][1:]] for name in ("Ranking", "Ranking 2")] == [["A", "B"], ["C"]]
