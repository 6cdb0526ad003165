"""Keys, alert channels and going live, as a seller sets them up."""

import logging
import os
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import httpx
import pytest
from selectolax.lexbor import LexborHTMLParser
from starlette.testclient import TestClient

from alert_cases import message, queue, titles
from receivers import SECRET, TOKEN, DingTalk, Endpoint, Feishu, WeCom
from shops import CUP, cli, cli_json, give
from xuanpin.alerts.channels import channels
from xuanpin.alerts.service import record, send_waiting
from xuanpin.crises.service import report_crisis
from xuanpin.infra.context import AppContext
from xuanpin.infra.keys import add_key, api_key, list_keys
from xuanpin.infra.settings import load_settings
from xuanpin.infra.standby import on_standby, set_standby
from xuanpin.ops.backup import back_up
from xuanpin.reports.update import publish_stop
from xuanpin.runs.schedules import list_schedules
from xuanpin_pipelines.connectors.wire import Wire

HOSTS = {Feishu: "open.feishu.cn", DingTalk: "oapi.dingtalk.com", WeCom: "qyapi.weixin.qq.com"}
SCHEDULE = {"name": '早报 "<b>"', "days": "daily", "time": "08:30"}


def texts(page, selector):
    return [node.text().strip() for node in LexborHTMLParser(page.text).css(selector)]


def submit(browser, page, action, **typed):
    form = LexborHTMLParser(page.text).css_first(f'main form[action="{action}"]')
    hidden = {field.attributes["name"]: field.attributes["value"] or "" for field in form.css("[type=hidden]")}
    return browser.post(action, data=hidden | typed)


def signed_in_with(seller, secret):
    browser = TestClient(seller.app, headers=seller.headers)
    browser.post("/sign-in?lang=en", data={"key": secret}).raise_for_status()
    return browser


@pytest.fixture
def bot(request, shop, monkeypatch):
    """A vendor's bot. Each request is turned to it on loopback just before it is sent, so no name is looked up."""
    kind, send = getattr(request, "param", WeCom), Wire.send
    with closing(kind()) as receiver:
        receiver.address = f"https://{HOSTS[kind]}{kind.path}"

        def turned(wire, request, *rest):
            request.url = request.url.copy_with(scheme="http", host="127.0.0.1", port=httpx.URL(receiver.url).port)
            return send(wire, request, *rest)

        monkeypatch.setattr(Wire, "send", turned)
        monkeypatch.setattr(shop.outbound.http, "settings", shop.settings.model_copy(update={"offline": False}))
        yield receiver


@pytest.mark.parametrize("bot", HOSTS, indirect=True)
def test_a_bot_is_set_up_tested_used_and_removed_and_its_secrets_stay_in_one_file(shop, seller, bot, caplog):
    caplog.set_level(logging.DEBUG)
    bot.keyword = "选品"
    typed = {"url": f" {bot.address} ", "secret": SECRET, "keyword": "选品"}
    saved = submit(seller, seller.get("/status/alerts"), "/status/alerts", **typed)
    assert texts(saved, "[role=status]")[0].endswith("the message was sent.")
    queue(shop, "first")
    send_waiting(shop)
    assert titles(bot)[1] == "选品 first"
    back_up(shop, Path("shop.zip"))
    with ZipFile("shop.zip") as archive:
        seen = b"".join(map(archive.read, archive.namelist())).decode() + saved.text + caplog.text
    assert TOKEN not in seen and SECRET not in seen
    (holder,) = [path for path in shop.settings.home.iterdir() if TOKEN.encode() in path.read_bytes()]
    assert os.name == "nt" or holder.stat().st_mode & 0o077 == 0
    submit(seller, saved, "/status/alerts/remove")
    assert channels(shop.settings) == {} and TOKEN not in holder.read_text()


def test_a_damaged_file_of_bots_holds_up_no_stop_and_no_other_channel():
    with closing(Endpoint()) as endpoint, closing(AppContext.open(**endpoint.settings)) as shop:
        give(shop, "sheet.csv", [CUP])
        (shop.settings.home / "channels.json").write_text("[")
        report_crisis(shop, "CUP-1", hazards=["fire"])
        assert publish_stop(shop, "CUP-1") and send_waiting(shop) == {"webhook": None}
    assert [request.json["data"]["verdict"] for request in endpoint.requests] == ["stop"]


def test_a_damaged_file_of_bots_loses_none_of_their_alerts(shop, seller, bot):
    give(shop, "sheet.csv", [CUP])
    seller.post("/status/alerts", data={"url": bot.address}).raise_for_status()
    (damaged := shop.settings.home / "channels.json").write_text('{"wecom": {"url": ')
    report_crisis(shop, "CUP-1", hazards=["fire"])
    assert publish_stop(shop, "CUP-1") and send_waiting(shop) == {}
    assert all("channels.json" in cli(*command).output for command in (["alerts"], ["doctor"], ["show", "CUP-1"]))
    damaged.unlink()
    seller.post("/status/alerts", data={"url": bot.address}).raise_for_status()
    assert send_waiting(shop) == {"wecom": None} and "CUP-1" in bot.texts[-1]


@pytest.mark.parametrize("bot", [Feishu], indirect=True)
def test_a_wrong_secret_is_told_and_corrected_in_the_same_form(seller, bot):
    failed = seller.post("/status/alerts", data={"url": bot.address, "secret": "mistyped"})
    assert "signing secret" in texts(failed, "[role=alert]")[0] and bot.address in failed.text
    assert not texts(seller.post("/status/alerts", data={"url": bot.address, "secret": SECRET}), "[role=alert]")


@pytest.mark.parametrize(
    "address",
    [
        "{loopback}",
        "http://qyapi.weixin.qq.com{path}",
        "https://qyapi.weixin.qq.com.other.invalid{path}",
        "https://qyapi.weixin.qq.com@other.invalid{path}",
        "https://qyapi.weixin.qq.com:8443{path}",
        "https://other.invalid/https://qyapi.weixin.qq.com{path}",
        "https://qyapi.weixin.qq.com/cgi-bin/gettoken?key=0123456789",
        "mailto://me:pw@other.invalid",
    ],
)
def test_only_a_vendors_own_bot_is_taken(shop, seller, bot, address):
    typed = {"url": address.format(loopback=bot.url, path=bot.path)}
    assert seller.post("/status/alerts", data=typed).status_code == 400
    assert (
        seller.post("/v1/channels", json=typed, headers={"Authorization": f"Bearer {api_key(shop)}"}).status_code == 422
    )
    assert (channels(shop.settings), bot.requests) == ({}, [])


def test_a_channel_in_the_settings_is_tested_but_not_changed_from_a_page(shop, seller, bot, monkeypatch):
    monkeypatch.setenv("XUANPIN_WECOM_URL", bot.url)
    shop.settings = load_settings()
    bot.replies.append((404, b"", {}))
    tested = submit(seller, seller.get("/status/alerts"), "/status/alerts/test")
    assert texts(tested, ".tag")[0] == "Failing" and TOKEN not in tested.text
    assert seller.post("/status/alerts", data={"url": bot.address}).status_code == 400
    assert seller.post("/status/alerts/remove", data={"name": "wecom"}).status_code == 400


@pytest.mark.parametrize("door", ["page", "rest", "command"])
def test_a_failed_alert_is_shown_and_sent_again_once(shop, seller, bot, door, monkeypatch):
    monkeypatch.setenv("XUANPIN_WECOM_URL", bot.url)
    shop.settings = load_settings()
    bot.replies.append((200, {"errcode": 93000}, {}))
    queue(shop, message("first").model_copy(update={"event": "crisis.opened"}))
    send_waiting(shop)
    key = {"Authorization": f"Bearer {api_key(shop)}"}
    if door == "page":
        assert texts(seller.get("/status"), ".banner a") == ["Some alerts did not go through: see them"]
        page = seller.get("/status/alerts")
        assert "93000" in texts(page, ".message")[-1]
        submit(seller, page, "/status/alerts/resend")
    elif door == "rest":
        (alert,) = seller.get("/v1/alerts", headers=key).json()["alerts"]
        assert (alert["status"], "93000" in alert["error"]["text"]) == ("failed", True)
        seller.post(f"/v1/alerts/{alert['message']['id']}/resend", headers=key).raise_for_status()
    else:
        assert "--resend msg_first" in cli("alerts").stdout
        assert cli("alerts", "--resend", "msg_first").exit_code == 0
    assert seller.post("/status/alerts/resend", data={"id": "msg_first"}).status_code == 404
    assert (titles(bot), [alert.status for alert in record(shop, 9)]) == (["first"], ["sent"])


@pytest.mark.parametrize("door", ["page", "rest"])
def test_a_restored_copy_says_so_until_it_is_made_live(shop, seller, door):
    with shop.database.write() as connection:
        set_standby(connection, True)
    page = seller.get("/schedules")
    assert "restored copy" in page.text
    if door == "page":
        submit(seller, page, "/status/go-live")
    else:
        seller.post("/v1/go-live", headers={"Authorization": f"Bearer {api_key(shop)}"}).raise_for_status()
    assert not on_standby(shop) and "restored copy" not in seller.get("/schedules").text


def test_a_key_is_shown_once_acts_under_its_name_and_takes_its_sign_in_with_it(shop, seller):
    give(shop, "sheet.csv", [CUP])
    made = submit(seller, seller.get("/status/keys"), "/status/keys", name="小王", access="full")
    secret = LexborHTMLParser(made.text).css_first("#new-key").attributes["value"]
    assert secret not in seller.get("/status/keys").text
    colleague = signed_in_with(seller, secret)
    colleague.post("/archive/CUP-1", data={"on": "1"})
    assert cli_json("history", "CUP-1")["items"][0]["by"] == "小王"
    assert colleague.post("/status/keys", data={"name": "more"}).status_code == 403
    submit(seller, made, "/status/keys/revoke")
    assert [browser.get("/data").url.path for browser in (colleague, seller)] == ["/sign-in", "/data"]
    assert list_keys(shop) == []


def test_a_read_only_key_changes_nothing_and_the_form_waits_for_a_full_one(shop, seller):
    viewer = signed_in_with(seller, add_key(shop, "viewer", read_only=True).key)
    assert viewer.get("/schedules").url.path == "/schedules"
    refused = viewer.post("/schedules", data=SCHEDULE)
    assert (refused.status_code, list_schedules(shop)) == (403, [])
    assert "can only read" in texts(refused, "[role=alert]")[0]
    submit(viewer, refused, "/schedules", _key=api_key(shop))
    assert len(list_schedules(shop)) == 1


def test_what_was_typed_survives_signing_in_again_and_a_mistyped_key(shop, seller):
    seller.post("/sign-out")
    asked = seller.post("/schedules", data=SCHEDULE)
    again = submit(seller, asked, "/schedules", _key="mistyped-key")
    assert (list_schedules(shop), "mistyped-key" in again.text, texts(again, "main b")) == ([], False, [])
    done = submit(seller, again, "/schedules", _key=api_key(shop))
    assert [(one.name, one.cron) for one in list_schedules(shop)] == [(SCHEDULE["name"], "30 8 * * *")]
    assert (done.url.path, seller.get("/data").url.path) == ("/schedules", "/data")


def test_a_strangers_large_upload_is_not_read_and_signing_in_leads_back_to_its_page(shop, stranger):
    asked = stranger.post("/data", data={"group": "cups"}, files={"files": ("big.csv", b"x" * 2**21)})
    assert (asked.status_code, "cups" in asked.text) == (403, False)
    assert submit(stranger, asked, "/sign-in?next=%2Fdata", key=api_key(shop)).url.path == "/data"
