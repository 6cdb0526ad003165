from contextlib import ExitStack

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
    with ExitStack() as stack:
        yield lambda reserve=reserved.append, **changes: stack.enter_context(
            Http(LiveSettings(**sources.settings(**changes)), reserve)
        )


@pytest.fixture
def http(connect):
    return connect()


@pytest.fixture
def deadline():
    return Deadline(60)
