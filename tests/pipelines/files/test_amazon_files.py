from datetime import UTC, datetime

import pytest

from xuanpin.locales.words import Words
from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers.amazon_page import Blocked, read_page
from xuanpin_pipelines.files.readers.keepa_json import read_keepa


def page(body, site="amazon.com"):
    html = f"""<html><head><link rel="canonical" href="https://www.{site}/dp/B0OTHERONE"></head><body><div id="a-page">
    <input id="ASIN" value="B0FAKE0001"><span id="productTitle"> Neck\n fan </span>{body}</div></body></html>"""
    return read_page(html, ReadOptions())


def listing(body, site="amazon.com"):
    return page(body, site).records[0]


def price(text, box="corePrice_feature_div"):
    return f'<div id="{box}"><span class="a-price"><span class="a-offscreen">{text}</span></span></div>'


def split_price(symbol, whole, fraction):
    parts = {"symbol": symbol, "whole": whole, "fraction": fraction}
    spans = "".join(f'<span class="a-price-{name}">{text}</span>' for name, text in parts.items())
    return f'<div id="corePriceDisplay_desktop_feature_div"><span class="a-price priceToPay">{spans}</span></div>'


def details(*rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return f'<div id="prodDetails"><table><tr>{"</tr><tr>".join(cells)}</tr></table></div>'


def test_the_asin_is_the_selected_variations_not_the_canonical_links():
    found = listing("", "amazon.co.uk")
    assert (found.asin, found.site, found.title, found.rating) == ("B0FAKE0001", "amazon.co.uk", "Neck fan", None)


@pytest.mark.parametrize(
    ("site", "body", "money"),
    [
        ("amazon.de", price("€ 1,106.18"), "1106.18 EUR"),
        ("amazon.fr", price("1&nbsp;649,00&nbsp;€"), "1649.00 EUR"),
        ("amazon.nl", split_price("€", "279,", "00"), "279.00 EUR"),
        ("amazon.co.jp", split_price("￥", "2,480", ""), "2480 JPY"),
        ("amazon.ca", price("$19.99"), "19.99 CAD"),
        ("amazon.com", price("VND315,000"), "315000 VND"),
        ("amazon.com", split_price("KWD", "3.", "075"), "3.075 KWD"),
        ("amazon.com", price("ILS 45.20"), "45.20 ILS"),
        ("amazon.com", price("$9.00", "similar-items") + price("$19.99"), "19.99 USD"),
        ("amazon.com", f'<div id="snsAccordionRowMiddle">{price("$17.99")}</div>{price("$19.99")}', "19.99 USD"),
    ],
)
def test_the_price_and_its_currency_are_as_shown(site, body, money):
    assert str(listing(body, site).price) == money


@pytest.mark.parametrize(
    "body",
    [
        '<div id="outOfStock"></div>' + price("$9.00"),
        f'<div id="usedBuySection">{price("$9.00")}</div>',
        f'<span class="a-price-range">{price("$9.00")} - {price("$15.00")}</span>',
        '<span id="priceblock_ourprice">$9.00 - $15.00</span>',
    ],
)
def test_without_one_new_offer_there_is_no_price_and_a_reason(body):
    reading = page(body)
    assert reading.records[0].price is None and "no price" in Words("en")(reading.problems[0].message)


@pytest.mark.parametrize(
    ("stars", "text", "count"),
    [
        ("4.3 out of 5 stars", "(21,044)", 21044),
        ("4,3 de 5 estrelas", "60.125 avaliações", 60125),
        ("5つ星のうち4.3", "1,204個の評価", 1204),
        ("4,3 sur 5 étoiles", "1\u202f204 évaluations", 1204),
        ("4.3 out of 5 stars", "1,13,529 ratings", 113529),
    ],
)
def test_ratings_are_read_in_any_language(stars, text, count):
    found = listing(f'<span id="acrPopover">{stars}</span><span id="acrCustomerReviewText">{text}</span>')
    assert (found.rating, found.review_count) == (4.3, count)


@pytest.mark.parametrize(
    ("text", "sales"),
    [
        ("2K+ bought in past month", 2000),
        ("Mais de 3 mil compras no mês passado", 3000),
        ("過去1か月で400点以上購入されました", 400),
        ("500+ Mal im letzten Monat gekauft", 500),
        ("300+ bought in past week", None),
        ("1K+ viewed in past month", None),
    ],
)
def test_only_a_months_purchases_are_monthly_sales(text, sales):
    assert listing(f'<p id="pqv-bought-in-last-month">{text}</p>').monthly_sales == sales


@pytest.mark.parametrize(
    ("row", "item", "package"),
    [
        (("Item Weight", "\u200e2 Pounds"), 907.18, None),
        (("Poids de l'article", "1,25 Kilogrammes"), 1250, None),
        (("Artikelgewicht", "1,250 Kilogramm"), 1250, None),
        (("Artikelgewicht", "1.250 g"), 1250, None),
        (("Item Weight", "1,250 g"), 1250, None),
        (("Product Dimensions", "6 x 6 x 2 inches; 8 ounces"), 226.8, None),
        (("梱包サイズ", "9 x 8 x 4 cm; 70 g"), None, 70),
        (("Battery Weight", "148 g"), None, None),
        (("Maximum Weight Recommendation", "100 kg"), None, None),
        (("Weight", "300 g", "450 g"), None, None),
        (("Item Weight", "0.2 g"), None, None),
    ],
)
def test_only_a_believable_weight_of_the_item_or_its_package_counts(row, item, package):
    found = listing(details(row))
    assert (found.item_weight_g, found.package_weight_g) == (item, package)


def test_the_package_size_is_in_centimetres():
    assert listing(details(("Package Dimensions", "10 x 5 x 2 inches; 1 Pounds"))).package_size_cm == (25.4, 12.7, 5.08)


def test_the_rank_is_that_of_the_top_category_only():
    top = '<span>Nr. 3.104 in Küche (<a href="/gp/bestsellers/kitchen/ref=ts">Siehe Top 100</a>)</span>'
    sub = '<span>Nr. 7 in <a href="/gp/bestsellers/kitchen/12345/ref=hrsr">Ventilatoren</a></span>'
    assert listing(details(("Rang", top + sub))).best_seller_rank == 3104
    assert listing(details(("Rang", sub))).best_seller_rank is None


@pytest.mark.parametrize(
    ("html", "kind", "cause"),
    [
        ('<form action="/errors/validateCaptcha"></form>', Blocked, "robot check"),
        ("<title>503</title><!-- api-services-support@amazon.com -->", Blocked, "error page"),
        ('<a href="/ref=cs_404_logo"><img></a>', BadInput, "no such page"),
        ('<div id="a-page"><div data-component-type="s-search-result"></div></div>', BadInput, "search page"),
    ],
)
def test_a_page_without_one_product_is_refused_with_the_cause_and_the_import_route(html, kind, cause):
    with pytest.raises(BadInput, match=f"{cause}.*save the page") as refusal:
        read_page(html, ReadOptions())
    assert type(refusal.value) is kind


def test_a_page_that_only_links_to_amazon_is_not_amazons():
    assert read_page('<h1 id="title">Report</h1><a href="https://www.amazon.com/dp/B0FAKE0001">', ReadOptions()) is None


NOW, DAY = 7_000_000, 24 * 60


def product(history=None, **fields):
    csv = [(history or {}).get(kind) for kind in range(19)]
    return {"asin": "0123456789", "domainId": 1, "title": "Fan", "lastUpdate": NOW, "csv": csv} | fields


def keepa(history=None, **fields):
    return read_keepa({"tokensLeft": 1, "products": [product(history, **fields)]}, ReadOptions()).records[0]


def test_keepa_units_and_unknowns():
    found = keepa({16: [1, 43], 3: [1, 9, 2, -1]}, itemWeight=0, packageWeight=-1, packageLength=100, packageWidth=50)
    assert (found.asin, found.rating, found.best_seller_rank) == ("0123456789", 4.3, None)
    assert (found.item_weight_g, found.package_weight_g, found.package_size_cm) == (None, None, None)
    assert found.observed_at == datetime.fromtimestamp((NOW + 21_564_000) * 60, UTC)


def test_keepas_price_is_the_buy_boxs_then_the_lowest_new_in_the_smallest_unit():
    assert str(keepa({1: [1, 1500], 18: [1, 1799, 0, 2, 1999, 499]}).price) == "19.99 USD"
    assert str(keepa({1: [1, 1500], 18: [1, 1799, 0, 2, -1, -1]}, domainId=5).price) == "1500 JPY"
    assert keepa({1: [1, 1500, 2, -1]}).price is None
    assert str(keepa(stats={"current": [-1, 1250]}).price) == "12.50 USD"


def test_keepas_review_growth_needs_a_count_from_a_month_before_and_a_fresh_one():
    counts = [NOW - 60 * DAY, 50, NOW - 31 * DAY, 100, NOW - 29 * DAY, 120, NOW, 180]
    assert keepa({17: counts}).recent_review_growth == 80
    assert keepa({17: counts[4:]}).recent_review_growth is None
    assert keepa({17: counts[:4]}, lastRatingUpdate=NOW - 31 * DAY).recent_review_growth is None


def test_keepas_bad_products_are_named_and_the_rest_go_in():
    reading = read_keepa([product(productType=4), product(), product(csv="x"), product(domainId=99)], ReadOptions())
    assert (len(reading.records), [problem.row for problem in reading.problems]) == (1, [1, 3, 4])
    assert read_keepa({"products": [{"asin": "0123456789"}]}, ReadOptions()) is None
