from contextlib import ExitStack, closing
from datetime import datetime, timedelta

import pytest

from receivers import Slack
from xuanpin.alerts import delivery
from xuanpin.infra.context import AppContext


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def listen(cleanup, monkeypatch):
    """Starts a receiver, and makes it a channel of every shop and command that follows."""

    def start(kind):
        receiver = cleanup.enter_context(closing(kind()))
        if kind is Slack:
            monkeypatch.setattr("apprise.plugins.slack.NotifySlack.webhook_url", receiver.origin)
            monkeypatch.setenv("XUANPIN_OFFLINE", "0")  # Its address does not show that it now leads to loopback.
        for name, value in receiver.settings.items():
            monkeypatch.setenv(f"XUANPIN_{name.upper()}", value)
        return receiver

    return start


@pytest.fixture
def open_shop(cleanup):
    return lambda **settings: cleanup.enter_context(closing(AppContext.open(**{"lang": "en"} | settings)))


@pytest.fixture
def skip_ahead(monkeypatch):
    """Stops delivery's clock, which then moves only by this function and by delivery's own sleeps."""
    ahead, stopped = timedelta(), None

    class Clock(datetime):
        @classmethod
        def now(cls, tz=None):
            nonlocal stopped
            stopped = stopped or datetime.now(tz)
            return stopped + ahead

    class Time:
        @staticmethod
        def sleep(seconds):
            skip(seconds=seconds)

    def skip(**span):
        nonlocal ahead
        ahead += timedelta(**span)

    monkeypatch.setattr(delivery, "datetime", Clock)
    monkeypatch.setattr(delivery, "time", Time)
    return skip
