from datetime import datetime
from itertools import pairwise

import pytest

from alert_cases import titles
from job_cases import miss_ticks
from receivers import Endpoint, Feishu, WeCom
from report_cases import NOW, crisis, cup, report
from servers import until
from shops import CUP, MAT, cli, cli_json, give, give_rivals, write_table
from xuanpin.alerts import outbox, wording
from xuanpin.alerts import service as status
from xuanpin.crises.service import report_crisis
from xuanpin.reports.edits import edit_product
from xuanpin.reports.update import update_report
from xuanpin.runs.digest import queue_digest
from xuanpin.runs.schedules import add_schedule
from xuanpin.runs.service import add_run, get_run, list_runs
from xuanpin.worker.process import working

WATCH, STOP = ("monitor", "pause_promotion"), ("stop_sale",)


def store(shop, *versions):
    with shop.database.write() as connection:
        for previous, version in pairwise(versions):
            outbox.on_new_version(connection, shop.settings, previous, version)


def events(shop):
    return [alert.message.event for alert in reversed(status.record(shop, 100))]


@pytest.mark.parametrize(
    ("stages", "expected"),
    [
        ([None, None], []),
        ([("minor", WATCH), ("minor", WATCH), None, None], ["opened", "calmed"]),
        ([("minor", WATCH), ("serious", WATCH), ("critical", STOP)], ["opened", "escalated", "escalated"]),
        ([("critical", WATCH), ("critical", STOP)], ["opened", "escalated"]),
        ([("serious", WATCH), ("minor", WATCH), ("serious", WATCH)], ["opened", "corrected", "escalated"]),
    ],
)
def test_a_crisis_is_told_when_it_opens_escalates_and_calms(stages, expected, listen, open_shop):
    listen(WeCom)
    shop = open_shop()
    over = report().model_copy(update={"kind": "recovery"})
    made = (report(adjustment=crisis(*stage)) if stage else over for stage in stages)
    store(shop, report(), *(one.model_copy(update={"version": n}) for n, one in enumerate(made, 2)))
    assert events(shop) == [f"crisis.{change}" for change in expected]


def test_the_next_crisis_is_told_too(listen, open_shop):
    listen(WeCom)
    shop = open_shop()
    store(shop, report(), report(adjustment=crisis()), report(adjustment=crisis(crisis_id="c2")))
    assert events(shop) == ["crisis.opened"] * 2


def test_an_alert_is_stored_with_its_report_or_not_at_all(listen, open_shop):
    listen(WeCom)
    shop = open_shop()
    with pytest.raises(ZeroDivisionError), shop.database.write() as connection:
        outbox.on_new_version(connection, shop.settings, None, report(adjustment=crisis()))
        raise ZeroDivisionError
    assert events(shop) == []


def test_the_webhook_payload_is_as_documented(listen, open_shop):
    receiver, shop = listen(Endpoint), open_shop(public_url="https://shop.example/xp", timezone="Asia/Bangkok")
    stopped = report(cup(name="<b>Cup</b>", stock=100), adjustment=crisis()).model_copy(update={"version": 2})
    store(shop, report(), stopped)
    status.send_waiting(shop)
    payload, margin = receiver.requests[0].json, stopped.profit.net_profit_margin
    assert datetime.fromisoformat(payload.pop("timestamp")) == NOW
    assert payload["data"].pop("text").splitlines() == [
        "Crisis (critical): ＜b＞Cup＜/b＞ (CUP-1)",
        "What happened: hazards: leak; negative notes: 127; influencers: 3; negative share 30.0%",
        f"What moved: Test → Stop selling; margin 40.0% → {margin:.1%}",
        "At risk: 1,000.00 CNY (stock at cost and a month's profit, where known)",
        "Do today: stop selling",
        "Time: 2026-12-21 01:30",
        "https://shop.example/xp/crises/c1",
    ]
    assert payload == {
        "type": "crisis.opened",
        "data": {
            "crisis_id": "c1",
            "product_id": "CUP-1",
            "name": "<b>Cup</b>",
            "version": 2,
            "severity": "critical",
            "kinds": [],
            "previous_verdict": "test",
            "verdict": "stop",
            "previous_margin": 0.4,
            "margin": margin,
            "money_at_risk": {"amount": "1000.00", "currency": "CNY"},
            "actions": ["stop_sale"],
            "url": "https://shop.example/xp/crises/c1",
        },
    }


def test_a_margin_that_rests_on_no_quote_is_not_told(open_shop):
    unquoted = report(cup(cost=None), adjustment=crisis())
    told = wording.crisis_message(open_shop().settings, "crisis.opened", None, unquoted)
    assert "margin" not in told.text()
    assert (told.data["previous_margin"], told.data["margin"], told.link) == (None, None, None)


def test_a_digest_of_thousands_stays_short_and_leads_with_what_may_be_on_sale(open_shop):
    flips = [wording.Flip(f"P-{n}", "杯" * 40, "quote", "watch", "因" * 200) for n in range(5000)]
    news = wording.News([*flips, wording.Flip("Z", "Z", "test", "reject", "It loses money")])
    digest = wording.digest_message(open_shop().settings, "run", "morning", news)
    assert digest.lines[:2] == ("Verdicts changed: 5,001", "· Z: Test → Reject. It loses money")
    assert digest.lines[-1] == "And 4,991 more: see the ranking"
    assert len(digest.model_dump_json().encode()) < 20_000


@pytest.mark.slow
def test_a_digest_tells_what_changed_since_the_last_whatever_came_between(each_database, listen, open_shop):
    listen(Endpoint)
    give(shop := open_shop(), "products.csv", [CUP, MAT])
    give_rivals(shop, "CUP-1")
    update_report(shop, "CUP-1")
    add_schedule(shop, "morning", "7 9 1 1 *")

    def digest_after(*costs):
        for cost in costs:
            edit_product(shop, "CUP-1", {"cost": cost})
        with shop.database.write() as connection:
            run = add_run(connection, [], [], "morning")
        queue_digest(shop, run)
        told = [alert.message.data for alert in status.record(shop, 10) if alert.message.data["run_id"] == run.id]
        return [(flip["previous_verdict"], flip["verdict"]) for data in told for flip in data["flips"]]

    assert digest_after("200", "210") == [("test", "reject")]
    assert digest_after() == digest_after("10", "200") == []
    assert digest_after("10") == [("reject", "test")]


@pytest.mark.slow
def test_a_worker_sends_a_digest_of_what_changed_and_a_crisis(listen, open_shop, tmp_path):
    receiver, shop = listen(Endpoint), open_shop(heartbeat_seconds=0.1)
    give(shop, "products.csv", [CUP, MAT])
    give_rivals(shop, "CUP-1")
    for product_id in ("CUP-1", "MAT-1"):
        update_report(shop, product_id, fetch=True)
    folder = write_table(tmp_path / "daily" / "products.csv", [CUP | {"cost": 200}, MAT, CUP | {"sku": "NEW"}]).parent
    (folder / "broken.csv").write_text("what,is\nthis,file\n", encoding="utf-8")
    add_schedule(shop, "morning", "7 9 1 1 *", path=folder)

    def run_the_schedule(days_late):
        before = len(list_runs(shop))
        miss_ticks(shop, "morning", days_late)
        with working(shop):
            until(lambda: len(list_runs(shop)) > before and list_runs(shop)[0].status == "finished")
            until(lambda: receiver.texts)
        return get_run(shop, list_runs(shop)[0].id)

    run = run_the_schedule(2)
    _, counts, failures, flip = receiver.texts[0].splitlines()
    assert counts == "Verdicts changed: 1; New products: 1; Products or files that failed: 1"
    assert failures == "Among the failures: broken.csv. xuanpin schedule list says why"
    assert flip.startswith("· Steel cup (CUP-1): Test → Reject. ")
    data = receiver.requests[0].json["data"]
    assert data.keys() == {"schedule", "run_id", "flipped", "added", "failed", "flips", "text", "url"}
    named = {"product_id": "CUP-1", "name": "Steel cup", "previous_verdict": "test", "verdict": "reject"}
    assert data["flips"] == [named | {"reason": flip.partition("Reject. ")[2]}]

    queue_digest(shop, run)
    (folder / "broken.csv").unlink()
    run_the_schedule(1)
    assert events(shop) == ["schedule.digest"]

    report_crisis(shop, "MAT-1", "近两小时多了127篇负面笔记，很多人说漏液")
    with working(shop):
        until(lambda: len(receiver.texts) == 2)
    assert titles(receiver)[1] == "Crisis (critical): Felt mat (MAT-1)"


@pytest.mark.slow
def test_a_digest_says_that_the_folder_was_not_imported_and_keeps_its_path_back(listen, open_shop, tmp_path):
    receiver, shop = listen(Endpoint), open_shop(heartbeat_seconds=0.1)
    give(shop, "products.csv", [CUP])
    (tmp_path / "daily").mkdir()
    add_schedule(shop, "morning", "7 9 1 1 *", path=tmp_path / "daily")
    (tmp_path / "daily").rmdir()
    miss_ticks(shop, "morning", 1)
    with working(shop):
        (text,) = until(lambda: receiver.texts)
    assert "The folder could not be imported" in text and "failures: daily." in text and str(tmp_path) not in text
    (listed,) = cli_json("schedule", "list")["schedules"]
    assert [failure["name"] for failure in listed["last_run"]["failures"]] == [str(tmp_path / "daily")]


def test_commands_alert_with_no_server_and_a_dead_channel_is_only_a_warning(listen, open_shop):
    working_bot, failing_bot = listen(Feishu), listen(WeCom)
    failing_bot.replies += [(502, b"", {})] * 2
    give(shop := open_shop(), "products.csv", [CUP | {"stock": 100}])
    give_rivals(shop, "CUP-1")

    raised = cli("crisis", "CUP-1", "近两小时多了127篇负面笔记，很多人说漏液", "--json")
    assert raised.exit_code == 0
    assert raised.stdout.startswith("{")
    assert "wecom: 提醒没有发出：对方暂时出错（502）" in raised.stderr
    assert "xuanpin alerts --send" in raised.stderr
    assert all(
        part in working_bot.texts[0] for part in ("Steel cup", "127 篇", "试销 → 停售", "1,000.00 元", "今天要做")
    )

    shown = cli_json("alerts")
    assert [(row["channel"], row["status"], row["attempts"]) for row in shown["alerts"]] == [
        ("wecom", "waiting", 1),
        ("feishu", "sent", 1),
    ]
    assert [(row["name"], row["waiting"]) for row in shown["channels"]] == [("feishu", 0), ("wecom", 1)]
    assert "试了 1 次：对方暂时出错（502）" in cli("alerts").stdout
    assert len(failing_bot.requests) == 1, "a command that queued nothing sends nothing"

    assert cli("alerts", "--send").exit_code == 1
    assert cli("crisis", "CUP-1", "--resolve").exit_code == 0
    assert failing_bot.texts == working_bot.texts
    assert titles(failing_bot)[1] == "危机已结束：Steel cup (CUP-1)"
    assert "停售 → 试销" in failing_bot.texts[1]
    assert cli("alerts", "--test").exit_code == 0
    assert len(working_bot.texts) == len(failing_bot.texts) == 3


def test_with_no_channel_nothing_is_queued_and_a_test_says_what_to_set(open_shop):
    store(open_shop(), report(), report(adjustment=crisis()))
    assert cli_json("alerts") == {"channels": [], "alerts": []}
    refused = cli("alerts", "--test")
    assert (refused.exit_code, "feishu_url" in refused.stderr) == (2, True)
