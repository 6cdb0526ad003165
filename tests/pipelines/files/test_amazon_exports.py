import pytest

from sheet_files import faults, money, only, read, workbook
from xuanpin_contracts.errors import BadInput

SPRITE = [
    "ASIN",
    "SKU",
    "商品标题",
    "商品详情页链接",
    "价格(円)",
    "评分数",
    "月新增评分数",
    "评分",
    "月销量增长率",
    "包装重量",
]


def test_sellersprite_is_read_under_its_title_row_and_dated_by_it():
    row = [
        "B0ABCDEF12",
        "Color: red",
        "扇風機",
        "https://www.amazon.co.jp/dp/B0ABCDEF12",
        1980,
        510,
        -3,
        4.5,
        -0.1,
        "1.2 kg",
    ]
    listing = only(workbook([["Product-JP-Fan(1)-20251014"], SPRITE, row], [["Notes"]]), "export.xlsx")
    assert (listing.asin, listing.site, listing.price) == ("B0ABCDEF12", "amazon.co.jp", money("1980 JPY"))
    assert (listing.review_count, listing.recent_review_growth, listing.rating) == (510, -3, 4.5)
    assert (listing.monthly_sales_growth, listing.package_weight_g) == (-0.1, 1200)
    assert listing.observed_at.isoformat() == "2025-10-14T00:00:00+08:00"


def test_ratings_is_a_count_to_sellersprite_and_stars_to_helium():
    sprite = only("ASIN,Product Title,Price($),Ratings,Rating\nB0ABCDEF12,Fan,9.99,4,3\n")
    helium = only("Product Details,ASIN,Price  $,Ratings,Review Count\nFan,B0ABCDEF12,9.99,4,3\n")
    assert (sprite.review_count, sprite.rating, helium.review_count, helium.rating) == (4, 3, 3, 4)
    assert sprite.price == helium.price == money("9.99 USD")


def test_dollars_on_the_canadian_site_are_canadian():
    listing = only("ASIN,URL,价格($),评分数\nB0ABCDEF12,https://www.amazon.ca/dp/B0ABCDEF12,20,5\n")
    assert listing.price == money("20 CAD")


def test_a_bare_helium_weight_is_pounds_only_beside_inches():
    reading = read(
        "ASIN,Review Count,Dimensions,Weight\n"
        'B0ABCDEF12,26 511,"1,0 x 2,0 x 3,0 in","2,0"\nB0ABCDEF13,1,1 x 2 x 3 cm,2\n'
    )
    assert [listing.package_weight_g for listing in reading.records] == [907.18474, None]
    assert reading.records[0].review_count == 26511
    assert "no unit" in faults(reading)[0][1]


def test_keepa_takes_the_next_price_for_a_blank_but_not_for_a_damaged_one():
    reading = read(
        "Locale,ASIN,Buy Box 🚚: Current,New: Current,Package: Weight (g),Sales Rank: Current\n"
        "de,B0ABCDEF12,-,€ 12.50,0,# 712\nde,B0ABCDEF13,77.99 -C0A,5,790,\n"
    )
    first, second = reading.records
    assert (first.price, first.package_weight_g, first.best_seller_rank) == (money("12.5 EUR"), None, 712)
    assert (second.price, second.package_weight_g) == (None, 790)
    assert [row for row, _ in faults(reading)] == [3]


def test_a_price_with_no_currency_waits_for_the_option():
    export = "ASIN,Buy Box: Current\nB0ABCDEF12,84.63\n"
    assert "--currency" in faults(read(export))[0][1]
    assert only(export, currency="eur").price == money("84.63 EUR")


def test_a_cost_added_to_an_export_is_not_lost_in_silence():
    reading = read("ASIN,品牌,大类BSR,评分数,评分,采购价\nB0ABCDEF12,Acme,1,2,3,22\n")
    assert reading.kind == "listings"
    assert "采购价" in faults(reading)[0][1]


def test_a_trimmed_exports_sales_are_not_taken_for_the_sellers_own():
    assert only("ASIN,商品标题,价格($),月销量\nB0ABCDEF12,Fan,9.99,5000\n").monthly_sales == 5000


def test_a_sales_history_is_not_taken_for_a_candidates_sheet():
    with pytest.raises(BadInput, match="history"):
        read("ASIN,SKU,商品标题,2025-10,2025-09,2025-08\nB0ABCDEF12,red,Fan,1,2,3\n")


def test_a_yen_sign_needs_the_site_or_the_option():
    export = "ASIN,价格(￥),评分数\nB0ABCDEF12,1980,3\n"
    assert "yen or yuan" in faults(read(export))[0][1]
    assert only(export, currency="JPY").price == money("1980 JPY")


def test_weights_are_read_in_each_sites_words():
    assert only("ASIN,评分数,包装重量\nB0ABCDEF12,3,2 Libras\n").package_weight_g == 907.18474
    assert only('ASIN,Review Count,Dimensions,Weight\nB0ABCDEF12,3,5" x 3" x 2",2\n').package_weight_g == 907.18474


def test_keepa_is_read_in_japanese_and_refused_by_name_in_a_language_not_known():
    listing = only(
        "ロケール,ASIN,Buy Box 🚚: 現在価格,売れ筋ランキング: 現在価格,パッケージ: 重さ (g)\n"
        "co.jp,B0ABCDEF12,¥ 1980,7,90\n"
    )
    assert (listing.price, listing.best_seller_rank, listing.package_weight_g) == (money("1980 JPY"), 7, 90)
    with pytest.raises(BadInput, match="in English"):
        read("Titel,ASIN,Buy Box 🚚: Aktuell\nFan,B0ABCDEF12,19.9\n")


def test_the_title_dates_an_export_wherever_the_table_lies():
    table = [[], ["", "Product-US-20251014"], ["", "ASIN", "评分数"], ["", "B0ABCDEF12", 3]]
    assert only(workbook([["说明"]], table)).observed_at.date().isoformat() == "2025-10-14"
