"""A shop that release 0.1.0 (commit 571cb4f) stored. A failure here is mended in the code, never in the folder."""

import gzip
import os
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import psycopg
import pytest

from job_cases import idle, jobs
from released_cases import as_much_as, contents, contents_then
from servers import until
from shops import CUP, cli, cli_json, evidence_of, give
from xuanpin.crises.detection import detect_calm
from xuanpin.crises.service import report_crisis
from xuanpin.evidence.browse import list_files
from xuanpin.evidence.delivery import Owner
from xuanpin.evidence.filing import give_file, remove_file
from xuanpin.evidence.past import read_history
from xuanpin.evidence.undoing import take_back
from xuanpin.infra.context import AppContext
from xuanpin.locales.words import Words
from xuanpin.ops.sources import source_states
from xuanpin.products.service import get_product, product_ids
from xuanpin.reports.service import get_report, ranking
from xuanpin.reports.update import current_report
from xuanpin.worker.process import working

pytestmark = pytest.mark.slow

STORED = Path(__file__).with_name("format-1")
AWAITING_ITS_REASSESSMENT = "B0DEMO0003"


def assert_whole(shop):
    then = contents_then(STORED)
    assert all(then["products"]["B0DEMO0001"].values())
    assert {crisis["status"] for crisis in then["crises"]} == {"pending", "open", "resolved"}
    assert as_much_as(contents(shop), then) == then
    assert AWAITING_ITS_REASSESSMENT in [row.product_id for row in ranking(shop) if row.outdated]
    assert Words("en")(source_states(shop)[0].last_error) == "Keepa: the call failed (HTTP 500)"
    for product_id, product in then["products"].items():
        for report in product["reports"]:
            assert cli("show", product_id, "--version", report["version"]).exit_code == 0


def put_in_place(database):
    """The dump is `pg_dump --inserts --no-owner` of the same shop, as 0.1.0 itself restored it and queued its jobs."""
    if database == "postgresql":
        with psycopg.connect(os.environ["XUANPIN_DATABASE_URL"]) as connection:
            connection.execute(gzip.decompress((STORED / "postgresql.sql.gz").read_bytes()))
    else:
        home = Path(os.environ["XUANPIN_HOME"])
        home.mkdir()
        (home / "xuanpin.db").write_bytes(gzip.decompress((STORED / "xuanpin.db.gz").read_bytes()))


def test_its_database_opens_whole_and_its_waiting_jobs_are_done(each_database):
    put_in_place(each_database)
    with closing(AppContext.open()) as shop:
        assert_whole(shop)
        waiting = [job for job in jobs(shop, status="ENQUEUED") if job.input["args"][0] != "tick"]
        assert sorted(job.input["args"][0] for job in waiting) == ["report", "settle"]
        with working(shop):
            until(lambda: idle(shop) and get_report(shop, AWAITING_ITS_REASSESSMENT).reassessment)
        assert all(jobs(shop, job.workflow_id, status="SUCCESS") for job in waiting)
        give(shop, "new.csv", [CUP])  # New rows are numbered after the old.
        report_crisis(shop, "CUP-1", hazards=["fire"])
    assert cli_json("report")["problems"] == []


def test_a_stop_that_its_detector_found_stands_though_todays_would_not_find_it(each_database, tmp_path):
    with ZipFile(STORED / "backup.zip") as stored, ZipFile(tmp_path / "detected.zip", "w") as changed:
        for name in stored.namelist():
            content = stored.read(name)
            changed.writestr(name, content.replace(b"reported", b"detected") if "crisis_events" in name else content)
    assert cli("restore", tmp_path / "detected.zip").exit_code == 0
    with closing(AppContext.open()) as shop:
        (stopped,) = (row.product_id for row in ranking(shop) if row.verdict == "stop")
        detect_calm(shop)
        assert current_report(shop, stopped).verdict == "stop"
        assert current_report(shop, AWAITING_ITS_REASSESSMENT).reassessment is None


def test_its_backup_restores_whole(each_database):
    assert cli("restore", STORED / "backup.zip").exit_code == 0
    with closing(AppContext.open()) as shop:
        assert_whole(shop)


def test_its_files_can_be_listed_moved_and_removed_and_that_undone(each_database):
    assert cli("restore", STORED / "backup.zip").exit_code == 0
    with closing(AppContext.open()) as shop:
        ids, files = product_ids(shop), list_files(shop)

        def evidence():
            return {one: (get_product(shop, one).fields, evidence_of(shop, one)) for one in product_ids(shop)}

        first = evidence()
        offers = next(file for file in files if file.kind == "offers" and set(file.owners) & set(ids))
        (owner,), other = offers.owners, next(one for one in ids if not first[one][1].offers)
        give_file(shop, offers.id, Owner(product=other))
        assert len(evidence_of(shop, other).offers) == offers.records
        assert len(evidence_of(shop, owner).offers) == len(first[owner][1].offers) - offers.records
        for file in list_files(shop, automatic=True):
            remove_file(shop, file.id)
        assert product_ids(shop) == []
        for item in read_history(shop, limit=1000):
            take_back(shop, item.id)
        assert evidence() == first
