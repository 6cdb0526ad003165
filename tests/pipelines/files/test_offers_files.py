import pytest

from sheet_files import faults, money, only, read, workbook
from xuanpin_contracts.errors import BadInput

RAW = {"name": "Fan", "price": 129900000, "currency": "THB", "sold": 3, "historical_sold": 1500}
CARD = {
    "item_card_display_price": {"price": 129900000},
    "item_card_display_sold_count": {"historical_sold_count": 1500},
}


@pytest.mark.parametrize(
    "content",
    [
        'title,price,sold\nFan,"฿1,299.00",1.5K sold\n',
        'title,price,sold\nFan,"฿1,299 - ฿1,599",1500\n',
        "title,price,sold\nFan,1299~1599 บาท,1500\n",
        "sku,title,initial_price,final_price,currency,number_sold\n7,Fan,2000,1.299000e+03,THB,1500\n",
        "商品名称,价格(泰铢),销量\nFan,1299,1500\n",
        workbook([["ชื่อสินค้า", "ราคา", "ขายแล้ว", "ลิงค์สินค้า"], ["Fan", 1299, "1.5พัน", "//www.lazada.co.th/products/1"]]),
        "itemid,name,price,currency,historical_sold\n1,Fan,129900000,THB,1500\n",
        "itemid,name,price,currency,historical_sold\n1,Fan,1299,THB,1500\n",
        "name,price,currency,historical_sold\nFan,129900000,THB,1500\n",
        "title,price,sold\nFan,฿1299,1.5k sold/month\n",
        {"items": [{"item_basic": RAW}]},
        {"items": [{**RAW, "itemid": 1}]},
        {
            "mods": {
                "listItems": [
                    {"name": "Fan", "price": "1299", "priceShow": "฿1,299.00", "itemSoldCntShow": "1.5K sold"}
                ]
            }
        },
    ],
    ids=range(13),
)
def test_one_offer_in_the_many_ways_it_is_saved(content):
    offer = only(content)
    assert (offer.title, offer.price, offer.sold) == ("Fan", money("1299 THB"), 1500)


def test_shopees_newer_cards_take_their_currency_from_the_option():
    item = {"item_basic": None, "shopid": 7, "item_card_displayed_asset": {"name": "Fan"}, "item_data": CARD}
    offer = only({"items": [item]}, currency="THB")
    assert (offer.price, offer.sold, offer.shop) == (money("1299 THB"), 1500, "7")


def test_dong_are_scaled_only_when_shopee_sent_them_so():
    for price in (1_740_000_000_000, 17_400_000):
        assert only(f"itemid,name,price,currency\n1,Phone,{price},VND\n").price == money("17400000 VND")


def test_a_dollar_sign_alone_does_not_tell_the_market():
    offers = [{"name": "Monitor", "price": "$304.00"}]
    with pytest.raises(BadInput, match="--currency"):
        read(offers)
    assert only(offers, currency="SGD").price == money("304 SGD")


def test_an_offer_needs_a_price_but_not_its_sales():
    reading = read("title,price,sold\nA,RM5,many\nB,RM0,1\nC,,1\n")
    assert [(offer.title, offer.sold) for offer in reading.records] == [("A", None)]
    assert [row for row, _ in faults(reading)] == [2, 3, 4]


def test_titles_and_prices_with_no_header_are_read_with_a_warning():
    reading = read("Fan one,Rp3.399.000,5\nFan two,Rp27.700,6\nFan three,Rp500,7\n")
    assert [offer.price.amount for offer in reading.records] == [3399000, 27700, 500]
    assert reading.records[0].sold is None
    assert "no header" in faults(reading)[0][1]


def test_bare_prices_with_no_header_ask_for_the_currency():
    with pytest.raises(BadInput, match="--currency"):
        read("Fan one,399\nFan two,277\nFan three,500\n")


def test_offers_that_no_market_can_use_say_so():
    assert "CNY" in faults(read("商品名称,价格(元)\nFan,50\n"))[0][1]
