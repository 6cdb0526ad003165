"""What follows from an import is worked out before its transaction. A stop goes by meanwhile, and nothing is lost."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from sales_cases import month
from shops import CUP, MAT, evidence_of, give, give_rivals, note_rows
from xuanpin.crises.service import report_crisis
from xuanpin.evidence.filing import remove_file
from xuanpin.evidence.past import read_history
from xuanpin.evidence.store import notes, statements
from xuanpin.evidence.undoing import take_back
from xuanpin.products import store as products
from xuanpin.products.service import get_product
from xuanpin.reports.edits import edit_product
from xuanpin.reports.results import read_results
from xuanpin.reports.service import get_report
from xuanpin.reports.update import publish_stop
from xuanpin_contracts.model import SearchWords

pytestmark = pytest.mark.usefixtures("each_database")


@pytest.fixture
def meanwhile(monkeypatch):
    """Does something once, in another thread, right after the next call of a slow step. It must not have to wait."""
    pool, done = ThreadPoolExecutor(1), []

    def arrange(module, name, action):
        step = getattr(module, name)

        def then_act(*given):
            monkeypatch.setattr(module, name, step)
            result = step(*given)
            done.append(pool.submit(action).result(20))
            return result

        monkeypatch.setattr(module, name, then_act)
        return done

    yield arrange
    pool.shutdown()


@pytest.mark.parametrize("deed", ["import", "remove", "undo"])
@pytest.mark.parametrize(
    ("step", "rows"), [((products, "draft"), [MAT]), ((statements, "books_of"), month("CUP-1", 5)[1])]
)
def test_a_stop_is_published_while_products_and_books_are_worked_out(shop, meanwhile, step, rows, deed):
    def stop():
        report_crisis(shop, "CUP-1", "杯子充电时起火")
        return publish_stop(shop, "CUP-1") and get_report(shop, "CUP-1").verdict

    give(shop, "sheet.csv", [CUP])
    earlier = deed != "import" and give(shop, "file.csv", rows).files[0]
    done = meanwhile(*step, stop)
    if deed == "import":
        give(shop, "file.csv", rows)
    elif deed == "remove":
        remove_file(shop, earlier.id)
    else:
        take_back(shop, read_history(shop)[0].id)
    assert done == ["stop"]


def test_an_edit_made_while_a_sheet_is_merged_is_kept_and_named(shop, meanwhile):
    give(shop, "sheet.csv", [CUP])
    meanwhile(products, "draft", lambda: edit_product(shop, "CUP-1", {"cost": "12", "stock": "7"}))
    (file,) = give(shop, "sheet.csv", [CUP | {"cost": 11, "weight_g": 200}]).files
    sheet = get_product(shop, "CUP-1").sheet
    assert (str(sheet.cost), sheet.stock, sheet.weight_g) == ("12 CNY", 7, 200)
    assert [problem.message.code for problem in file.problems] == ["history.sheet_clash"]


def test_words_that_a_model_suggests_meanwhile_still_find_notes(shop, meanwhile):
    def suggest():
        with shop.database.write() as connection:
            products.suggest_words(connection, "CUP-1", SearchWords(keyword="随行杯"))
            notes.learn_keywords(connection, ["随行杯"])

    give(shop, "sheet.csv", [{"sku": "CUP-1"}])
    give(shop, "notes.csv", note_rows("随行杯", 3, "positive"))
    meanwhile(products, "draft", suggest)
    give(shop, "sheet.csv", [{"sku": "CUP-1", "group": "cups"}])
    assert len(evidence_of(shop, "CUP-1").notes) == 3


def test_a_statement_that_comes_while_the_books_are_kept_is_in_them(shop, meanwhile):
    give(shop, "sheet.csv", [CUP])
    give_rivals(shop, "CUP-1")
    orders, income = month("CUP-1", 40)
    give(shop, "orders.csv", orders)
    meanwhile(statements, "books_of", lambda: give(shop, "second.csv", income[30:]))
    give(shop, "first.csv", income[:30])
    assert [str(item.payout) for item in read_results(shop).items] == ["11040 THB"]


def test_the_books_are_the_same_when_orders_are_read_a_few_at_a_time(shop, monkeypatch):
    monkeypatch.setattr(statements, "BATCH", 3)
    give(shop, "sheet.csv", [CUP])
    for name, rows in zip(("orders.csv", "income.csv"), month("CUP-1", 40), strict=True):
        give(shop, name, rows)
    assert [(item.units, str(item.payout)) for item in read_results(shop).items] == [(40, "11040 THB")]


def test_a_search_for_a_keyword_that_is_broken_off_is_made_again(shop):
    give(shop, "notes.csv", note_rows("随行杯", 3, "positive"))
    with shop.database.write() as connection:
        notes.Search(["随行杯"]).go_on(connection)
    give(shop, "sheet.csv", [CUP])
    assert len(evidence_of(shop, "CUP-1").notes) == 3
