"""Offline, nothing leaves the machine. Should a guard fail, these stop the call before any name is looked up."""

from contextlib import closing

import pytest

from live_cases import report_on
from receivers import Mailbox, WeCom
from shops import CUP, give
from xuanpin.alerts.service import send_test
from xuanpin.infra.telemetry import exporting_spans
from xuanpin_contracts.live import is_loopback

HOSTED = "https://hosted.invalid"


@pytest.fixture
def tried(monkeypatch):
    calls = []

    def stop(*arguments, **_):
        calls.append(arguments)
        raise RuntimeError("a call was made")

    monkeypatch.setattr("xuanpin_pipelines.connectors.wire.Wire.send", stop)
    monkeypatch.setattr("apprise.Apprise.notify", stop)
    monkeypatch.setattr("opentelemetry.exporter.otlp.proto.http.trace_exporter.OTLPSpanExporter", stop)
    return calls


@pytest.mark.slow
def test_a_hosted_model_is_not_called_and_the_report_is_made(open_shop, tried):
    shop = open_shop(model="any", model_base_url=HOSTED, model_api_key="a-real-key")
    give(shop, "sheet.csv", [CUP])
    assert (report_on(shop, "CUP-1").usage.model_calls, tried) == (0, [])


@pytest.mark.parametrize(
    "channel",
    [
        {"wecom_url": HOSTED},
        {"apprise_urls": "mailto://me:pw@hosted.invalid"},
        {"apprise_urls": "mailto://me:pw@localhost?smtp=hosted.invalid&from=a@example.com"},
        {"apprise_urls": "ntfy://localhost"},
    ],
)
@pytest.mark.slow
def test_an_alert_is_not_sent_off_the_machine(open_shop, tried, channel):
    (failure,) = send_test(open_shop(**channel)).values()
    assert (failure.code, tried) == ("source.offline", [])
    send_test(open_shop(**channel, offline=False))
    assert len(tried) == 1


def test_no_span_is_sent_off_the_machine(open_shop, tried):
    with exporting_spans(open_shop(traces_url=HOSTED).settings):
        assert tried == []


@pytest.mark.parametrize("kind", [WeCom, Mailbox])
def test_loopback_stays_allowed(open_shop, kind):
    with closing(kind()) as receiver:
        assert list(send_test(open_shop(**receiver.settings)).values()) == [None]


@pytest.mark.parametrize("host", ["127.0.0.1.hosted.invalid", "localhost.hosted.invalid", "127.0.0.999", "", None])
def test_a_name_that_only_looks_like_loopback_is_not(host):
    assert not is_loopback(host)
