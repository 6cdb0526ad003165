"""What readers and writers see of each other, and of a server that hangs up."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from shops import CUP, MAT, give, note_rows
from xuanpin.evidence.delivery import Delivery
from xuanpin.evidence.replies import keep_reply
from xuanpin.evidence.store import notes
from xuanpin.infra.database import take_turns
from xuanpin.products.service import get_product, product_ids
from xuanpin.reports.update import take_snapshot
from xuanpin_contracts.evidence import RegionInterest

only_postgresql = pytest.mark.parametrize(
    "each_database", [pytest.param("postgresql", marks=pytest.mark.slow)], indirect=True
)


def test_an_import_that_lands_while_a_snapshot_is_read_is_no_part_of_it(each_database, shop, monkeypatch):
    give(shop, "sheet.csv", [CUP])
    usual = notes.own_and_reviews

    def after_an_import(*arguments, **options):
        monkeypatch.setattr(notes, "own_and_reviews", usual)
        give(shop, "notes.csv", note_rows(CUP["keyword"], 3, "positive"))
        return usual(*arguments, **options)

    monkeypatch.setattr(notes, "own_and_reviews", after_an_import)
    during, after = (take_snapshot(shop, "CUP-1") for _ in range(2))
    assert (len(during.stages.evidence.notes), len(after.stages.evidence.notes)) == (0, 3)
    assert during.product.revision < after.product.revision


@only_postgresql
def test_a_connection_that_the_server_has_just_ended_is_replaced(each_database, shop):
    give(shop, "sheet.csv", [CUP])
    others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    with psycopg.connect(shop.settings.database_address, autocommit=True) as admin:
        assert admin.execute(f"SELECT bool_and(pg_terminate_backend(pid, 30000)) {others}").fetchone() == (True,)
    assert product_ids(shop) == ["CUP-1"]


def reply(shop, number):
    region = RegionInterest(term="cup", country="TH", region="North", value=50)
    keep_reply(shop, "regions", [region], Delivery("SerpApi", f"regions:{number}", str(number), supersedes=True))


@only_postgresql
def test_replies_do_not_wait_for_each_other_and_each_outdates_every_product_that_it_serves(each_database, shop):
    give(shop, "sheet.csv", [row | {"keyword_th": "cup"} for row in (CUP, MAT)])
    before = [get_product(shop, name).revision for name in product_ids(shop)]
    with ThreadPoolExecutor(8) as pool, shop.database.write() as unfinished:
        take_turns(unfinished, "evidence", shared=True)
        list(pool.map(reply, [shop] * 40, range(40), timeout=60))
    assert [get_product(shop, name).revision - 40 for name in product_ids(shop)] == before
