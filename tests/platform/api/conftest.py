import pytest
from fastapi.testclient import TestClient

from shops import CUP, MAT, give
from xuanpin.infra.keys import api_key
from xuanpin.reports.update import current_report
from xuanpin.server import create_app


@pytest.fixture
def client(shop):
    """With the key, and with no worker."""
    headers = {"Authorization": f"Bearer {api_key(shop)}"}
    with TestClient(create_app(shop), headers=headers, raise_server_exceptions=False) as client:
        yield client


@pytest.fixture
def stocked(shop):
    give(shop, "products.csv", [CUP, MAT])


@pytest.fixture
def reported(shop, stocked):
    return [current_report(shop, product["sku"]) for product in (CUP, MAT)]
