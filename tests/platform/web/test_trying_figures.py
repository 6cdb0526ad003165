from shops import CUP, give, give_rivals
from xuanpin.products.commissions import read_commissions
from xuanpin.reports.sourcing import set_quote
from xuanpin.reports.update import current_report


def test_figures_are_tried_beside_the_rivals_and_stored_only_when_kept(seller, shop):
    give(shop, "sheet.csv", [CUP])
    give_rivals(shop, "CUP-1")
    first = current_report(shop, "CUP-1")
    figures = {"cost": "200", "was_cost": "10 CNY"}
    page = seller.get("/products/CUP-1", params=figures).text
    assert all(part in page for part in ("not saved", "40.2% → -", "Keep these figures", "Suggested price"))
    assert (page.count("<circle"), current_report(shop, "CUP-1")) == (12, first)
    assert seller.get("/products/CUP-1", params=figures | {"cost": "cheap"}).status_code == 400
    seller.post("/products/CUP-1", data=figures)
    assert current_report(shop, "CUP-1").verdict == "reject"


def test_a_saved_cost_that_a_cheaper_quote_outbids_is_told_above_the_verdict(seller, shop):
    give(shop, "sheet.csv", [CUP | {"cost": ""}])
    set_quote(shop, "CUP-1", "Zhang", {"cost": "10"})
    page = seller.post("/products/CUP-1", data={"cost": "20", "was_cost": ""}).text
    assert page.index("counts as one more quote") < page.index('class="lead')


def test_a_kind_that_the_name_suggests_is_overruled_in_one_step(seller, shop):
    give(shop, "sheet.csv", [CUP | {"name": "Dagger letter opener"}])
    assert current_report(shop, "CUP-1").verdict == "reject"
    assert 'name="not_goods" value="weapon"' in seller.get("/products/CUP-1").text
    seller.post("/products/CUP-1", data={"not_goods": "weapon", "was_not_goods": ""})
    assert current_report(shop, "CUP-1").verdict == "check"


def test_a_commission_is_one_field(seller, shop):
    assert seller.post("/rates", data={"card": "lazada-th", "commission": "12"}).status_code == 400
    assert 'value="12.5%"' in seller.post("/rates", data={"card": "lazada-th", "commission": "12.5%"}).text
    assert [(own.card, own.commission) for own in read_commissions(shop)] == [("lazada-th", 0.125)]
    assert "-125.00" in seller.get("/rates", params={"card": "lazada-th", "price": "1000"}).text
