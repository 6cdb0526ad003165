"""The crisis watch's polls: what they ask, what time they cover, and what they set off."""

from datetime import UTC, datetime, timedelta

import pytest

from fake_sources import Answer, Post
from job_cases import jobs
from live_cases import burst, let_time_pass, posts, row_counts
from servers import until
from shops import CUP, MAT, give
from xuanpin.crises.service import open_crisis
from xuanpin.evidence.editing import store_change
from xuanpin.evidence.polling import due_polls, poll
from xuanpin.evidence.store import notes
from xuanpin.ops.sources import source_states
from xuanpin.reports.edits import edit_product
from xuanpin.reports.service import awaiting_reassessment, get_report
from xuanpin.worker.process import working

WORD = CUP["keyword"]


@pytest.fixture
def shop(each_database, online, sources):
    sources.notes[WORD] = posts(WORD, 50)
    shop = online(heartbeat_seconds=0.2)
    give(shop, "sheet.csv", [CUP, MAT])
    store_change(shop, "CUP-1", watched=True)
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


@pytest.mark.parametrize(("pace", "hours"), [({}, 4), ({"poll_minutes": 60}, 1)])
def test_polls_are_spread_over_the_days_calls_unless_the_seller_sets_their_pace(shop, sources, open_shop, pace, hours):
    poll(shop, "CUP-1")
    thrifty = open_shop(**sources.settings(), offline=False, paid_calls_per_day=12, **pace)
    let_time_pass(shop, minutes=60 * hours - 1)
    assert due_polls(thrifty) == []
    let_time_pass(shop, minutes=2)
    assert due_polls(thrifty) == ["CUP-1"]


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


LONG_OPENING = "周末和朋友一起去郊外露营，天气很好，一路上聊了很多以前上学时候的事情，" * 2
PLEASE_RETRY = Answer(400, {"detail": {"code": 400, "message": "Request failed. Please retry. You won't be charged."}})


def own_notes(shop):
    with shop.database.read() as connection:
        return {note.id: note for note in notes.of_product(connection, "CUP-1")}


def paid_calls(shop):
    return next(state.calls_today for state in source_states(shop) if state.name == "TikHub")


def test_tikhubs_passing_400_is_tried_again_a_few_times_and_not_counted_as_paid(shop, sources):
    sources.fail("tikhub", PLEASE_RETRY, PLEASE_RETRY)
    poll(shop, "CUP-1")
    assert (len(own_notes(shop)), len(sources.calls()), paid_calls(shop)) == (50, 5, 3)
    sources.fail("tikhub", *[PLEASE_RETRY] * 9)
    poll_later(shop)
    assert (len(sources.calls()), paid_calls(shop)) == (8, 3)


@pytest.mark.parametrize("video", [False, True])
def test_a_keyword_and_a_hazard_past_the_cut_are_found_with_the_authors_followers(shop, sources, video):
    post = Post("a" * 24, f"{LONG_OPENING}结果我的{WORD}漏水，把我的手烫伤了", datetime.now(UTC), "star", video=video)
    sources.notes[WORD], sources.followers["star"] = [post], 80_000
    poll(shop, "CUP-1")
    post.likes = 5
    poll_later(shop)
    note = own_notes(shop)[post.id]
    assert (note.text, bool(note.hazards), note.followers, note.likes) == (post.text, True, 80_000, 5)
    detail = "get_video_note_detail" if video else "get_image_note_detail"
    routes = [call.path.rpartition("/")[2] for call in sources.calls()]
    assert routes == ["search_notes", detail, "get_user_info", "search_notes"]


@pytest.mark.parametrize(("limit", "calls"), [({"poll_details": 2}, 3), ({"paid_calls_per_day": 8}, 4)])
def test_details_are_bounded_and_leave_calls_for_later_polls(shop, online, sources, limit, calls):
    sources.notes[WORD] = posts(WORD, 15, LONG_OPENING)
    frugal = online(**limit)
    poll(frugal, "CUP-1")
    assert (len(own_notes(shop)), len(sources.calls())) == (15, calls)
    poll_later(frugal)
    assert len(sources.calls()) == calls + 1


def test_a_detail_that_fails_does_not_cost_the_poll(shop, sources):
    sources.notes[WORD] = posts(WORD, 15, LONG_OPENING)
    sources.fail("tikhub", None, Answer(404))
    poll(shop, "CUP-1")
    assert (len(own_notes(shop)), len(covered(shop)), len(sources.calls())) == (15, 1, 2)
