"""An import counts whole or not at all, and keeps no other writer waiting."""

import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from sqlalchemy import func, select

from shops import CUP, evidence_of, give, note_rows, rivals, write_table
from xuanpin.crises.service import open_crisis
from xuanpin.evidence import ingest
from xuanpin.evidence.browse import list_files
from xuanpin.evidence.store import notes
from xuanpin.evidence.tables import records
from xuanpin.infra.batches import batches
from xuanpin.products.service import get_product, product_ids
from xuanpin.reports.edits import edit_product
from xuanpin.reports.update import detect_crises

pytestmark = pytest.mark.usefixtures("each_database")

KILLED_AFTER_A_BATCH = """
import os, sys
from xuanpin.cli import main
from xuanpin.evidence import ingest
stage = ingest._stage
ingest._stage = lambda *given: (stage(*given), os._exit(9))
main()
"""


class Killed(BaseException):
    pass


@pytest.fixture
def between_batches(monkeypatch):
    """Imports go ten records at a time, and what is added to this list is called after each batch."""
    calls, stage = [], ingest._stage

    def staged(*given):
        stage(*given)
        for call in calls:
            call()

    monkeypatch.setattr(ingest, "batches", lambda items, size=10: batches(items, size))
    monkeypatch.setattr(ingest, "_stage", staged)
    return calls


def kill():
    raise Killed


def stored_rows(shop):
    with shop.database.read() as connection:
        return connection.scalar(select(func.count()).select_from(records))


@pytest.mark.slow
def test_a_process_killed_halfway_leaves_none_of_its_file_and_the_next_import_all(shop):
    give(shop, "sheet.csv", [CUP])
    rows = [{"title": f"cup {n}", "price": f"{100 + n} THB", "sold": 5} for n in range(2100)]
    command = ["import", write_table("offers.csv", rows), "--product", "CUP-1"]
    assert subprocess.run([sys.executable, "-c", KILLED_AFTER_A_BATCH, *command], check=False).returncode == 9
    assert stored_rows(shop) == 1 + 2000
    assert (evidence_of(shop, "CUP-1").offers, [file.name for file in list_files(shop)]) == ([], ["sheet.csv"])
    give(shop, "offers.csv", rows, product="CUP-1")
    assert len(evidence_of(shop, "CUP-1").offers) == 2100


def test_no_snapshot_and_no_detector_sees_half_a_file(shop, between_batches):
    give(shop, "sheet.csv", [CUP])
    revision, seen = get_product(shop, "CUP-1").revision, []

    def look():
        detect_crises(shop)
        with shop.database.read() as connection:
            covered = notes.covered(connection, "CUP-1", datetime.now(UTC) - timedelta(days=30))
        heard = evidence_of(shop, "CUP-1").notes
        seen.append((heard, covered, open_crisis(shop, "CUP-1"), get_product(shop, "CUP-1").revision))

    between_batches.append(look)
    burst = note_rows("随行杯", 60, "negative", ago=timedelta(hours=2), over=timedelta(minutes=100))
    give(shop, "notes.csv", note_rows("随行杯", 40, "positive") + burst)
    assert seen == [([], [], None, revision)] * 10
    assert len(evidence_of(shop, "CUP-1").notes) == 100
    assert open_crisis(shop, "CUP-1")


def test_a_file_that_fails_to_replace_itself_stays_as_it_was(shop, between_batches):
    give(shop, "sheet.csv", [CUP])
    give(shop, "offers.csv", rivals(), product="CUP-1")
    before = evidence_of(shop, "CUP-1")
    between_batches.append(kill)
    with pytest.raises(Killed):
        give(shop, "offers.csv", [row | {"price": "9 THB"} for row in rivals()], product="CUP-1")
    with pytest.raises(Killed):
        give(shop, "sheet.csv", [CUP | {"sku": f"CUP-{n}", "cost": 99} for n in range(1, 30)])
    assert (evidence_of(shop, "CUP-1"), product_ids(shop)) == (before, ["CUP-1"])
    assert str(get_product(shop, "CUP-1").sheet.cost) == "10 CNY"


def test_others_write_during_an_import_and_a_keyword_given_meanwhile_finds_all_its_notes(shop, between_batches):
    give(shop, "sheet.csv", [CUP])

    def edit_in_another_thread():
        between_batches.clear()
        (thread := threading.Thread(target=partial(edit_product, shop, "CUP-1", {"keyword": "保温杯"}))).start()
        thread.join(60)
        assert not thread.is_alive()

    between_batches.append(edit_in_another_thread)
    give(shop, "notes.csv", note_rows("保温杯", 30, "positive"))
    assert len(evidence_of(shop, "CUP-1").notes) == 30
    assert get_product(shop, "CUP-1").outdated


def test_what_a_killed_import_left_is_swept_away_a_day_later(shop, between_batches, monkeypatch):
    between_batches.append(kill)
    with pytest.raises(Killed):
        give(shop, "notes.csv", note_rows("随行杯", 30, "positive"))
    between_batches.clear()
    monkeypatch.setattr(ingest, "ABANDONED_AFTER", timedelta())
    give(shop, "sheet.csv", [CUP])
    assert stored_rows(shop) == 1
