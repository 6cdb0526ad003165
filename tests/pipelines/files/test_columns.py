import sqlite3
import unicodedata
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sheet_files import faults, money, only, read
from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.files.kinds import LAYOUTS
from xuanpin_pipelines.files.tables.layouts import header_set


def unaccented(text):
    letters = unicodedata.normalize("NFD", text.replace("đ", "d"))
    return "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")


def full_width(text):
    return "".join(chr(ord(letter) + 0xFEE0) if letter.isascii() and letter.isalnum() else letter for letter in text)


RESPELLINGS = [str.upper, str.title, unaccented, full_width, "  {} ".format, "{}*".format, "\ufeff{}：".format]
RESPELLINGS += [lambda text: text.replace("_", " "), lambda text: text.replace(" ", "\n")]


@given(st.data(), st.lists(st.sampled_from(RESPELLINGS), max_size=3))
def test_a_header_is_known_however_it_is_spelled(data, respellings):
    layout = data.draw(st.sampled_from(LAYOUTS))
    name = header = data.draw(st.sampled_from([name for names in layout.columns.values() for name in names.split("|")]))
    for respell in respellings:
        header = respell(header)
    assert layout.headings([header]).keys() == layout.headings([name]).keys()


@pytest.mark.parametrize(
    "header",
    [
        "Ten san pham,Gia ban,Da ban",
        "TÊN SẢN PHẨM,GIÁ (₫),Tổng lượt bán",
        "商品標題,價格,總銷量",
        "name,price,Qty Sold",
    ],
)
def test_offers_are_read_under_their_usual_headers(header):
    offer = only(f"{header}\nQuạt,89000,Đã bán 5k+\n", currency="VND")
    assert (offer.title, offer.price, offer.sold) == ("Quạt", money("89000 VND"), 5000)


@pytest.mark.parametrize(
    "header",
    [
        "评论内容,评论者昵称,评论者id,留言时间,获赞数",
        "content,user_nickname,uid,ctime,digg_count",
        "评论,网名,用户UID,评论时间,点赞量",
        "Comment Text,Screen Name,Author ID,Posted On,Upvotes",
    ],
)
def test_comments_are_read_under_their_usual_headers_and_an_id_beats_a_nickname(header):
    note = only(f"{header}\n两天就坏了,小王,u1,2026-05-02 10:00,3\n")
    assert (note.text, note.author, note.likes, note.published_at.day) == ("两天就坏了", "u1", 3, 2)


@pytest.mark.parametrize(("post", "platform"), [("video_id", None), ("aweme_id", "douyin")])
def test_a_comment_from_another_platform_belongs_to_its_video(post, platform):
    note = only([{"comment_id": 9, post: 7, "content": "很失望", "user_id": 5, "create_time": 1780000000}])
    assert (note.id, note.kind, note.note_id, note.author, note.platform) == ("9", "comment", "7", "5", platform)


def test_a_count_of_comments_is_not_taken_for_their_text():
    assert only("标题,点赞,评论,时间,昵称\n好用的风扇,3,12,2026-05-02,小王\n").text == "好用的风扇"


def test_every_unread_column_is_listed_but_only_one_that_matters_is_a_problem():
    reading = read([{"title": "fan", "price (THB)": 99, "sold": 5, "colour": "red"}])
    assert ([c.header for c in reading.tables[0] if c.field is None], faults(reading)) == (["colour"], [])
    for content, named in [
        ("title,price (THB),sales last quarter,colour\nfan,99,5,red\n", "Not read: sales last quarter."),
        ("title,price (THB),sold,unit cost\nfan,99,5,3\n", "unit cost"),
        ("text,time,谁\n坏了,2026-05-02,小王\n", "Not read: 谁."),
        ([{"text": "坏了", "author": "a", "when": "2026-05-02"}], "Not read: when."),
        ("ASIN,Price ($),Box weight\nB0ABCDEF12,5,3\n", "Not read: Box weight."),
    ]:
        ((_, message),) = faults(read(content))
        assert named in message


def test_the_seller_can_say_what_a_column_is():
    content = "Export\nArtikel,Preis (THB),Stück,sold\nfan,99,5,7\n"
    with pytest.raises(BadInput) as refused:
        read(content)
    assert [(column.header, column.samples) for column in refused.value.columns][1] == ("Preis (THB)", ("99",))
    said = {"artikel": "title", "Preis (THB)": "price", "Stück": "sold"}
    offer = only(content, columns=said)
    assert (offer.title, offer.price, offer.sold) == ("fan", money("99 THB"), 5)
    assert only(content, columns=said | {"Stück": "ignore", "sold": "ignore"}).sold is None
    assert only(content, remembered={header_set(["sold", "Stück", "ARTIKEL", "Preis (THB)"]): said}) == offer
    assert only([{"Artikel": "fan", "Preis (THB)": 99, "Stück": 5}], columns=said) == offer
    assert only("Was\ngut\n", columns={"Was": "text"}).kind == "note"
    assert only("sku,peso_kg\nA,1.5\n", columns={"peso_kg": "weight_g"}).weight_g == 1500


def test_a_refusal_names_the_column_that_is_lacking():
    with pytest.raises(BadInput, match="competitors, but no column holds: Title"):
        read("url,final_price,currency,sku_id,number_sold\nhttps://lazada.vn/1,89000,VND,1,5\n")


def test_sides_in_three_columns_are_in_the_unit_of_their_header_or_exporter():
    row = "\nhttps://amazon.com/dp/B0ABCDEF12,B0ABCDEF12,5,2,5,6,900,Acme,9\n"
    assert only("URL,ASIN,Review Count,Length,Width,Height,BSR,Brand,Display Order" + row).package_size_cm == (
        5.08,
        12.7,
        15.24,
    )
    assert only("URL,ASIN,评分数,长(cm),宽(cm),高(cm),BSR,品牌,月销售额" + row).package_size_cm == (2, 5, 6)
    assert "no unit" in faults(read("URL,ASIN,评分数,长,宽,高,BSR,品牌,月销售额" + row))[0][1]


def test_a_collectors_database_is_read_like_its_export(tmp_path):
    database = sqlite3.connect(tmp_path / "data.db")
    database.executescript(
        """PRAGMA journal_mode = WAL;
        CREATE TABLE "a ""b" (作品ID, 作品描述, 点赞数量, 封面);
        INSERT INTO "a ""b" VALUES ('n1', '很好用', '1w+', x'00ff');
        CREATE TABLE unused (text);
        CREATE VIEW endless AS WITH RECURSIVE n(text) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT * FROM n;"""
    )
    database.close()
    data = (tmp_path / "data.db").read_bytes()
    assert only(data, "data.db") == only("作品ID,作品描述,点赞数量\nn1,很好用,10000\n")
    with pytest.raises(BadInput, match="database is damaged"):
        read(data[:5000], "data.db")


def test_an_offer_dated_in_the_future_is_reported_and_left_out():
    soon = f"{datetime.now(UTC) + timedelta(days=30):%Y-%m-%d}"
    reading = read(f"title,price (THB),date\nfan,99,2026-05-02\ncup,50,{soon}\n")
    assert [offer.title for offer in reading.records] == ["fan"]
    assert [(row, "future" in message) for row, message in faults(reading)] == [(3, True)]
    assert "future" in faults(read("title,price (THB)\nfan,99\n", f"fans_{soon}.csv"))[0][1]


def test_a_title_loses_the_escapes_of_the_page_that_it_was_copied_from():
    title = "8&quot; fan &amp;#34;Pro&amp;#34; R&reg cup & lid"
    for content in (f"title,price (THB)\n{title},99\n", f"Title,ASIN,Price ($)\n{title},B0ABCDEF12,5\n"):
        assert only(content).title == '8" fan "Pro" R&reg cup & lid'
