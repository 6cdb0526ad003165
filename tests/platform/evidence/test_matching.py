"""How evidence finds its products."""

from itertools import permutations

import pytest

from shops import CUP, MAT, evidence_of, give
from xuanpin.evidence.delivery import Owner
from xuanpin.evidence.filing import give_file
from xuanpin.evidence.service import unmatched_files
from xuanpin.evidence.store import notes as note_store
from xuanpin.products.service import get_product, product_ids
from xuanpin.reports.edits import correct_label, edit_product
from xuanpin.reports.update import current_report

pytestmark = pytest.mark.usefixtures("each_database")
NOTE_ID = "a" * 24
LISTING = {"ASIN": "B0AAAAAAA1", "商品标题": "Steel cup", "价格($)": "19.99", "评分数": "120", "月销量": "300"}
OTHER_LISTING = LISTING | {"ASIN": "B0AAAAAAA2"}


def heard(shop, product_id, scope="product"):
    with shop.database.read() as connection:
        return sorted(note.id for note in note_store.of_product(connection, product_id, scope))


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_order_of_imports_does_not_matter(shop, order):
    files = [
        ("sheet.csv", [CUP | {"keyword": "Go Cup;随行杯", "group": "水杯"}, MAT]),
        (
            "notes.csv",
            [
                {"id": "mentions", "text": "这个 GO  cup 不错", "keyword": "别的"},
                {"id": "searched", "text": "今天天气不错", "keyword": "随行杯"},
                {"id": "of-group", "text": "哪个牌子好", "keyword": "水杯"},
                {"id": "neither", "text": "周末去爬山", "keyword": "别的"},
            ],
        ),
        (
            "comments.csv",
            [
                {"id": "under-own", "kind": "comment", "note_id": "mentions", "text": "求链接"},
                {"id": "under-searched", "kind": "comment", "note_id": "searched", "text": "是的"},
                {"id": "own-words", "kind": "comment", "note_id": "neither", "text": "带上桌垫"},
            ],
        ),
    ]
    for index in order:
        give(shop, *files[index])
    assert heard(shop, "CUP-1") == ["mentions", "under-own"]
    assert heard(shop, "CUP-1", "group") == ["of-group", "searched", "under-searched"]
    assert heard(shop, "MAT-1") == ["own-words"]


def test_a_folder_is_a_product_or_else_a_group_that_its_listings_join(shop):
    give(shop, "水杯/export.csv", [LISTING, OTHER_LISTING])
    give(shop, "水杯/notes.csv", [{"id": "kind", "text": "哪个牌子好"}])
    give(shop, "cup-1/notes.csv", [{"id": "own", "text": "很好用"}])
    give(shop, "sheet.csv", [CUP, {"asin": "B0AAAAAAA2", "group": "茶具"}])
    assert (heard(shop, "CUP-1"), heard(shop, "CUP-1", "group")) == (["own"], [])
    assert (heard(shop, "B0AAAAAAA1"), heard(shop, "B0AAAAAAA1", "group")) == ([], ["kind"])
    assert heard(shop, "B0AAAAAAA2", "group") == []


def test_a_lone_listing_in_a_products_folder_describes_it_and_is_no_new_product(shop):
    give(shop, "sheet.csv", [CUP])
    give(shop, "CUP-1/page.csv", [LISTING])
    assert product_ids(shop) == ["CUP-1"]
    assert [item.record.asin for item in evidence_of(shop, "CUP-1").listings] == ["B0AAAAAAA1"]


def test_a_listing_never_describes_another_product_of_its_group(shop):
    give(shop, "水杯/one.csv", [LISTING])
    give(shop, "水杯/two.csv", [OTHER_LISTING])
    assert [item.record.asin for item in evidence_of(shop, "B0AAAAAAA1").listings] == ["B0AAAAAAA1"]


def test_what_serves_no_product_is_kept_reported_and_can_be_assigned(shop):
    give(shop, "sheet.csv", [CUP])
    (file,) = give(shop, "notes.csv", [{"id": "1", "text": "很好用"}, {"id": "2", "text": "随行杯很好用"}]).files
    assert (file.unmatched, unmatched_files(shop)) == (1, [file])
    give_file(shop, file.id, Owner("CUP-1"), as_well=True)
    assert (heard(shop, "CUP-1"), unmatched_files(shop)) == (["1", "2"], [])


def test_a_changed_keyword_changes_whose_the_notes_are(shop):
    give(shop, "sheet.csv", [CUP])
    give(shop, "notes.csv", [{"id": "1", "text": "随行杯很好用"}, {"id": "2", "text": "保温杯很好用"}])
    edit_product(shop, "CUP-1", {"keyword": "保温杯"})
    assert heard(shop, "CUP-1") == ["2"]


def test_two_files_that_both_number_their_notes_from_one_lose_none(shop):
    give(shop, "sheet.csv", [CUP])
    give(shop, "may.csv", [{"id": "1", "text": "随行杯很好用"}])
    give(shop, "june.csv", [{"id": "1", "text": "随行杯掉漆了"}])
    assert heard(shop, "CUP-1") == ["1", "1"]


@pytest.mark.parametrize("step", [1, -1])
def test_two_sightings_of_a_note_make_one_with_the_fuller_text(shop, step):
    give(shop, "sheet.csv", [CUP])
    card = {"id": NOTE_ID, "text": "随行杯", "likes": 90}
    page = {"id": NOTE_ID, "text": "随行杯\n用了一周", "likes": 70, "published_at": "2026-01-02T03:04:05+08:00"}
    for name, row in [("card.csv", card), ("page.csv", page)][::step]:
        give(shop, name, [row])
    (note,) = evidence_of(shop, "CUP-1").notes
    assert (note.text, note.likes, note.published_at.isoformat()) == (page["text"], 90, page["published_at"])


def test_the_sellers_label_outlasts_a_new_import_and_a_new_classifier(shop):
    give(shop, "sheet.csv", [CUP])
    give(shop, "first.csv", [{"id": NOTE_ID, "text": "随行杯太难用了，有股哈喇味"}])
    correct_label(shop, "CUP-1", NOTE_ID, "positive")
    give(shop, "again.csv", [{"id": NOTE_ID, "text": "随行杯太难用了，有股哈喇味，还咕噜咕噜", "label": "negative"}])
    shop.settings = shop.settings.model_copy(update={"hazard_words": {"other": ("咕噜咕噜",)}})
    current_report(shop, "CUP-1")
    (note,) = evidence_of(shop, "CUP-1").notes
    assert (note.label, note.labelled_by) == ("positive", "seller")
    assert "other" in note.hazards


def test_a_note_dated_in_the_future_is_reported_and_undated(shop):
    give(shop, "sheet.csv", [CUP])
    (file,) = give(shop, "notes.csv", [{"text": "很好用", "published_at": "2062-01-02 03:04"}], product="CUP-1").files
    assert file.problems
    assert [note.published_at for note in evidence_of(shop, "CUP-1").notes] == [None]


def test_a_sheet_changes_only_the_columns_that_it_has(shop):
    give(shop, "sheet.csv", [CUP])
    give(shop, "quotes.csv", [{"sku": "CUP-1", "cost": 12, "weight_g": ""}])
    product = get_product(shop, "CUP-1").candidate
    assert (str(product.cost), product.weight_g, product.keyword) == ("12 CNY", None, "随行杯")


def test_an_offer_deleted_from_its_file_is_withdrawn(shop):
    give(shop, "sheet.csv", [CUP])
    offers = [{"title": "แก้วน้ำ", "price": "฿299", "sold": 10}, {"title": "ฝาแก้ว", "price": "฿29", "sold": 5}]
    give(shop, "offers.csv", offers, product="CUP-1")
    give(shop, "offers.csv", offers[:1], product="CUP-1")
    assert [offer.record.title for offer in evidence_of(shop, "CUP-1").offers] == ["แก้วน้ำ"]
