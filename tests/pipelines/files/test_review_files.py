from datetime import datetime

import pytest

from sheet_files import faults, only, read, workbook

AT = datetime.fromisoformat("2026-05-13T00:00+08:00")
SECONDS = int(AT.timestamp())
SHOPEE = {"cmtid": 71, "author_username": "nok", "rating_star": 2, "comment": "ฝารั่ว", "ctime": SECONDS, "shopid": 9}
LAZADA = {"reviewRateId": 71, "buyerName": "nok", "rating": 2, "reviewContent": "ฝารั่ว", "reviewTime": "13 May 2026"}


@pytest.mark.parametrize(
    ("content", "name", "platform"),
    [
        (f"author_username,rating_star,comment,ctime\nnok,2,ฝารั่ว,{SECONDS}", "a.csv", "shopee"),
        ({"data": {"ratings": [SHOPEE], "item_rating_summary": {"rating_total": 1}}}, "", "shopee"),
        ([{"model": {"items": [LAZADA], "paging": {"totalPages": 1}}}], "", "lazada"),
        ("Review Rating,Review Text,Reviewer Name,Review Time\n2,ฝารั่ว,nok,2026-05-13", "TikTok-cups.csv", "tiktok"),
        (
            workbook([["ASIN", "内容", "星级", "评论人", "评论时间"], ["B0CUP00001", "ฝารั่ว", 2, "nok", "2026-05-13"]]),
            "a.xlsx",
            "amazon",
        ),
        (
            'Body,Rating,Author,Date\nฝารั่ว,2.0 out of 5 stars,nok,"Reviewed in Japan on May 13, 2026"',
            "亚马逊.csv",
            "amazon",
        ),
        ("平台;买家;评分;评价内容;评价时间\n虾皮泰国站;nok;★★☆☆☆;ฝารั่ว;2026年5月13日", "lazada.csv", "shopee"),
        ("text,rating,author,published_at\nฝารั่ว,两星,nok,2026-05-13", "a.csv", None),
    ],
)
def test_each_export_gives_the_same_review(content, name, platform):
    review = only(content, name)
    assert (review.kind, review.text, review.rating, review.label) == ("review", "ฝารั่ว", 2, "negative")
    assert (review.author, review.published_at, review.platform) == ("nok", AT, platform)
    assert (review.shop, review.rival) == (None, False)


def test_stars_alone_make_a_review_and_three_leave_the_label_to_the_words():
    reading = read("rating,comment\n1,\n3,此用户没有填写评价。\n3,ok\n4,\n5,bad\n,bad\n0,\n")
    found = [(review.rating, review.text, review.label) for review in reading.records]
    assert found == [
        (1, "", "negative"),
        (3, "", "neutral"),
        (3, "ok", None),
        (4, "", "positive"),
        (5, "bad", "positive"),
        (None, "bad", None),
    ]
    assert [row for row, _ in faults(reading)] == [8]


@pytest.mark.parametrize("cell", ["8", "4.5", "good", "80%"])
def test_a_rating_on_another_scale_is_reported_and_the_words_are_kept(cell):
    reading = read(f"rating,comment\n{cell},rosak")
    assert (reading.records[0].rating, reading.records[0].text) == (None, "rosak")
    assert "1 to 5 stars" in faults(reading)[0][1]


def test_reviews_that_look_alike_are_different_buyers():
    reading = read("author_username,rating_star,comment\nn*****k,1,\nn*****k,1,\nAnonymous,1,\n")
    assert len({review.id for review in reading.records}) == 3
    assert {review.author for review in reading.records} == {None}


def test_a_reviews_title_is_read_and_the_title_of_the_goods_is_not():
    assert only("Title,Body,Rating\nBroke,in a week,1").text == "Broke\nin a week"
    for goods in ("title,price", "商品名称,规格"):
        assert read(f"{goods},username,rating,comment\nSteel cup,399,nok,1,Broke").records[0].text == "Broke"


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("title,price,rating,review\nSteel cup,฿399,4.8,120", "offers"),
        ("sku,cost,rating,comment\nCUP-1,10,5,ask again", "candidates"),
    ],
)
def test_a_list_of_goods_with_ratings_is_no_list_of_reviews(content, kind):
    assert read(content).kind == kind


@pytest.mark.parametrize(
    ("content", "name", "rivals"),
    [
        ("rating,comment\n1,a", "竞品评价.csv", [True]),
        ("rating,comment\n1,a", "cup_competitors.csv", [True]),
        ("rating,comment\n1,a", "new-arrivals.csv", [False]),
        ("rating,comment,竞品\n1,a,是\n1,b,否\n1,c,", "a.csv", [True, False, False]),
    ],
)
def test_the_seller_marks_rivals_by_a_name_or_a_column(content, name, rivals):
    assert [review.rival for review in read(content, name).records] == rivals


def test_a_shops_number_is_kept_only_where_the_file_holds_several():
    several = read([SHOPEE, SHOPEE | {"cmtid": 72, "shopid": 10}])
    assert [review.shop for review in several.records] == ["9", "10"]
