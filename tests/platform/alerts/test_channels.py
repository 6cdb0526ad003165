import logging
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alert_cases import message, queue
from receivers import MAIL_PASSWORD, SECRET, TOKEN, WEBHOOK_SECRET, DingTalk, Endpoint, Feishu, Mailbox, Slack, WeCom
from report_cases import crisis, cup, report
from xuanpin.alerts import outbox
from xuanpin.alerts import service as status
from xuanpin.alerts.channels import channels
from xuanpin.infra.settings import load_settings
from xuanpin.locales.words import Words
from xuanpin_contracts.errors import BadInput

EVERY = [Feishu, DingTalk, WeCom, Endpoint, Slack, Mailbox]
HOSTILE = {
    '<at user_id="all">': '＜at user_id="all"＞',
    "<@all>": "＜＠all＞",
    "<!channel> @everyone": "＜!channel＞ ＠everyone",
    "<script>alert(1)</script>": "＜script＞alert(1)＜/script＞",
    "[x](http://a.example)": "［x］(http：//a.example)",
    "a|b": "a|b",
    "two\nlines": "two lines",
}


@pytest.mark.parametrize("kind", EVERY)
@pytest.mark.slow
def test_each_channel_accepts_a_test_with_its_keyword_and_link(kind, listen, open_shop):
    receiver = listen(kind)
    receiver.keyword = "选品"
    shop = open_shop(lang="zh", alert_keyword="选品", public_url="https://shop.example/")
    assert list(status.send_test(shop).values()) == [None]
    (text,) = receiver.texts
    assert text.startswith("选品 xuanpin 测试消息")
    assert "https://shop.example/" in text
    assert status.channel_states(shop)[0].last_sent_at


@pytest.mark.parametrize(
    ("kind", "mistake", "told"),
    [
        (Feishu, {"feishu_secret": "another"}, "(19021): check the signing secret (feishu_secret)"),
        (Feishu, {"feishu_secret": None}, "(19021): check the signing secret (feishu_secret)"),
        (Feishu, {"alert_keyword": ""}, "(19024): give it that keyword (alert_keyword)"),
        (DingTalk, {"dingtalk_secret": "another"}, "(310000): check the signing secret (dingtalk_secret)"),
        (Endpoint, {"webhook_secret": "whsec_" + "A" * 32}, "refused (401)"),
    ],
)
def test_a_wrong_secret_or_keyword_is_a_lasting_failure_that_names_the_setting(kind, mistake, told, listen, open_shop):
    receiver = listen(kind)
    receiver.keyword = "选品"
    shop = open_shop(**{"alert_keyword": "选品"} | mistake)
    queue(shop, "Hello")
    (failure,) = status.send_waiting(shop).values()
    assert told in Words("en")(failure)
    assert (receiver.texts, status.record(shop, 1)[0].status) == ([], "failed")


@pytest.mark.parametrize("kind", EVERY)
@pytest.mark.slow
def test_a_strangers_title_stays_text(kind, listen, open_shop, skip_ahead):
    receiver, shop = listen(kind), open_shop()
    with shop.database.write() as connection:
        for number, name in enumerate(HOSTILE):
            stopped = report(cup(name=name), adjustment=crisis(crisis_id=f"c{number}"))
            outbox.on_new_version(connection, shop.settings, None, stopped)
    queue(shop, message("in the body", tuple(HOSTILE)))
    status.send_waiting(shop, patient=True)
    *in_titles, in_body = receiver.texts
    for text, shown in zip(in_titles, HOSTILE.values(), strict=True):
        assert shown in text.partition("\n")[0]
    assert not re.search(r"[<>@\[\]]|://", "".join(receiver.texts))
    assert "＜script＞alert(1)＜/script＞" in in_body
    assert "a|b" in in_body


def test_a_mail_in_html_holds_no_tag_of_a_strangers(listen, open_shop):
    mailbox = listen(Mailbox)
    shop = open_shop(apprise_urls=f"{mailbox.url}&format=html")
    queue(shop, message(lines=(*HOSTILE, "&lt;b&gt;")))
    status.send_waiting(shop)
    page = mailbox.mails[0].get_body(("html",)).get_content()
    assert set(re.findall(r"<(\w+)", page)) == {"br"}
    assert "&amp;lt;b&amp;gt;" in page


def test_a_mail_server_that_refuses_the_password_is_a_failure(listen, open_shop):
    mailbox = listen(Mailbox)
    failures = status.send_test(open_shop(apprise_urls=mailbox.url.replace(MAIL_PASSWORD, "another")))
    assert "did not go through" in Words("en")(failures["apprise-mailto"])
    assert mailbox.mails == []


@pytest.mark.parametrize(("kind", "limit"), [(Feishu, 20_000), (DingTalk, 20_000), (WeCom, 2048)])
def test_a_long_message_fills_the_limit_in_bytes_and_keeps_its_link(kind, limit, listen, open_shop):
    receiver, shop = listen(kind), open_shop(alert_keyword="选品")
    queue(shop, message(lines=('漏"液\\😱',) * 5000, link="https://shop.example/crises/1"))
    status.send_waiting(shop)
    (text,) = receiver.texts
    assert text.endswith("…\nhttps://shop.example/crises/1")
    assert limit - 4 < len(text.encode() if kind is WeCom else receiver.requests[0].body) <= limit


@given(st.text(max_size=200), st.integers(20, 300))
def test_a_cut_never_passes_the_limit_or_alters_what_it_keeps(line, limit):
    whole = message(lines=(line,))
    cut = whole.text_within(limit, lambda text: len(text.encode()))
    assert len(cut.encode()) <= limit
    assert whole.text().startswith(cut.removesuffix("…"))


def test_no_address_or_secret_is_logged_told_or_stored(listen, open_shop, caplog, skip_ahead):
    receivers = [listen(kind) for kind in (Feishu, DingTalk, WeCom, Endpoint, Slack)]
    mailbox, slack = listen(Mailbox), receivers[-1].settings["apprise_urls"]
    shop = open_shop(apprise_urls=f"{slack} {mailbox.url} nosuch://{TOKEN}")
    for name in (None, "apprise", "urllib3", "httpx"):
        caplog.set_level(logging.DEBUG, name)
    caplog.set_level(logging.CRITICAL, "mail.log")  # The SMTP server's own.
    caplog.handler.setLevel(logging.DEBUG)
    told = [status.send_test(shop)]
    for receiver in receivers:
        receiver.replies.append((302, {"errmsg": receiver.url}, {"Location": receiver.url}))
    told.append(status.send_test(shop))
    assert [name for name, failure in told[0].items() if failure] == ["apprise-nosuch"]
    assert [name for name, failure in told[1].items() if not failure] == ["apprise-mailto"]
    assert "alert not sent" in caplog.text
    stored = b"".join(path.read_bytes() for path in shop.settings.home.glob("xuanpin.db*")).decode(errors="replace")
    seen = f"{[vars(record) for record in caplog.records]} {told} {channels(shop.settings)} {shop.settings} {stored}"
    for secret in (TOKEN, SECRET, WEBHOOK_SECRET, MAIL_PASSWORD, slack.rpartition("/")[2], "127.0.0.1"):
        assert secret not in seen


def test_a_relay_on_this_machine_is_not_reached_through_the_system_proxy(listen, open_shop, monkeypatch):
    proxy, relay = listen(Endpoint), listen(WeCom)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy.origin)
    assert status.send_test(open_shop(webhook_url=None)) == {"wecom": None}
    assert (len(relay.texts), proxy.requests) == (1, [])


@pytest.mark.parametrize(
    "wrong",
    [
        {"feishu_url": f"open.feishu.cn/{TOKEN}"},
        {"wecom_url": f"https://host:{TOKEN}/"},
        {"apprise_urls": TOKEN},
        {"webhook_url": f"https://host/{TOKEN}"},
        {"webhook_url": "https://host/", "webhook_secret": TOKEN},
    ],
)
def test_a_bad_setting_is_named_without_its_value(wrong):
    with pytest.raises(BadInput, match=next(iter(wrong))) as raised:
        load_settings(**wrong)
    assert TOKEN not in str(raised.value)


def test_apprise_addresses_are_split_but_their_recipients_are_not():
    mail = "mailtos://me:pw@example.com?to=a@example.com,b@example.com"
    found = channels(load_settings(apprise_urls=f" {mail},slack://a/b/c\nslack://d/e/f "))
    assert {name: channel.url.get_secret_value() for name, channel in found.items()} == {
        "apprise-mailtos": mail,
        "apprise-slack": "slack://a/b/c",
        "apprise-slack-2": "slack://d/e/f",
    }
