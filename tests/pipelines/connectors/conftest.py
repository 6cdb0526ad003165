from contextlib import ExitStack, closing, nullcontext
from types import SimpleNamespace

import pytest

from fake_sources import FakeSources, Product
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.live import LiveSettings
from xuanpin_pipelines.connectors.http import Http


@pytest.fixture
def sources(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("xuanpin_pipelines.connectors.http.FIRST_BACKOFF_SECONDS", 0.01)
    with FakeSources() as sources:
        sources.products["B0FAKE0001"] = Product("Neck fan {5000 mAh}")
        yield sources


@pytest.fixture
def reserved():
    return []


@pytest.fixture
def connect(sources, reserved):
    def client(reserve=reserved.append, **changes):
        ledger = SimpleNamespace(paying=lambda source, _: nullcontext(reserve(source)), answered=lambda *_: None)
        return stack.enter_context(closing(Http(LiveSettings(**sources.settings(**changes)), ledger)))

    with ExitStack() as stack:
        yield client


@pytest.fixture
def http(connect):
    return connect()


@pytest.fixture
def deadline():
    return Deadline(60)
