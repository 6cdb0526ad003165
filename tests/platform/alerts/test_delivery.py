import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from alert_cases import queue, titles
from receivers import DingTalk, Endpoint, Feishu, WeCom
from servers import until
from xuanpin.alerts import senders
from xuanpin.alerts import service as status
from xuanpin.alerts.delivery import ATTEMPTS, deliver, due, prune
from xuanpin.locales.words import Words

RESET = "x-ogw-ratelimit-reset"


def outcomes(shop):
    return [(alert.status, alert.attempts) for alert in reversed(status.record(shop, 100))]


def test_a_passing_failure_backs_off_and_keeps_the_order_and_the_id(each_database, listen, open_shop, skip_ahead):
    receiver, shop = listen(Endpoint), open_shop()
    receiver.replies += [(503, b"", {})] * 2
    queue(shop, "first", "second")
    keys = []
    for seconds in (5, 20):
        keys += due(shop)
        deliver(shop, "webhook")
        skip_ahead(seconds=seconds - 1)
        deliver(shop, "webhook")
        assert due(shop) == []
        skip_ahead(seconds=1)
    assert outcomes(shop) == [("waiting", 2), ("waiting", 0)]
    assert "(503)" in Words("en")(status.channel_states(shop)[0].last_error)
    keys += due(shop)
    deliver(shop, "webhook")
    assert titles(receiver) == ["first", "second"]
    assert [request.headers["webhook-id"] for request in receiver.requests] == ["msg_first"] * 3 + ["msg_second"]
    assert len(set(keys)) == 3
    (state,) = status.channel_states(shop)
    assert (state.last_error, state.waiting, due(shop)) == (None, 0, [])


def test_retries_end(listen, open_shop, skip_ahead):
    receiver, shop = listen(WeCom), open_shop()
    receiver.replies += [(200, {"errcode": -1}, {})] * ATTEMPTS
    queue(shop, "first", "second")
    while due(shop):
        deliver(shop, "wecom")
        skip_ahead(minutes=30)
    assert outcomes(shop) == [("failed", ATTEMPTS), ("sent", 1)]


@pytest.mark.parametrize(
    ("kind", "status_code", "body"),
    [
        (Endpoint, 307, b""),
        (Endpoint, 404, b""),
        (WeCom, 200, {"errcode": 93000}),
        (Feishu, 200, b"<html>"),
        (Feishu, 400, {"code": 9499, "msg": "Bad Request"}),
    ],
)
def test_a_lasting_failure_is_not_retried_and_holds_nothing_up(kind, status_code, body, listen, open_shop):
    receiver, shop = listen(kind), open_shop()
    receiver.replies.append((status_code, body, {"Location": receiver.url}))
    queue(shop, "first", "second")
    assert deliver(shop, due(shop)[0].channel)
    assert (outcomes(shop), titles(receiver)) == ([("failed", 1), ("sent", 1)], ["second"])


@pytest.mark.parametrize(
    ("kind", "reply", "seconds"),
    [
        (Endpoint, (429, b"", {"Retry-After": 120}), 120),
        (Endpoint, (429, b"", {"Retry-After": "soon"}), 60),
        (Endpoint, (429, b"", {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), 3600),
        (Feishu, (200, {"code": 11232}, {}), 60),
        (Feishu, (400, {"code": 9499, "msg": "too many request", "data": {}}, {}), 60),
        (Feishu, (400, {"code": 99991400, "msg": "request trigger frequency limit"}, {RESET: 52}), 52),
        (Feishu, (429, {"code": 99991400, "msg": "request trigger frequency limit"}, {RESET: 31}), 31),
        (DingTalk, (200, {"errcode": 130101}, {}), 600),
        (DingTalk, (200, {"errcode": 660026, "errmsg": "sending too many messages per minute"}, {}), 600),
        (WeCom, (200, {"errcode": 45009}, {}), 60),
    ],
)
@pytest.mark.slow
def test_a_service_that_asks_for_a_pause_gets_it_from_everyone(kind, reply, seconds, listen, open_shop, skip_ahead):
    receiver, shop = listen(kind), open_shop()
    receiver.replies.append(reply)
    queue(shop, "first")
    name = due(shop)[0].channel
    deliver(shop, name)
    skip_ahead(seconds=seconds - 10)
    status.send_waiting(shop)
    assert "try again in 10 seconds" in Words("en")(status.send_test(shop)[name])
    assert (due(shop), len(receiver.requests)) == ([], 1)
    skip_ahead(seconds=10)
    deliver(shop, name)
    assert titles(receiver) == ["first"]


@pytest.mark.parametrize("remedy", ["a test", "another address"])
def test_410_turns_the_channel_off_until_it_is_mended(remedy, listen, open_shop):
    receiver, shop = listen(Endpoint), open_shop()
    receiver.replies.append((410, b"", {}))
    for title in ("first", "second"):
        queue(shop, title)
        assert "410" in Words("en")(status.send_waiting(shop)["webhook"])
    assert (len(receiver.requests), outcomes(shop)) == (1, [("failed", 1), ("failed", 0)])
    if remedy == "a test":
        status.send_test(shop)
    else:
        shop = open_shop(webhook_url=receiver.url + "/new")
    queue(shop, "third")
    deliver(shop, "webhook")
    assert titles(receiver)[-1] == "third"


@pytest.mark.parametrize("kind", [DingTalk, WeCom])
def test_many_crises_at_once_stay_under_twenty_a_minute(kind, listen, open_shop, skip_ahead):
    receiver, shop = listen(kind), open_shop()
    queue(shop, *map(str, range(25)))
    name = due(shop)[0].channel
    deliver(shop, name)
    skip_ahead(seconds=50)
    deliver(open_shop(), name)
    assert (len(receiver.requests), due(shop)) == (18, [])
    skip_ahead(seconds=10)
    deliver(shop, name)
    assert titles(receiver) == list(map(str, range(25)))


def test_feishu_gets_fewer_than_five_a_second(listen, open_shop, skip_ahead):
    receiver, shop = listen(Feishu), open_shop()
    queue(shop, *map(str, range(12)))
    deliver(shop, "feishu")
    assert len(receiver.texts) == 8  # Four at once and four after three seconds, in a round of five.


def test_a_channel_that_hangs_delays_no_other_and_is_not_sent_to_twice(each_database, listen, open_shop):
    hanging, working, shop = listen(Feishu), listen(WeCom), open_shop()
    hanging.answering.clear()
    queue(shop, "first", "second")
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(deliver, shop, "feishu", 120)
        until(lambda: hanging.requests)
        other = open_shop()
        assert [one.channel for one in due(other)] == ["wecom"]
        status.send_waiting(other)
        assert (titles(working), len(hanging.requests)) == (["first", "second"], 1)
        hanging.answering.set()
        slow.result()
    deliver(shop, "feishu")
    assert titles(hanging) == ["first", "second"]


@pytest.mark.slow
def test_two_processes_send_each_alert_once_and_in_order(each_database, listen, open_shop):
    receiver, shop = listen(Endpoint), open_shop()
    script = """
import time
from xuanpin.alerts import delivery, senders, service as status
from xuanpin.infra.context import AppContext
shop = AppContext.open()
print(flush=True)
input()
while status.channel_states(shop)[0].waiting:
    delivery.deliver(shop, "webhook")
    time.sleep(0.02)
"""
    queue(shop, *map(str, range(20)))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, **pipes) as one, subprocess.Popen(command, **pipes) as two:
        for process in (one, two):
            process.stdout.readline()
        for process in (one, two):
            process.stdin.write(b"\n")
            process.stdin.flush()
    assert (one.returncode, two.returncode) == (0, 0)
    assert titles(receiver) == list(map(str, range(20)))


def test_an_alert_outlives_a_process_that_dies_while_sending(listen, open_shop, skip_ahead, monkeypatch):
    receiver, shop = listen(WeCom), open_shop()
    queue(shop, "first")
    with monkeypatch.context() as dying, pytest.raises(SystemExit):
        dying.setattr(senders, "send", lambda *_: sys.exit())
        deliver(shop, "wecom")
    assert due(shop) == []
    skip_ahead(minutes=2)
    deliver(shop, "wecom")
    assert titles(receiver) == ["first"]


def test_a_silent_channel_is_a_passing_failure(listen, open_shop):
    receiver, shop = listen(WeCom), open_shop()
    receiver.answering.clear()
    queue(shop, "first")
    assert deliver(shop, "wecom", reply_seconds=0.05).code == "source.timed_out"
    assert outcomes(shop) == [("waiting", 1)]


def test_old_news_is_not_sent_and_the_record_is_kept_for_a_month(listen, open_shop, skip_ahead):
    receiver, shop = listen(WeCom), open_shop()
    queue(shop, "first")
    skip_ahead(days=4)
    deliver(shop, "wecom")
    prune(shop)
    assert (receiver.requests, outcomes(shop)) == ([], [("failed", 0)])
    skip_ahead(days=27)
    prune(shop)
    assert outcomes(shop) == []
