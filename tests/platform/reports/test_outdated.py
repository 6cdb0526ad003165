"""No report is stale in silence, however indirectly a fact bears on it."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from sales_cases import order_row, sell
from shops import CUP, MAT, cli_json, evidence_of, give, give_rivals, note_rows
from xuanpin.evidence.editing import store_change
from xuanpin.evidence.past import read_history
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.infra.workers import beat
from xuanpin.products import store as products
from xuanpin.products.terms import copy_terms
from xuanpin.reports import update
from xuanpin.reports.edits import edit_product, remove_file, undo
from xuanpin.reports.results import read_results
from xuanpin.reports.service import get_report
from xuanpin.reports.sourcing import start_product
from xuanpin.reports.supposing import what_if
from xuanpin.reports.update import current_report
from xuanpin.results.service import map_sku
from xuanpin.runs.catching_up import CatchUp


def catch_up(shop):
    CatchUp(shop, lambda: None)()


def test_a_product_whose_sales_another_comes_to_share_is_outdated(shop):
    give(shop, "sheet.csv", [CUP | {"name": "CUP-RED"}, MAT])
    sell(shop, "CUP-RED", 5)
    assert current_report(shop, "CUP-1").results
    edit_product(shop, "MAT-1", {"name": "CUP-RED"})
    assert get_report(shop, "CUP-1").outdated
    assert not current_report(shop, "CUP-1").results


def test_a_product_that_is_added_by_name_takes_its_sales_from_the_parent(shop):
    give(shop, "sheet.csv", [CUP])
    give(shop, "orders.csv", [order_row("26A", "CUP-RED", **{"Parent SKU Reference No.": "CUP-1"})])
    assert current_report(shop, "CUP-1").results
    assert start_product(shop, "CUP-RED").results
    assert get_report(shop, "CUP-1").outdated


def test_a_sku_that_was_mapped_to_a_product_since_taken_back_is_nobodys(each_database, shop):
    (sheet,) = give(shop, "sheet.csv", [CUP]).files
    sell(shop, "OTHER-9", 5)
    map_sku(shop, "OTHER-9", "CUP-1")
    remove_file(shop, sheet.id)
    found = read_results(shop)
    assert (found.items, [each.sku for each in found.unassigned]) == ((), ["OTHER-9"])


def test_what_the_shop_learns_reaches_a_product_that_was_archived_meanwhile(shop):
    give(shop, "sheet.csv", [CUP, MAT])
    before = current_report(shop, "MAT-1")
    store_change(shop, "MAT-1", archived=True)
    sell(shop, "CUP-1")
    store_change(shop, "MAT-1", archived=False)
    assert current_report(shop, "MAT-1").profit != before.profit


def test_a_fact_that_comes_during_the_first_report_is_not_lost_to_the_worker(shop, monkeypatch):
    give(shop, "sheet.csv", [CUP])
    usual = update.save

    def save(*args):
        give_rivals(shop, "CUP-1")
        catch_up(shop)
        return usual(*args)

    monkeypatch.setattr(update, "save", save)
    assert current_report(shop, "CUP-1").outdated


def test_harm_that_a_newer_classifier_finds_shows_in_a_what_if_that_stores_nothing_and_then_stops_sales(shop):
    give(shop, "sheet.csv", [CUP])
    recent = {"ago": timedelta(days=3), "over": timedelta(days=3)}
    give(shop, "notes.csv", note_rows("随行杯", 4, "negative", says="用着用着咕噜咕噜了", **recent))
    assert not current_report(shop, "CUP-1").reassessment
    shop.settings = shop.settings.model_copy(update={"hazard_words": {"fire": ("咕噜咕噜",)}})
    stored = evidence_of(shop, "CUP-1"), get_report(shop, "CUP-1")
    assert [hazard.kind for hazard in what_if(shop, "CUP-1", as_of=datetime.now(UTC)).hazard_warnings] == ["fire"]
    assert (evidence_of(shop, "CUP-1"), get_report(shop, "CUP-1")) == stored
    assert current_report(shop, "CUP-1").verdict == "stop"


@pytest.mark.slow
def test_the_worker_and_an_import_never_wait_for_each_other(postgres, monkeypatch, request):
    monkeypatch.setenv("XUANPIN_DATABASE_URL", postgres.new_database())
    shop, ids = request.getfixturevalue("shop"), [f"P-{n}" for n in range(50)]
    give(shop, "sheet.csv", [{"sku": sku, "cost": 10} for sku in ids])
    with ThreadPoolExecutor() as pool:
        with shop.database.write() as connection:
            take_turns(connection, "evidence")
            products.mark_outdated(connection, ids[:1])
            worker = pool.submit(catch_up, shop)
            time.sleep(0.5)
            products.mark_outdated(connection, ids)
        worker.result()


def test_a_rate_card_that_is_edited_under_a_worker_reaches_the_reports(shop):
    give(shop, "sheet.csv", [CUP])
    before, worker = current_report(shop, "CUP-1"), CatchUp(shop, lambda: None)
    worker()
    card = copy_terms(shop.settings.home, before.profit.card)
    card.write_text(card.read_text("utf-8") + '\n[[fees]]\nname = "storage"\nrate = 0.01\n', "utf-8")
    worker()
    assert get_report(shop, "CUP-1").markets != before.markets


@pytest.mark.slow
@pytest.mark.parametrize("edited", ["cards/shopee-th.toml", "cards/MINE.TOML", "xuanpin.toml"])
@pytest.mark.parametrize("noticed_by", ["command", "worker"])
def test_a_card_or_a_rule_that_is_edited_while_nothing_runs_is_noticed(shop, edited, noticed_by):
    give(shop, "sheet.csv", [CUP])
    before, card = current_report(shop, "CUP-1"), copy_terms(shop.settings.home, "shopee-th")
    CatchUp(shop, lambda: None)()
    assert not cli_json("show", "CUP-1")["outdated"]
    dearer = card.read_text("utf-8") + '\n[[fees]]\nname = "storage"\nrate = 0.01\n'
    (shop.settings.home / edited).write_text(dearer if "/" in edited else "ad_rate = 0.3", "utf-8")
    if noticed_by == "command":
        assert cli_json("show", "CUP-1")["outdated"]
    else:
        with closing(AppContext.open()) as restarted:
            CatchUp(restarted, lambda: None)()
        assert get_report(shop, "CUP-1").markets != before.markets
        assert not cli_json("show", "CUP-1")["outdated"]


@pytest.mark.slow
def test_a_command_with_settings_of_its_own_outdates_nothing_under_a_worker(shop, monkeypatch):
    give(shop, "sheet.csv", [CUP])
    current_report(shop, "CUP-1")
    CatchUp(shop, lambda: None)()
    beat(shop, "a worker")
    monkeypatch.setenv("XUANPIN_AD_RATE", "0.3")
    assert not cli_json("show", "CUP-1")["outdated"]


def test_a_statement_is_in_its_products_history_and_undoing_its_removal_makes_the_report_again(shop):
    give(shop, "sheet.csv", [CUP])
    (orders,) = give(shop, "orders.csv", [order_row("26A", "CUP-1")]).files
    assert len(read_history(shop, "CUP-1")) == 2
    before = current_report(shop, "CUP-1")
    remove_file(shop, orders.id)
    undo(shop, read_history(shop)[0].id)
    assert get_report(shop, "CUP-1").results == before.results != ()
