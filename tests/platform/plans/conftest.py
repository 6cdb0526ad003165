import pytest
from starlette.testclient import TestClient

from shops import give, rivals
from xuanpin.infra.keys import api_key
from xuanpin.reports.update import current_report
from xuanpin.server import create_app


@pytest.fixture
def stocked(shop):
    """Two products that earn a test, from two suppliers, and one that loses money."""
    usual = {"weight_g": 100, "price_th": 399, "goods": "general"}
    rows = [("CUP-1", 10, "张姐"), ("MAT-1", 12, "=李工/[A]"), ("POT-1", 90, "张姐")]
    give(shop, "sheet.csv", [usual | {"sku": sku, "cost": cost, "supplier": name} for sku, cost, name in rows])
    for sku, _, _ in rows:
        give(shop, f"{sku}.csv", rivals(sku, sold=3000), product=sku)
        current_report(shop, sku)


@pytest.fixture
def client(shop):
    """Signed in to the pages, and with the key for REST."""
    headers = {"Authorization": f"Bearer {api_key(shop)}", "Origin": "http://testserver"}
    with TestClient(create_app(shop), headers=headers) as client:
        client.post("/sign-in?lang=en", data={"key": api_key(shop)}).raise_for_status()
        yield client
