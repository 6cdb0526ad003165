import os
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from postgres import Postgres, find_programs
from xuanpin.infra.context import AppContext
from xuanpin.locales.words import Words
from xuanpin_contracts.errors import XuanpinError

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# `match=` reads an error as a user of the command line would, which also proves that its code is worded.
XuanpinError.__str__ = lambda error: Words("en", door="cli")(error.remark)


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test sees the developer's settings or data, and none fetches."""
    for name in [name for name in os.environ if name.startswith("XUANPIN_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XUANPIN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XUANPIN_OFFLINE", "1")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def postgres():
    programs = find_programs()
    if not programs:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    server = Postgres(programs)
    server.start()
    yield server
    server.remove()


@pytest.fixture
def shop():
    """An empty shop on SQLite, in the home that commands use too."""
    with closing(AppContext.open()) as shop:
        yield shop


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def each_database(request, monkeypatch):
    """Runs the test once on each database. Ask for it before `shop`."""
    if request.param == "postgresql":
        monkeypatch.setenv("XUANPIN_DATABASE_URL", request.getfixturevalue("postgres").new_database())
    return request.param
