"""The crisis watch's polls: what they ask, what time they cover, and what they set off."""

from datetime import UTC, datetime, timedelta

import pytest

from fake_sources import Answer
from job_cases import jobs
from live_cases import burst, let_time_pass, posts, row_counts
from servers import until
from shops import CUP, MAT, give
from xuanpin.crises.service import open_crisis
from xuanpin.evidence.polling import due_polls, poll
from xuanpin.evidence.store import notes
from xuanpin.products.service import set_watched
from xuanpin.reports.edits import edit_product
from xuanpin.reports.service import awaiting_reassessment, get_report
from xuanpin.worker.process import working

WORD = CUP["keyword"]


@pytest.fixture
def shop(each_database, online, sources):
    sources.notes[WORD] = posts(WORD, 50)
    shop = online(heartbeat_seconds=0.2)
    give(shop, "sheet.csv", [CUP, MAT])
    set_watched(shop, "CUP-1", True)
    return shop


def covered(shop):
    with shop.database.read() as connection:
        return notes.covered(connection, "CUP-1", datetime.now(UTC) - timedelta(days=60))


def poll_later(shop):
    let_time_pass(shop, minutes=61)
    poll(shop, "CUP-1")


def test_a_watched_product_is_due_once_an_interval_and_never_offline(shop, sources, open_shop):
    offline = open_shop(**sources.settings())
    poll(offline, "CUP-1")
    assert (due_polls(shop), due_polls(offline), sources.calls()) == (["CUP-1"], [], [])
    poll(shop, "CUP-1")
    assert due_polls(shop) == []
    let_time_pass(shop, minutes=61)
    assert due_polls(shop) == ["CUP-1"]


def test_quiet_polls_stop_at_a_known_note_and_lengthen_the_coverage_without_adding_a_row(shop, sources):
    poll(shop, "CUP-1")
    rows, [(start, end)] = row_counts(shop), covered(shop)
    for _ in range(3):
        poll_later(shop)
    [(start_now, end_now)] = covered(shop)
    assert (len(sources.calls("tikhub")), row_counts(shop)) == (3 + 3, rows)
    assert start == start_now == sources.notes[WORD][0].published_at and end_now > end


def test_a_failed_poll_covers_nothing_even_while_another_keyword_succeeds(shop, sources):
    edit_product(shop, "CUP-1", {"keyword": f"{WORD};保温杯"})
    sources.notes["保温杯"] = posts("保温杯", 5)
    poll(shop, "CUP-1")
    polled_until = datetime.now(UTC)
    sources.fail("tikhub", None, Answer(400))
    poll_later(shop)
    assert (covered(shop)[-1][1] < polled_until, due_polls(shop)) == (True, [])
    poll_later(shop)
    assert covered(shop)[-1][1] > polled_until


def test_results_that_do_not_name_the_product_raise_no_crisis(shop, sources):
    sources.notes[WORD] += burst("别家的水壶")
    poll(shop, "CUP-1")
    assert open_crisis(shop, "CUP-1") is None


@pytest.mark.slow
def test_a_burst_on_the_polled_source_ends_in_a_reassessment_with_nobody_asking(shop, sources):
    poll(shop, "CUP-1")
    assert open_crisis(shop, "CUP-1") is None
    sources.notes[WORD] += burst(WORD)
    let_time_pass(shop, minutes=61)
    with working(shop):
        until(lambda: open_crisis(shop, "CUP-1") and not awaiting_reassessment(shop))
    report = get_report(shop, "CUP-1", get_report(shop, "CUP-1").version)
    assert (report.kind, report.verdict) == ("reassessment", "watch")
    assert report.reassessment.negative_notes >= 30
    stored_jobs = repr([vars(job) for job in jobs(shop)])
    assert "poll" in stored_jobs and "s3cret" not in stored_jobs
