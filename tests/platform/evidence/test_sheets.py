"""A sheet changes only the cells that were changed in it."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from shops import CUP, MAT, give, write_table
from xuanpin.evidence.delivery import Owner
from xuanpin.evidence.past import read_history
from xuanpin.evidence.service import import_uploads
from xuanpin.locales.words import Words
from xuanpin.products.service import get_product, product_ids
from xuanpin.reports.edits import edit_product
from xuanpin.reports.sheet import candidates_sheet
from xuanpin.reports.update import current_report
from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.files.readers.candidates import candidate_cells

pytestmark = pytest.mark.usefixtures("each_database")


@pytest.fixture
def shop(shop):
    give(shop, "sheet.csv", [CUP])
    return shop


def download(shop, language="en"):
    return list(csv.DictReader(io.StringIO(candidates_sheet(shop, "csv", language).decode("utf-8-sig"))))


def upload(shop, name, rows, **cells):
    data = write_table(name, [row | cells for row in rows]).read_bytes()
    (file,) = import_uploads(shop, [(name, data)], Owner()).files
    return file


def told(file):
    return [Words("en")(problem.message) for problem in file.problems]


def cells(shop, *columns):
    stored = candidate_cells(get_product(shop, "CUP-1").sheet)
    return tuple(stored[column] for column in columns)


@pytest.mark.parametrize(("language", "stock"), [("en", "stock"), ("zh", "库存")])
def test_yesterdays_download_keeps_the_edits_made_since(shop, language, stock):
    rows = download(shop, language)
    edit_product(shop, "CUP-1", {"cost": "36", "certificates": "TISI"})
    assert told(upload(shop, "mine.csv", rows, **{stock: 77})) == []
    assert cells(shop, "cost", "certificates", "stock") == ("36 CNY", "TISI", "77")


def test_the_same_cell_changed_by_both_is_told_with_both_values(shop):
    rows = download(shop)
    edit_product(shop, "CUP-1", {"cost": "36"})
    (clash,) = told(upload(shop, "mine.csv", rows, cost="40", stock=5))
    assert "the sheet says 40 CNY" in clash and "36 CNY is kept" in clash
    assert cells(shop, "cost", "stock") == ("36 CNY", "5")


def test_two_peoples_downloads_do_not_undo_each_other_though_they_share_a_name(shop):
    hers, his = download(shop), download(shop)
    upload(shop, "candidates.csv", hers, cost="12")
    upload(shop, "candidates.csv", his, stock=9)
    assert cells(shop, "cost", "stock") == ("12 CNY", "9")


def test_one_download_can_be_edited_and_sent_again_even_back_to_what_it_said(shop):
    rows = download(shop)
    upload(shop, "mine.csv", rows, cost="12")
    assert told(upload(shop, "mine.csv", rows, stock=3, weight_g="")) == []
    assert cells(shop, "cost", "stock", "weight_g") == ("10 CNY", "3", "")


def test_the_sellers_own_sheet_is_held_against_its_last_import(shop):
    edit_product(shop, "CUP-1", {"cost": "36"})
    give(shop, "sheet.csv", [CUP])
    (file,) = give(shop, "sheet.csv", [CUP | {"price_th": 450}]).files
    assert (cells(shop, "cost", "price_th"), told(file)) == (("36 CNY", "450 THB"), [])


def test_an_old_upload_again_is_a_duplicate_under_any_name_and_changes_nothing(shop):
    upload(shop, "monday.csv", [CUP], cost=11)
    upload(shop, "tuesday.csv", [CUP], cost=12)
    again = [upload(shop, name, [CUP], cost=11).duplicate_of for name in ("monday.csv", "copy.csv")]
    assert (again, cells(shop, "cost")) == (["monday.csv", "monday.csv"], ("12 CNY",))


def test_a_sheet_never_seen_before_erases_no_edit_in_silence(shop):
    edit_product(shop, "CUP-1", {"cost": "36", "stock": "8", "weight_g": "120"})
    kept, replaced = told(upload(shop, "renamed.csv", [CUP], stock="", weight_g=150))
    assert "36 CNY is kept" in kept and "150 g replaces 120 g" in replaced
    assert cells(shop, "cost", "stock", "weight_g") == ("36 CNY", "8", "150 g")


def test_a_row_with_a_stamp_of_another_shop_is_taken_whole(shop):
    assert told(upload(shop, "theirs.csv", [CUP | {"stamp": "v0123456789-abcdef"}], cost=20)) == []
    assert cells(shop, "cost") == ("20 CNY",)


def test_a_row_or_an_export_with_an_asin_joins_the_product_of_that_sku(shop):
    give(shop, "asins.csv", [{"sku": "CUP-1", "asin": "B0AAAAAAA1"}])
    give(shop, "export.csv", [{"ASIN": "B0AAAAAAA1", "商品标题": "Travel cup", "价格($)": "19.99", "月销量": "300"}])
    assert (product_ids(shop), cells(shop, "asin")) == (["CUP-1"], ("B0AAAAAAA1",))


def test_the_sheet_tells_each_products_title_link_rank_and_verdict(shop):
    give(shop, "more.csv", [MAT | {"cost": 500}, {"asin": "B0AAAAAAA1"}])
    for product_id in ("CUP-1", "MAT-1"):
        current_report(shop, product_id)
    assert [[row[f"FYI {name}"] for name in ("title", "link", "rank", "verdict")] for row in download(shop)] == [
        ["", "https://www.amazon.com/dp/B0AAAAAAA1", "", ""],
        ["Steel cup", "", "1", "Check first"],
        ["Felt mat", "", "2", "Reject"],
    ]


def test_a_form_that_showed_an_older_value_of_the_same_cell_is_refused(shop):
    edit_product(shop, "CUP-1", {"cost": "36"})
    with pytest.raises(BadInput, match="someone made it 36 CNY while you were typing 40 CNY"):
        edit_product(shop, "CUP-1", {"cost": "40", "stock": "1"}, {"cost": "10 CNY", "stock": ""})
    assert cells(shop, "cost", "stock") == ("36 CNY", "")


def test_of_two_who_change_one_cell_at_once_one_is_stored_and_the_other_told(shop):
    rows, start = download(shop), Barrier(2)

    def by_form():
        start.wait()
        try:
            edit_product(shop, "CUP-1", {"cost": "36"}, {"cost": "10 CNY"})
        except BadInput as error:
            return [str(error)]
        return []

    def by_sheet():
        start.wait()
        return told(upload(shop, "mine.csv", rows, cost="40"))

    with ThreadPoolExecutor() as pool:
        (message,) = [one for job in [pool.submit(by_form), pool.submit(by_sheet)] for one in job.result()]
    assert "36 CNY" in message and "40 CNY" in message
    costs = [change.after for item in read_history(shop) for change in item.changes if change.field == "cost"]
    assert costs == [*cells(shop, "cost"), "10 CNY"]
