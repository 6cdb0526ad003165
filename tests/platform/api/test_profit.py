from shops import give_rivals
from xuanpin.reports.service import get_report
from xuanpin.reports.update import current_report


def test_a_what_if_stores_nothing_and_is_what_keeping_it_gives(client, shop, reported):
    figures = {"cost": "30", "weight_g": "0.2kg", "ad_rate": "15%", "price_vn": "250000"}
    tried = client.get("/v1/products/CUP-1/what-if", params=figures).json()
    assert (tried["version"], current_report(shop, "CUP-1")) == (None, reported[0])
    assert "change.cost" in [change["code"] for change in tried["changes"]]
    client.patch("/v1/products/CUP-1", json={"sheet": figures}).raise_for_status()
    assert current_report(shop, "CUP-1").model_dump(mode="json")["markets"] == tried["markets"]


def test_a_what_if_refuses_what_it_cannot_read(client, stocked):
    refused = [client.get("/v1/products/CUP-1/what-if", params=bad) for bad in ({"cost": "cheap"}, {"cots": "5"})]
    assert all(400 <= reply.status_code < 500 for reply in refused)


def test_an_own_commission_outdates_reports_earns_a_test_and_can_be_taken_back(client, shop, stocked):
    shop.settings = shop.settings.model_copy(update={"platforms": ("tiktok",)})
    give_rivals(shop, "CUP-1")
    assert current_report(shop, "CUP-1").verdict == "quote"
    client.patch("/v1/cards/tiktok-th", json={"commission": "12%"}).raise_for_status()
    assert get_report(shop, "CUP-1").outdated
    assert current_report(shop, "CUP-1").verdict == "test"
    profit = client.get("/v1/cards/tiktok-th/profit", params={"price": "1000"}).json()["profit"]
    assert (profit["lines"][0]["amount"]["amount"], profit["net_profit_margin"]) == ("120.00", None)
    assert 0.12 in [card["own_commission"] for card in client.get("/v1/cards").json()["items"]]
    client.patch("/v1/cards/tiktok-th", json={"commission": None}).raise_for_status()
    assert current_report(shop, "CUP-1").verdict == "quote"


def test_a_request_cannot_name_a_file_as_its_card(client, tmp_path):
    (tmp_path / "own.toml").write_text('market = "TH"\nas_of = 2026-12-01\nsource = "mine"\nfees = []')
    assert client.get("/v1/cards/own.toml/profit", params={"price": "100"}).status_code == 404
