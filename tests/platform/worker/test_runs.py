import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from job_cases import finished, idle, jobs, stock, stored_versions
from servers import until
from xuanpin.infra import queue as queues
from xuanpin.infra.context import AppContext
from xuanpin.infra.workers import live_workers
from xuanpin.locales.words import Words
from xuanpin.reports.update import update_report
from xuanpin.runs import execution
from xuanpin.runs.service import MAX_PRODUCTS, cancel_run, get_run, in_batches, list_runs, run_failures, start_run
from xuanpin.runs.store import runs
from xuanpin.worker import upkeep
from xuanpin.worker.process import working
from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import NotFound, StoreFailed, TooLarge
from xuanpin_pipelines.stages import Stages

pytestmark = pytest.mark.slow


@pytest.fixture
def gate(monkeypatch):
    """Holds each product until `opened` is set."""

    class Gate:
        reached, opened = threading.Event(), threading.Event()

    def held(shop, product_id, fetch):
        Gate.reached.set()
        Gate.opened.wait(120)
        return update_report(shop, product_id, fetch=True)

    monkeypatch.setattr(execution, "update_report", held)
    yield Gate
    Gate.opened.set()


def test_a_run_is_stored_with_no_worker_and_done_by_the_next(each_database, shop):
    ids = stock(shop, 20)
    run = start_run(shop, [*ids, ids[0]])
    assert (run.status, run.total, len(live_workers(shop))) == ("queued", 20, 0)
    assert list_runs(shop) == [run]
    assert queues.depths(shop)["reports"] == 20
    with working(shop):
        assert len(live_workers(shop)) == 1
        assert finished(shop, run).done == finished(shop, start_run(shop)).done == 20
    assert len(live_workers(shop)) == 0
    assert stored_versions(shop) == [(name, 1) for name in ids]


def test_a_refused_run_stores_nothing_and_an_empty_one_is_finished(shop):
    stock(shop, 1)
    with pytest.raises(NotFound, match="NOPE"):
        start_run(shop, ["P-000", "NOPE"])
    with pytest.raises(TooLarge):
        start_run(shop, [str(number) for number in range(MAX_PRODUCTS + 1)])
    with pytest.raises(NotFound):
        cancel_run(shop, "nope")
    assert list_runs(shop) == []
    assert start_run(shop, []).status == "finished"
    assert jobs(shop) == []


def test_a_product_that_fails_or_hangs_stops_no_other(each_database, monkeypatch):
    released, scrape = threading.Event(), Stages.scrape

    def troubled(self):
        if self.product.product_id == "P-000":
            released.wait(120)
        if self.product.product_id == "P-002":
            raise ValueError("nonsense")
        return scrape(self)

    troubled.__name__ = "scrape"
    monkeypatch.setattr(Stages, "scrape", troubled)
    with closing(AppContext.open()) as shop, closing(AppContext.open(run_seconds=0.05)) as hasty:
        stock(shop, 20)
        monkeypatch.setattr(
            execution,
            "update_report",
            lambda _, name, fetch: update_report(hasty if name == "P-000" else shop, name, fetch=True),
        )
        with working(shop):
            run = finished(shop, start_run(shop))
        released.set()
        failures = dict(run_failures(shop, run.id))
        assert (run.done, run.failed, list(failures)) == (18, 2, ["P-000", "P-002"])
        assert "nonsense" in Words("en")(failures["P-002"])


def test_a_failing_database_fails_no_product(shop, monkeypatch):
    failures = [StoreFailed("database.full")]

    def shaky(shop, product_id, fetch):
        if failures:
            raise failures.pop()
        return update_report(shop, product_id, fetch=True)

    monkeypatch.setattr(execution, "update_report", shaky)
    stock(shop, 1)
    with working(shop):
        run = finished(shop, start_run(shop))
    assert (run.done, run.failed, failures) == (1, 0, [])


def test_a_cancelled_run_starts_no_more_products(each_database, shop, gate):
    stock(shop, 40)
    with working(shop):
        run = start_run(shop)
        assert gate.reached.wait(120)
        assert cancel_run(shop, run.id).status == "cancelled"
        assert queues.depths(shop)["reports"] == 0
        gate.opened.set()
        until(lambda: idle(shop))
    run = get_run(shop, run.id)
    assert run.status == "cancelled"
    assert 1 <= run.done == len(stored_versions(shop)) <= 2


def test_a_stopped_worker_leaves_the_rest_of_its_batch_to_the_next(shop, gate):
    ids = stock(shop, 36)
    assert len(next(in_batches(ids))) > 1
    run = start_run(shop)
    with working(shop):
        assert gate.reached.wait(120)
    gate.opened.set()
    assert jobs(shop, status="PENDING")
    with working(shop):
        assert finished(shop, run).done == 36
    assert stored_versions(shop) == [(name, 1) for name in ids]


@pytest.mark.parametrize(("count", "largest"), [(1, 1), (200, 4), (MAX_PRODUCTS, 56)])
def test_batches_hold_each_product_once_and_shrink_to_one(count, largest):
    ids = [str(number) for number in range(count)]
    batches = list(in_batches(ids))
    assert [name for batch in batches for name in batch] == ids
    assert (len(batches[0]), {len(batch) for batch in batches[-16:]}) == (largest, {1})


def test_a_job_stored_by_the_first_release_still_runs(each_database, shop):
    """What is written out here is in users' databases, whatever the code now queues."""
    stock(shop, 1)
    run = start_run(shop)
    queues.withdraw(shop, "report", run.id)
    stored = {"workflow_name": "job", "queue_name": "reports", "app_version": "1", "application_name": "xuanpin"}
    with queues.client(shop) as dbos:
        job = dbos.enqueue(stored | {"workflow_id": f"report:{run.id}:0:abc"}, "report", run.id, "0", 0)
    with working(shop):
        assert finished(shop, run).done == 1
        until(lambda: job.get_status().status == "SUCCESS")


def test_a_run_whose_jobs_are_gone_gets_new_ones_once(each_database, shop):
    stock(shop, 3)
    run = start_run(shop)
    queues.withdraw(shop, "report", run.id)
    for _ in range(2):
        upkeep.replace_lost_jobs(shop)
    assert queues.depths(shop)["reports"] == 3


def test_pruning_removes_only_what_has_ended_and_is_old(each_database, shop):
    stock(shop, 1)
    ended, waiting = start_run(shop), start_run(shop)
    with shop.database.write() as connection:
        runs.record(connection, ended.id, 0, "P-000", remark("error.damaged_record"))
    cancel_run(shop, ended.id)
    upkeep.prune(shop)
    assert (len(jobs(shop)), len(run_failures(shop, ended.id))) == (2, 1)
    upkeep.prune(shop, datetime.now(UTC) + timedelta(days=31))
    assert list_runs(shop) == [waiting]
    assert [job.status for job in jobs(shop)] == ["ENQUEUED"]
    with working(shop):
        assert finished(shop, waiting).done == 1
