import pytest
from selectolax.lexbor import LexborHTMLParser

from review_cases import FIRES, cup_with_a_warning
from xuanpin.reports.update import current_report


@pytest.mark.slow
@pytest.mark.parametrize(("button", "verdict"), [(0, "stop"), (1, "test")])
def test_the_seller_sees_the_quotes_and_settles_a_warning_with_one_button(shop, seller, button, verdict):
    cup_with_a_warning(shop)
    current_report(shop, "CUP-1")
    banner = LexborHTMLParser(seller.get("/products/CUP-1").text).css_first("section.banner.warn")
    assert {quote.text() for quote in banner.css("li")} == set(FIRES[:2])
    assert FIRES[0] in seller.get(banner.css_first("a").attributes["href"]).text
    form = banner.css("form")[button]
    fields = {field.attributes["name"]: field.attributes["value"] for field in form.css("input")}
    answer = seller.post(form.attributes["action"], data=fields)
    assert (answer.status_code, "Is this real?" in answer.text) == (200, False)
    assert current_report(shop, "CUP-1").verdict == verdict
