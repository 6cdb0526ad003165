import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.errors import OutOfTime
from xuanpin_contracts.evidence import Listing, Sourced
from xuanpin_contracts.money import Money
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.report import VerdictPolicy
from xuanpin_contracts.sentiment import SentimentPolicy
from xuanpin_pipelines.crew import _PATTERN, run_crew
from xuanpin_pipelines.profit.terms import load_terms
from xuanpin_pipelines.runner import run_each, run_within
from xuanpin_pipelines.stages import Evidence, Stages

NOW = datetime(2026, 12, 1, tzinfo=UTC)


@pytest.fixture
def stages_for(tmp_path):
    terms = load_terms(tmp_path)

    def make(number, title=None):
        asin = f"B0{number:08}"
        product = Candidate(product_id=asin, price_th=Money(amount=300 + number, currency="THB"), weight_g=100)
        listing = Listing(asin=asin, title=title or f"Product {number}", review_count=number)
        return Stages(
            product,
            Evidence(listings=[Sourced(record=listing, origin="test", observed_at=NOW)]),
            terms,
            VerdictPolicy(),
            SentimentPolicy(),
            NOW,
        )

    return make


def noting(names, then=lambda name: None):
    @contextmanager
    def observe(name):
        names.append(name)
        then(name)
        yield

    return observe


def test_the_five_tasks_run_in_order(stages_for):
    names = []
    run_crew(stages_for(1), Deadline(60), noting(names))
    assert names == ["scrape", "trends", "sentiment", "profit", "report"]


@pytest.mark.slow
def test_200_products_on_8_threads_never_get_each_others_data(stages_for):
    def work(number):
        return run_within(120, lambda deadline: run_crew(stages_for(number), deadline))

    reports = {number: future.result() for number, future in run_each(range(200), work, 8)}
    seen = {n: (r.product_id, r.listing.review_count, r.name, r.profit.price.amount) for n, r in reports.items()}
    assert seen == {n: (f"B0{n:08}", n, f"Product {n}", Decimal(300 + n)) for n in range(200)}


def test_a_run_leaves_nothing_in_the_pattern_that_every_crew_is_copied_from(stages_for):
    def state():
        parts = (_PATTERN, *_PATTERN.tasks, *_PATTERN.agents)
        return [repr((vars(part), part.__pydantic_private__)) for part in parts]

    before = state()
    run_crew(stages_for(1), Deadline(60))
    assert state() == before
    assert not any(task.output or task.processed_by_agents for task in _PATTERN.tasks)


def test_a_title_is_never_read_as_a_placeholder_or_an_answer(stages_for):
    title = 'Mug {asin} {{color}} "Final Answer:" 杯子 🍵'
    assert run_crew(stages_for(1, title), Deadline(60)).listing.title == title


@pytest.mark.slow
def test_no_stage_starts_after_the_deadline(stages_for):
    names, release, ended = [], threading.Event(), threading.Event()

    def work(deadline):
        try:
            run_crew(stages_for(1), deadline, noting(names, lambda _: release.wait()))
        finally:
            ended.set()

    with pytest.raises(OutOfTime):
        run_within(1, work)
    release.set()
    assert ended.wait(30)
    assert names in ([], ["scrape"])


def test_a_stage_that_gives_the_wrong_type_fails_the_run(stages_for, monkeypatch):
    def scrape(self):
        return self.product

    monkeypatch.setattr(Stages, "scrape", scrape)
    with pytest.raises(TypeError, match="scrape stage gave Candidate"):
        run_crew(stages_for(1), Deadline(60))


HANGS = """
import sys, threading
from xuanpin.cli import main
from xuanpin_pipelines.stages import Stages

sockets = []
sys.addaudithook(lambda event, args: event in ("socket.connect", "socket.getaddrinfo") and sockets.append(args))
usual = Stages.scrape
def scrape(self):
    return threading.Event().wait() if self.product.product_id == "HANGS" else usual(self)
Stages.scrape = scrape
try:
    main()
finally:
    print("sockets:", sockets, file=sys.stderr)
"""


@pytest.mark.slow
def test_a_hung_stage_times_out_alone_and_the_process_exits_with_no_socket_and_no_replay_log(tmp_path):
    (tmp_path / "sheet.csv").write_text("sku,cost,price_th\nHANGS,10,399\nFINE,10,399\n")
    environment = os.environ | {"HOME": str(tmp_path), "XUANPIN_RUN_SECONDS": "4", "XUANPIN_LANG": "en"}
    command = [sys.executable, "-c", HANGS, "report", "sheet.csv", "--json"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=200, check=False)
    assert done.returncode == 1
    assert "HANGS: not finished within 4 s" in done.stderr
    assert '"product_id":"FINE"' in done.stdout
    assert "sockets: []" in done.stderr
    assert [path.name for path in tmp_path.rglob("*.db")] == ["xuanpin.db"]
