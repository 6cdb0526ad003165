"""Files can be moved and removed, and any change undone."""

import itertools
from contextlib import closing, suppress
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shops import CUP, MAT, cli, cli_json, evidence_of, give, note_rows, rivals
from xuanpin.crises.service import open_crisis
from xuanpin.evidence.browse import list_files
from xuanpin.evidence.delivery import Owner
from xuanpin.evidence.editing import store_change
from xuanpin.evidence.filing import give_file
from xuanpin.evidence.past import read_history
from xuanpin.infra.actor import acting_as
from xuanpin.infra.context import AppContext
from xuanpin.products.service import get_product, product_ids
from xuanpin.reports.edits import correct_label, edit_product, move_file, remove_file, undo
from xuanpin.reports.service import get_report
from xuanpin.reports.update import current_report
from xuanpin_contracts.errors import BadInput

on_each_database = pytest.mark.usefixtures("each_database")

NOTE_ID = "a" * 24
EXPORT = [{"ASIN": f"B0AAAAAAA{n}", "商品标题": "Steel cup", "价格($)": "19.99", "月销量": "300"} for n in (1, 2)]
BURST = note_rows("这个", 40, "positive") + note_rows(
    "这个", 60, "negative", ago=timedelta(hours=2), over=timedelta(minutes=100)
)


def file_of(imported):
    return imported.files[-1].id


def undo_last(shop):
    return undo(shop, read_history(shop)[0].id)


def findings(report):
    return report.model_dump(exclude={"version", "created_at", "as_of", "changes", "kind", "usage"})


def cost(shop, product_id="CUP-1"):
    money = get_product(shop, product_id).sheet.cost
    return money and money.amount


@on_each_database
def test_a_burst_given_to_the_wrong_product_takes_its_crisis_along(shop):
    give(shop, "sheet.csv", [CUP, MAT])
    before = [findings(current_report(shop, product_id)) for product_id in ("CUP-1", "MAT-1")]
    file = file_of(give(shop, "burst.csv", BURST, product="CUP-1"))
    assert current_report(shop, "CUP-1").reassessment

    assert move_file(shop, file, Owner(product="MAT-1")) == ["CUP-1", "MAT-1"]
    assert (findings(get_report(shop, "CUP-1")), open_crisis(shop, "CUP-1")) == (before[0], None)
    assert get_report(shop, "MAT-1").reassessment

    remove_file(shop, file)
    assert (findings(get_report(shop, "MAT-1")), open_crisis(shop, "MAT-1")) == (before[1], None)
    undo_last(shop)
    assert get_report(shop, "MAT-1").reassessment


@on_each_database
def test_a_note_that_two_files_hold_goes_back_to_what_the_other_says(shop):
    give(shop, "sheet.csv", [CUP, MAT])
    card = file_of(give(shop, "card.csv", [{"id": NOTE_ID, "text": "用了一周", "likes": 3}], product="CUP-1"))
    before = evidence_of(shop, "CUP-1").notes
    page = {"id": NOTE_ID, "text": "用了一周，漏水", "likes": 90, "label": "negative"}
    wrong = file_of(give(shop, "page.csv", [page], product="MAT-1"))
    assert [(note.text, note.likes) for note in evidence_of(shop, "CUP-1").notes] == [(page["text"], 90)]
    assert remove_file(shop, wrong) == ["CUP-1", "MAT-1"]
    assert (evidence_of(shop, "CUP-1").notes, evidence_of(shop, "MAT-1").notes) == (before, [])
    undo_last(shop)
    remove_file(shop, card)
    assert [note.origin for note in evidence_of(shop, "MAT-1").notes] == ["page.csv"]


@on_each_database
def test_comments_follow_their_note(shop):
    give(shop, "sheet.csv", [CUP, MAT])
    file = file_of(give(shop, "notes.csv", [{"id": NOTE_ID, "text": "很好用"}], product="CUP-1"))
    (comments,) = give(
        shop, "comments.csv", [{"id": "c", "kind": "comment", "note_id": NOTE_ID, "text": "求链接"}]
    ).files
    assert (comments.products, comments.unmatched) == (("CUP-1",), 0)
    move_file(shop, file, Owner(product="MAT-1"))
    assert [len(evidence_of(shop, product_id).notes) for product_id in ("CUP-1", "MAT-1")] == [0, 2]


@on_each_database
def test_a_folder_imported_again_neither_moves_a_file_back_nor_returns_a_removed_one(shop):
    give(shop, "sheet.csv", [CUP, MAT])
    give(shop, "CUP-1/offers.csv", rivals())
    give(shop, "CUP-1/notes.csv", [{"id": "1", "text": "很好用"}])
    stored = {file.name: file for file in list_files(shop)}
    assert stored["CUP-1/notes.csv"].owners == ("CUP-1",)
    remove_file(shop, stored["CUP-1/offers.csv"].id)
    move_file(shop, stored["CUP-1/notes.csv"].id, Owner(product="MAT-1"))
    again = give(shop, "CUP-1/notes.csv", [{"id": "1", "text": "很好用"}, {"id": "2", "text": "不错"}])
    assert again.left_removed == ("CUP-1/offers.csv",)
    cup = evidence_of(shop, "CUP-1")
    assert (cup.offers, cup.notes, len(evidence_of(shop, "MAT-1").notes)) == ([], [], 2)


@on_each_database
def test_a_removed_list_takes_away_only_the_products_and_cells_that_nothing_else_gave(shop):
    first = file_of(give(shop, "first.csv", [CUP, MAT, CUP | {"sku": "PAN-1"}]))
    second = file_of(give(shop, "second.csv", [{"sku": "CUP-1", "cost": 10, "stock": 5}]))
    edit_product(shop, "MAT-1", {"stock": "7"})
    remove_file(shop, file_of(give(shop, "export.csv", EXPORT)))
    remove_file(shop, first)
    assert product_ids(shop) == ["CUP-1", "MAT-1"]
    cup, mat = (get_product(shop, product_id).sheet for product_id in product_ids(shop))
    assert (cost(shop), cup.stock, cup.weight_g, mat.stock, mat.cost, mat.sku) == (10, 5, None, 7, None, "MAT-1")
    remove_file(shop, second)
    assert product_ids(shop) == ["MAT-1"]
    give(shop, "first.csv", [CUP, MAT, CUP | {"sku": "PAN-1"}])
    assert (product_ids(shop), cost(shop, "PAN-1")) == (["CUP-1", "MAT-1", "PAN-1"], 10)


def test_an_unknown_product_or_group_is_refused_unless_the_import_brings_it(shop):
    with pytest.raises(BadInput, match=r"no product CUP-1.*no product is in the group 水杯"):
        give(shop, "notes.csv", BURST[:2], product="CUP-1", group="水杯")
    assert list_files(shop) == []
    give(shop, "export.csv", EXPORT, group="水杯")
    file = file_of(give(shop, "notes.csv", BURST[:2], group="水杯"))
    with pytest.raises(BadInput, match="no product is in the group 茶具"):
        move_file(shop, file, Owner(group="茶具"))


@on_each_database
def test_undo_keeps_what_was_changed_since_and_can_itself_be_undone(shop):
    give(shop, "sheet.csv", [CUP])
    with acting_as("Li"):
        edit_product(shop, "CUP-1", {"cost": "20", "stock": "5"})
    edit_product(shop, "CUP-1", {"cost": "30"})
    later, first, _ = read_history(shop, "CUP-1")
    assert (first.by, [(c.field, c.before, c.after) for c in first.changes]) == (
        "Li",
        [("cost", "10 CNY", "20 CNY"), ("stock", None, "5")],
    )
    undo(shop, first.id)
    assert (cost(shop), get_product(shop, "CUP-1").sheet.stock) == (30, None)
    with pytest.raises(BadInput, match="undone already"):
        undo(shop, first.id)
    undo_last(shop)
    assert [item.undone for item in read_history(shop)] == [False, True, False, False, False]
    edit_product(shop, "CUP-1", {"cost": "40"})
    with pytest.raises(BadInput, match="changed again since"):
        undo(shop, later.id)


@on_each_database
def test_a_corrected_label_shows_in_each_products_history_and_can_be_undone(shop):
    give(shop, "sheet.csv", [CUP, MAT])
    give(shop, "notes.csv", [{"id": NOTE_ID, "text": "随行杯和桌垫都一般", "label": "negative"}])
    correct_label(shop, "CUP-1", NOTE_ID, "neutral")
    (change,) = read_history(shop, "MAT-1")[0].changes
    assert (change.before, change.after) == ("negative", "neutral")
    undo_last(shop)
    assert [(note.label, note.labelled_by) for note in evidence_of(shop, "MAT-1").notes] == [("negative", "file")]


def test_the_commands_list_move_remove_and_undo(shop):
    give(shop, "sheet.csv", [CUP, MAT])
    give(shop, "offers.csv", rivals(), product="CUP-1")
    newest = cli_json("files", "list")["items"][0]
    assert (newest["name"], newest["owners"]) == ("offers.csv", ["CUP-1"])
    assert cli_json("files", "move", newest["id"], "--product", "MAT-1") == {"products": ["CUP-1", "MAT-1"]}
    assert cli("files", "remove", newest["id"]).exit_code == 0
    assert "offers.csv" not in cli("files", "list").stdout
    assert "归属：CUP-1 → MAT-1" in cli("history", "CUP-1").stdout
    assert cli_json("undo", cli_json("history")["items"][0]["id"])["summary"]["text"] == "撤销第 4 条"
    assert evidence_of(shop, "MAT-1").offers
    assert [cli(*wrong).exit_code for wrong in (("undo", 99), ("files", "remove", 99), ("history", "X"))] == [2, 2, 2]


PRODUCT = st.sampled_from(["CUP-1", "MAT-1"])
SMALL = st.integers(0, 3)
CELLS = st.dictionaries(
    st.sampled_from(["cost", "price_th", "stock", "keyword", "group"]),
    st.sampled_from(["", "10", "60", "399"]),
    min_size=1,
)
NOTES = note_rows("随行杯", 6, "positive") + note_rows("60", 6, "negative")


def some_file(shop, place):
    files = list_files(shop)
    return files[place % len(files)].id if files else 0


CHANGES = {
    "edit": lambda shop, product, n, cells: edit_product(shop, product, cells),
    "sheet": lambda shop, product, n, cells: give(
        shop, f"sheet{n}.csv", [{"sku": product} | cells, {"sku": f"NEW-{n}"}]
    ),
    "notes": lambda shop, product, n, cells: give(shop, f"notes{n % 2}.csv", NOTES[3 * n :], product=product),
    "offers": lambda shop, product, n, cells: give(shop, "offers.csv", rivals()[n:], product=product),
    "label": lambda shop, product, n, cells: correct_label(
        shop, product, NOTES[n]["id"], ["negative", "neutral"][n % 2]
    ),
    "archive": lambda shop, product, n, cells: store_change(shop, product, archived=bool(n % 2)),
    "assign": lambda shop, product, n, cells: give_file(shop, some_file(shop, n), Owner(product), as_well=True),
    "move": lambda shop, product, n, cells: move_file(shop, some_file(shop, n), Owner(product=product)),
    "remove": lambda shop, product, n, cells: remove_file(shop, some_file(shop, n)),
    "undo": lambda shop, product, n, cells: undo(shop, read_history(shop)[0].id),
}
_homes = itertools.count()


@pytest.mark.slow
@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.sampled_from(sorted(CHANGES)), PRODUCT, SMALL, CELLS), min_size=3, max_size=8))
def test_any_series_of_changes_undone_in_reverse_gives_the_first_report_again(tmp_path, series):
    def everything():
        reports = {product_id: findings(current_report(shop, product_id)) for product_id in product_ids(shop)}
        return reports, [get_product(shop, product_id).fields for product_id in reports], list_files(shop)

    with closing(AppContext.open(tmp_path / str(next(_homes)) / "home")) as shop:
        give(shop, "sheet0.csv", [CUP, MAT])
        give(shop, "notes0.csv", NOTES[:5])
        give(shop, "offers.csv", rivals(), product="CUP-1")
        first, start = everything(), read_history(shop)[0].id
        for name, *given_to_it in series:
            with suppress(BadInput):
                CHANGES[name](shop, *given_to_it)
        for item in read_history(shop):
            if item.id > start:
                undo(shop, item.id)
        assert everything() == first
