import threading
from contextlib import closing

import pytest

from job_cases import finished, jobs, stock, stored_versions
from receivers import Endpoint
from servers import until
from shops import give
from xuanpin.crises.service import get_crisis, report_crisis, resolve
from xuanpin.evidence import polling
from xuanpin.infra.context import AppContext
from xuanpin.ops.metrics import metrics_text
from xuanpin.reports.reassess import negotiated
from xuanpin.reports.service import awaiting_reassessment, get_report
from xuanpin.reports.update import current_report, update_report
from xuanpin.runs import execution
from xuanpin.runs.service import get_run, start_run
from xuanpin.worker import jobs as work
from xuanpin.worker import process as worker
from xuanpin.worker import upkeep
from xuanpin.worker.process import working
from xuanpin.worker.upkeep import queue_reassessments

pytestmark = pytest.mark.slow


def settled(shop):
    until(lambda: not awaiting_reassessment(shop))


def test_a_crisis_passes_waiting_and_running_report_work(each_database, shop, monkeypatch):
    reached, released = threading.Event(), threading.Event()

    def held(shop, product_id, fetch):
        reached.set()
        released.wait(120)
        return update_report(shop, product_id, fetch=True)

    monkeypatch.setattr(execution, "update_report", held)
    stock(shop, 6)
    with working(shop):
        run = start_run(shop)
        assert reached.wait(120)
        crisis = report_crisis(shop, "P-005", negative_ratio=0.4).crisis
        queue_reassessments(shop)
        settled(shop)
        assert (get_crisis(shop, crisis.id).status, get_run(shop, run.id).done) == ("open", 0)
        released.set()
        finished(shop, run)
    assert current_report(shop, "P-005").reassessment.negative_ratio == 0.4
    assert b"xuanpin_crisis_to_report_seconds_count 0" not in metrics_text(shop)


def test_each_change_of_a_crisis_is_queued_once_and_holds_only_ids(each_database, shop):
    stock(shop, 1)
    revisions = []
    for change in ("negative_notes", "negative_notes", "influencers"):
        report_crisis(shop, "P-000", **{change: 30})
        queue_reassessments(shop)
        revisions.append(str(awaiting_reassessment(shop)["P-000"]))
    resolve(shop, "P-000")
    queue_reassessments(shop)
    assert sorted(list(job.input["args"]) for job in jobs(shop)) == [
        ["settle", "P-000", part, 0] for part in revisions[1:]
    ]


def test_the_sweep_settles_a_crisis_and_its_end_with_nobody_asking(each_database, shop):
    stock(shop, 1)
    with working(shop):
        report_crisis(shop, "P-000", negative_ratio=0.4)
        settled(shop)
        resolve(shop, "P-000")
        settled(shop)
    assert current_report(shop, "P-000").kind == "recovery"


def test_an_outdated_report_is_brought_up_to_date_unasked_but_no_first_report_is_made(each_database, shop):
    stock(shop, 2)
    current_report(shop, "P-000")
    with working(shop):
        give(shop, "quotes.csv", [{"sku": name, "cost": 200} for name in ("P-000", "P-001")])
        until(lambda: get_report(shop, "P-000").verdict == "reject")
    assert not get_report(shop, "P-000").outdated
    assert stored_versions(shop) == [("P-000", 1), ("P-000", 2)]


def test_a_stop_does_not_wait_behind_a_negotiation_that_hangs(shop, monkeypatch):
    reached, released = threading.Event(), threading.Event()

    def hanging(ctx, snapshot, **how):
        if snapshot.crisis:
            reached.set()
            released.wait(120)
        return negotiated(ctx, snapshot, **how)

    monkeypatch.setattr("xuanpin.reports.update.negotiated", hanging)
    current_report(shop, *stock(shop, 1))
    with working(shop):
        report_crisis(shop, "P-000", negative_notes=5)
        assert reached.wait(120)
        report_crisis(shop, "P-000", hazards=["fire"])
        until(lambda: get_report(shop, "P-000").verdict == "stop")
        released.set()
        settled(shop)
    assert "stop" == get_report(shop, "P-000", 2).verdict == get_report(shop, "P-000").verdict


def test_a_failing_reassessment_is_tried_again_ever_later_by_one_job(each_database, shop, monkeypatch):
    def broken(shop, product_id):
        raise RuntimeError("broken")

    stock(shop, 1)
    report_crisis(shop, "P-000", negative_ratio=0.4)
    with working(shop):
        with monkeypatch.context() as patch:
            patch.setattr(work, "current_report", broken)
            until(lambda: len(jobs(shop, "settle")) >= 3)
        settled(shop)
    tries = sorted(jobs(shop, "settle"), key=lambda job: job.input["args"][3])
    assert [job.input["args"][3] for job in tries] == list(range(len(tries)))
    assert tries[2].delay_until_epoch_ms - tries[1].delay_until_epoch_ms >= 1900


def test_a_crisis_that_a_mistyped_card_holds_up_is_announced_once_and_settled_when_it_is_mended(monkeypatch):
    with closing(Endpoint()) as endpoint, closing(AppContext.open(heartbeat_seconds=0.2, **endpoint.settings)) as shop:
        stock(shop, 1)
        report_crisis(shop, "P-000", negative_ratio=0.4)
        card = shop.settings.home / "cards" / "shopee-th.toml"
        card.parent.mkdir(exist_ok=True)
        card.write_text("currency = ")
        monkeypatch.setattr(worker, "LONGEST_RETRY_SECONDS", 0)
        with working(shop):
            until(lambda: len(jobs(shop, "settle")) > worker.TRIES_BEFORE_ALERT + 1)
            card.unlink()
            until(lambda: len(endpoint.requests) >= 2)
    assert [request.json["type"] for request in endpoint.requests] == ["crisis.stuck", "crisis.opened"]


def test_a_due_poll_is_queued_once_and_its_crisis_is_settled(shop, monkeypatch):
    due = stock(shop, 1)
    monkeypatch.setattr(upkeep, "due_polls", lambda shop: due)
    monkeypatch.setattr(polling, "poll", lambda shop, name: report_crisis(shop, name, negative_ratio=0.4))
    for _ in range(2):
        upkeep.queue_polls(shop)
    assert len(jobs(shop, "poll")) == 1
    with working(shop):
        until(lambda: jobs(shop, "settle", status="SUCCESS"))
    assert current_report(shop, "P-000").reassessment
