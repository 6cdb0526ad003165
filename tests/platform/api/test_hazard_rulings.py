import pytest

from review_cases import cup_with_a_warning
from xuanpin.reports.service import get_report


@pytest.mark.slow
@pytest.mark.parametrize(("ruling", "verdict"), [("confirm", "stop"), ("dismiss", "test")])
def test_one_request_settles_a_warning(shop, client, ruling, verdict):
    cup_with_a_warning(shop)
    assert client.post("/v1/products/CUP-1/hazards/leak", json={"ruling": ruling}).status_code == 404
    assert client.post("/v1/products/CUP-1/hazards/fire", json={"ruling": ruling, "authors": 2}).status_code == 204
    report = get_report(shop, "CUP-1")
    assert (report.verdict, report.hazard_warnings) == (verdict, [])
