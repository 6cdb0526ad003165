import gzip
import logging
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from urllib.parse import quote_plus

import pytest

from fake_sources import DRIP, DRIP_HEADERS, HANG, HANG_UP, KEYS, Answer
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.errors import OutOfTime, SourceFailed
from xuanpin_pipelines.connectors import keepa, rates, serpapi, tikhub

PAID = {
    "keepa": lambda http, deadline: keepa.fetch_listing(http, "B0FAKE0001", "amazon.com", deadline),
    "serpapi": lambda http, deadline: serpapi.fetch_trend(http, "fan", "TH", deadline),
    "tikhub": lambda http, deadline: tikhub.search_notes(http, "风扇", (), deadline),
}
fetch = PAID["keepa"]


@pytest.mark.parametrize("fault", [Answer(500), Answer(503), Answer(429), HANG_UP])
def test_a_passing_fault_is_retried_and_each_attempt_is_reserved(sources, http, deadline, reserved, fault):
    sources.fail("keepa", fault, fault)
    assert fetch(http, deadline).review_count == 1200
    assert reserved == ["Keepa"] * 3


def test_retries_end_after_three_attempts(sources, http, deadline):
    sources.fail("keepa", *[Answer(502)] * 5)
    with pytest.raises(SourceFailed, match="HTTP 502"):
        fetch(http, deadline)
    assert len(sources.calls()) == 3


@pytest.mark.parametrize("source", PAID)
@pytest.mark.parametrize(
    "answer",
    [
        Answer(400),
        Answer(404),
        Answer(302, headers={"Location": "/rates/v6/latest/CNY"}),
        Answer(body="<html>Sign in to the hotel's wifi</html>"),
        Answer(body=""),
        Answer(body=[]),
        Answer(body="[" * 100_000),
        Answer(body={"something": "else"}),
        Answer(body=b"not gzip", headers={"Content-Encoding": "gzip"}),
    ],
    ids=range(9),
)
def test_a_lasting_fault_fails_after_one_call(sources, http, deadline, source, answer):
    sources.fail(source, answer)
    with pytest.raises(SourceFailed):
        PAID[source](http, deadline)
    assert len(sources.calls()) == 1


@pytest.mark.parametrize("source", PAID)
def test_a_refused_key_names_its_setting_and_spends_no_more_calls(sources, connect, deadline, reserved, source):
    http = connect(**{f"{source}_api_key": "wrong"})
    for _ in range(3):
        with pytest.raises(SourceFailed, match=f"XUANPIN_{source.upper()}_API_KEY"):
            PAID[source](http, deadline)
    assert len(sources.calls()) == len(reserved) == 1


@pytest.mark.parametrize("key", [None, " ", "密钥", "two\nlines"])
def test_a_key_that_cannot_be_sent_is_not(sources, connect, deadline, key):
    with pytest.raises(SourceFailed, match="XUANPIN_TIKHUB_API_KEY"):
        PAID["tikhub"](connect(tikhub_api_key=key), deadline)
    assert not sources.calls()


def test_a_spent_cap_stops_paid_calls_but_not_free_ones(sources, connect, deadline):
    def spent(source):
        raise SourceFailed("source.day_limit", source="Test", cap=1)

    http = connect(reserve=spent)
    with pytest.raises(SourceFailed, match="calls are used up"):
        fetch(http, deadline)
    rates.fetch_rates(http, deadline)
    assert [call.source for call in sources.calls()] == ["rates"]


class Impatient(Deadline):
    """Notes each wait in place of sitting it out."""

    def __init__(self, seconds):
        super().__init__(seconds)
        self.waits = []

    def sleep(self, seconds):
        self.waits.append(seconds)


@pytest.mark.parametrize("answer", [Answer(429, headers={"Retry-After": 50}), Answer(429, {"refillIn": 50_000})])
def test_the_wait_that_a_source_asks_for_comes_before_the_retry(sources, http, answer):
    sources.fail("keepa", answer)
    deadline = Impatient(300)
    assert fetch(http, deadline).asin == "B0FAKE0001"
    assert 30 < max(deadline.waits) <= 50


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_retry_after_holds_every_caller_off_that_source_only(sources, http, deadline, as_date):
    when = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True) if as_date else 3600
    sources.fail("serpapi", Answer(429, {"error": "Hourly limit"}, {"Retry-After": when}))
    for _ in range(2):
        with pytest.raises(SourceFailed, match=r"Hourly limit.*wait of 3\d\d\d s"):
            PAID["serpapi"](http, deadline)
    fetch(http, deadline)
    assert [call.source for call in sources.calls()] == ["serpapi", "keepa"]


@pytest.mark.parametrize("fault", [HANG, DRIP, DRIP_HEADERS])
def test_the_timeout_is_a_total(sources, connect, deadline, fault):
    sources.fail("keepa", fault)
    with pytest.raises(SourceFailed, match=r"within 0\.3 s"):
        fetch(connect(source_timeout_seconds=0.3), deadline)


def test_the_runs_deadline_cuts_a_call_short(sources, http):
    sources.fail("keepa", DRIP)
    with pytest.raises(OutOfTime):
        fetch(http, Deadline(0.2))


def test_cancelling_the_run_frees_a_hung_call(sources, http, deadline):
    sources.fail("keepa", HANG)
    threading.Timer(0.1, deadline.cancel).start()
    with pytest.raises(OutOfTime):
        fetch(http, deadline)


def test_a_reply_is_capped_by_its_unpacked_size(sources, http, deadline):
    sources.fail("keepa", Answer(body=gzip.compress(b" " * 21 * 2**20, 1), headers={"Content-Encoding": "gzip"}))
    with pytest.raises(SourceFailed, match="over 20 MB"):
        fetch(http, deadline)


def test_the_rate_limit_holds_across_threads(sources, connect, deadline):
    http, began = connect(keepa_calls_per_minute=600), time.monotonic()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: fetch(http, deadline), range(8)))
    assert time.monotonic() - began >= 0.7
    assert len(sources.calls()) == 8


def test_a_call_that_gives_up_in_the_queue_is_neither_sent_nor_reserved(sources, connect, deadline, reserved):
    http = connect(keepa_calls_per_minute=1)
    fetch(http, deadline)
    with pytest.raises(OutOfTime):
        fetch(http, Deadline(0.1))
    rates.fetch_rates(http, deadline)
    assert len(sources.calls("keepa")) == len(reserved) == 1


@pytest.mark.parametrize("source", PAID)
@pytest.mark.parametrize("status", [200, 302, 400, 401, 500, None])
def test_no_key_reaches_an_error_its_chain_or_a_log(sources, http, deadline, caplog, source, status):
    echo = f"{'x' * 150} bad key {KEYS[source]} in /?key={quote_plus(KEYS[source])}"
    answer = Answer(status, {"code": 400, "error": echo}, {"Location": echo}) if status else HANG_UP
    sources.fail(source, *[answer] * 3)
    with caplog.at_level(logging.DEBUG), pytest.raises(SourceFailed) as failure:
        PAID[source](http, deadline)
    error = failure.value
    assert error.__cause__ is None and error.__context__ is None
    assert "s3c" not in "".join([*traceback.format_exception(error), repr(error), caplog.text, repr(http.settings)])


def test_other_users_of_httpx_still_log(caplog):
    with caplog.at_level(logging.INFO):
        logging.getLogger("httpx").info("a request of someone else's")
    assert "someone else's" in caplog.text


def test_a_proxy_that_cannot_be_used_is_named(sources, http, deadline, monkeypatch):
    monkeypatch.setattr("xuanpin_pipelines.connectors.wire.is_loopback", lambda _: False)
    monkeypatch.setenv("all_proxy", sources.address.replace("http", "socks4"))
    with pytest.raises(SourceFailed, match="proxy"):
        fetch(http, deadline)
