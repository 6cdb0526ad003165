from selectolax.lexbor import LexborHTMLParser

from shops import CUP, give, give_rivals
from xuanpin.crises.service import list_crises, open_crisis, report_crisis, resolve
from xuanpin.reports.edits import edit_product
from xuanpin.reports.update import current_report

REPORT = "/report-crisis/CUP-1"


def texts(page, selector):
    return [" ".join(node.text().split()) for node in LexborHTMLParser(page.text).css(selector)]


def filled(page):
    """What the page's last form would send."""
    fields = {}
    for field in LexborHTMLParser(page.text).css("form.card")[-1].css("input"):
        if field.attributes.get("type") != "checkbox" or "checked" in field.attributes:
            fields.setdefault(field.attributes["name"], []).append(field.attributes["value"] or "")
    return fields


def stock(shop):
    give(shop, "candidates.csv", [CUP | {"stock": 900, "monthly_units": 100, "goods": "general"}])
    give_rivals(shop, "CUP-1")
    current_report(shop, "CUP-1")


def test_a_sentence_only_fills_in_the_fields_and_what_is_confirmed_is_the_event(shop, seller):
    stock(shop)
    read = seller.post(REPORT, data={"text": "两小时40条差评，说漏液，差评率28.7%"})
    fields = filled(read)
    assert (fields["negative_notes"], fields["hazards"], fields["negative_ratio"]) == (["40"], ["leak"], ["28.7%"])
    assert "stop selling" in texts(read, ".today")[0] and list_crises(shop).items == []
    refused = seller.post(REPORT, data=fields | {"negative_notes": "many", "step": "confirm"})
    assert refused.status_code == 400 and filled(refused)["hazards"] == ["leak"]
    pending = seller.post(REPORT, data=fields | {"hazards": [], "step": "confirm"})
    assert texts(pending, "[data-live]") and texts(seller.get("/"), ".alarm .name") == ["Steel cup"]
    assert current_report(shop, "CUP-1").verdict == "watch"
    opened = seller.get(pending.url)
    assert not texts(opened, "[data-live]") and "next best" in texts(opened, ".crisis-head")[0]


def test_a_stale_page_neither_resolves_nor_overwrites(shop, seller):
    stock(shop)
    home = f"/crises/{report_crisis(shop, 'CUP-1', '今天400条差评').crisis.id}"
    asked, correction = seller.get(f"{home}/resolve"), seller.get(f"{home}/correct?number=1")
    report_crisis(shop, "CUP-1", "有人说起火了")
    change = filled(correction) | {"negative_notes": "4", "step": "confirm"}
    assert seller.post(f"{home}/correct?number=1", data=change).status_code == 409
    again = seller.post(f"{home}/resolve", data=filled(asked))
    assert again.status_code == 409 and "起火" in again.text and len(open_crisis(shop, "CUP-1").standing) == 2
    corrected = seller.post(f"{home}/correct?number=1", data=change | {"revision": filled(again)["revision"]})
    assert "400" in texts(corrected, "del")[0]
    seller.post(f"{home}/withdraw", data=filled(seller.get(f"{home}/withdraw")))
    assert list_crises(shop).items[0].status == "withdrawn"


def test_a_repeat_is_not_swallowed_in_silence(shop, seller):
    stock(shop)
    report_crisis(shop, "CUP-1", "有人说起火了")
    resolve(shop, "CUP-1")
    read = seller.post(REPORT, data={"text": "有人说起火了"})
    assert "nothing was reopened" in seller.post(REPORT, data=filled(read) | {"step": "confirm"}).text
    seller.post(REPORT, data=filled(read) | {"step": "confirm", "again": "1"})
    assert open_crisis(shop, "CUP-1")


def test_a_closed_crisis_shows_what_happened_and_looks_well_only_when_the_product_is(shop, seller):
    stock(shop)
    home = f"/crises/{report_crisis(shop, 'CUP-1', '有人说起火了').crisis.id}"
    current_report(shop, "CUP-1")
    resolve(shop, "CUP-1")
    assert "Stop selling" in texts(seller.get(home), ".crisis-head.bad")[0]
    current_report(shop, "CUP-1")
    closed = seller.get(home)
    assert "cost about" in texts(closed, ".crisis-head.good")[0] and "起火" in texts(closed, ".rows")[0]
    assert edit_product(shop, "CUP-1", {"cost": "35"}).verdict == "watch"
    assert not texts(seller.get(home), ".crisis-head.good")
