"""Fixtures and builders for shops that have live sources or a model."""

from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func, select, update

from fake_model import FAN_WORDS, FakeModel
from fake_sources import FakeSources, Post, Product
from shops import note_rows
from xuanpin.infra import attempts
from xuanpin.infra import tables as live_tables
from xuanpin.infra.columns import metadata
from xuanpin.infra.context import AppContext
from xuanpin.products import tables
from xuanpin.reports.service import get_report
from xuanpin.reports.update import update_report

ASIN = "B0FAKE0001"
FAN = {"asin": ASIN, "keyword": "凉风挂脖风扇", "keyword_th": FAN_WORDS["th"], "cost": 10, "price_th": 399}
PRAISE = "很好用，非常喜欢，推荐"
COMPLAINT = "太难用了，质量很差，后悔，千万别买"


@pytest.fixture
def sources(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("xuanpin_pipelines.connectors.http.FIRST_BACKOFF_SECONDS", 0.01)
    with FakeSources() as sources:
        sources.products[ASIN] = Product("Breezo neck fan 5000mAh", brand="Breezo")
        for language, market in {"th": "TH", "vi": "VN", "ms": "MY"}.items():
            sources.trends[FAN_WORDS[language], market] = [20 + week // 5 for week in range(261)]
            sources.regions[FAN_WORDS[language], market] = {"North": 100, "South": 40}
        yield sources


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("xuanpin_pipelines.connectors.http.FIRST_BACKOFF_SECONDS", 0.01)
    with FakeModel() as model:
        yield model


@pytest.fixture
def open_shop():
    """Opens the test's home as a new process would."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(closing(AppContext.open(**settings)))


@pytest.fixture
def online(open_shop, sources):
    return lambda **changes: open_shop(**sources.settings(offline=False, **changes))


@pytest.fixture
def no_crew(monkeypatch):
    """Call it, and from then on running a crew fails the test."""
    return lambda: monkeypatch.setattr("xuanpin_pipelines.crew.run_crew", lambda *_: pytest.fail("a crew was run"))


def posts(keyword, count, says=PRAISE, **when):
    rows = note_rows(keyword, count, "", says=says, **when)
    return [Post(row["id"], row["text"], datetime.fromisoformat(row["published_at"])) for row in rows]


def burst(keyword, count=45):
    return posts(keyword, count, COMPLAINT, ago=timedelta(hours=2), over=timedelta(hours=1.9))


def report_on(shop, product_id=ASIN):
    return get_report(shop, product_id, update_report(shop, product_id, fetch=True).version)


def notices(report):
    return {(each.code, each.params.get("what")) for each in report.warnings if each.code.startswith("live.")}


def let_time_pass(shop, **time):
    """Ages every stored answer."""
    gone = timedelta(**time)
    with shop.database.write() as connection:
        for key in connection.scalars(select(live_tables.attempts.c.key)).all():
            last = attempts.find(connection, key)
            aged = {"at": last.at - gone, "retry_at": last.retry_at and last.retry_at - gone}
            attempts.put(connection, key, last.model_copy(update=aged))
        connection.execute(update(tables.products).values(due_at=datetime.now(UTC)))
    shop.last_rates_fetch(read_again=True)


def row_counts(shop):
    with shop.database.read() as connection:
        return {name: connection.scalar(select(func.count()).select_from(t)) for name, t in metadata.tables.items()}
