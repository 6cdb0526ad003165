import pytest
from starlette.testclient import TestClient

from xuanpin.infra.keys import api_key
from xuanpin.server import create_app


@pytest.fixture
def stranger(shop):
    """A browser on the real app, not signed in. No worker runs."""
    return TestClient(create_app(shop), headers={"Origin": "http://testserver", "Accept": "text/html"})


@pytest.fixture
def seller(shop, stranger):
    stranger.post("/sign-in?lang=en", data={"key": api_key(shop)}).raise_for_status()
    return stranger
