"""Competitors' offers, from Shopee and Lazada search results however they were saved."""

import re
from collections.abc import Sequence
from decimal import Decimal
from statistics import median

from xuanpin_contracts.base import remark
from xuanpin_contracts.evidence import Offer, Reading
from xuanpin_contracts.money import MARKET_CURRENCY, Money
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.tables.documents import flatten, items_of, objects_within, table_of
from xuanpin_pipelines.files.tables.layouts import Heading, Layout, header_key
from xuanpin_pipelines.files.tables.problems import Problems
from xuanpin_pipelines.files.tables.rows import Row, Table, likely_price, typed_row
from xuanpin_pipelines.files.values.amounts import parse_count, parse_currency
from xuanpin_pipelines.files.values.spelling import unescaped, unreadable
from xuanpin_pipelines.files.values.times import is_future
from xuanpin_pipelines.files.values.units import WITHOUT_CENTS

LAYOUT = Layout(
    "offers-table",
    "offers",
    needs=("title", "price"),
    never="asin|cost|采购价|成本|进货价",
    columns={
        "title": "title|product_name|product_title|item_name|item_title|name|product|item|商品名称|商品标题|产品名称"
        "|产品标题|商品名|标题|名称|商品|ชื่อสินค้า|สินค้า|ชื่อ|tên sản phẩm|sản phẩm|tên|nama produk|nama barang|produk|nama",
        "price": "final_price|sale_price|discounted_price|discount_price|current_price|selling_price|price_show|price"
        "|product_price|item_price|price_min|min_price|折后价|现价|售价|销售价|价格|商品价格|最低价|ราคาขาย|ราคา|ราคาสินค้า"
        "|giá bán|giá|giá sản phẩm|harga jual|harga|harga produk",
        "currency": "currency|currency_code|币种|货币|สกุลเงิน|tiền tệ|mata uang",
        "sold": "historical_sold|total_sold|number_sold|item_sold_cnt_show|sold_count|units_sold|items_sold|item_sold"
        "|quantity_sold|sold|sales|总销量|累计销量|历史销量|已售|已售数量|销量"
        "|ขายแล้ว|ยอดขาย|จำนวนที่ขาย|đã bán"
        "|lượt bán|số lượng đã bán|terjual|jumlah terjual|dijual",
        "monthly_sold": "monthly_sold|monthly_sales|sold_per_month|sold_30d|sales_30d|30_day_sales|月销量|月销"
        "|近30天销量|30天销量|ขายต่อเดือน|ยอดขายต่อเดือน|ยอดขายรายเดือน"
        "|đã bán/tháng|lượt bán tháng|terjual/bulan|jualan bulanan",
        "shop": "shop_id|seller_id|shop_name|seller_name|store_name|shop|seller|store|店铺ID|店铺名称|店铺名|店铺|卖家"
        "|ชื่อร้าน|ชื่อร้านค้า|ร้านค้า|tên shop|cửa hàng|nama toko|toko|kedai|penjual",
        "link": "url|link|product_url|product_link|item_url|domain|商品链接|链接"
        "|ลิงค์สินค้า|ลิงก์สินค้า|link sản phẩm|link produk",
        "shopee_id": "itemid",
        "observed_at": "observed_at|scraped_at|crawled_at|timestamp|date|采集时间|抓取时间|采集日期|日期",
    },
)
_SHOPEE_REPLY = Layout(
    "shopee-reply",
    "offers",
    needs=("title", "price"),
    columns={
        "title": "item_basic.name|item_card_displayed_asset.name",
        "price": "item_basic.price|item_basic.price_min|item_data.item_card_display_price.price"
        "|item_card_display_price.price",
        "currency": "item_basic.currency",
        "sold": "item_basic.historical_sold|item_data.item_card_display_sold_count.historical_sold_count"
        "|item_card_display_sold_count.historical_sold_count"
        "|item_data.item_card_display_sold_count.historical_sold_count_text"
        "|item_card_display_sold_count.historical_sold_count_text",
        "monthly_sold": "item_data.item_card_display_sold_count.monthly_sold_count"
        "|item_card_display_sold_count.monthly_sold_count"
        "|item_data.item_card_display_sold_count.monthly_sold_count_text"
        "|item_card_display_sold_count.monthly_sold_count_text",
        "shop": "shopid|item_basic.shopid|item_data.shopid",
    },
)
_SHOPEES_HEADERS = {"itemid", "shopid", "historicalsold"}
_SHOPEE_SCALE = 100_000
_COUNTRY_CURRENCY = {"th": "THB", "vn": "VND", "my": "MYR", "sg": "SGD", "ph": "PHP", "id": "IDR", "tw": "TWD"}
_SHOP_HOST = re.compile(rf"(?:shopee|lazada)(?:\.com?)?\.({'|'.join(_COUNTRY_CURRENCY)})\b")
_PER_MONTH = re.compile(r"/ ?mo|month|月|เดือน|tháng|bulan", re.IGNORECASE)
_RANGE = re.compile(r"(\D*\d[^-–~～]*?)(?<![eE]) ?[-–~～] ?(\D{0,4}\d[\d.,]*)(\D*)")


def offers_from_json(document: object, options: ReadOptions) -> Reading | None:
    """Offers from a list of records, or from a saved reply of either site. None for any other document."""
    problems = Problems()
    nodes = list(objects_within(document))
    cards = [flatten(node) for node in nodes if node.get("item_basic") or node.get("item_card_displayed_asset")]
    listed = [item for node in nodes if isinstance(node.get("listItems"), list) for item in node["listItems"]]
    table = table_of(cards or listed or items_of(document), [_SHOPEE_REPLY, LAYOUT], problems, options)
    if table is None:
        return None
    offers = read_offers([table], options, problems)
    return problems.reading(table.layout, offers)


def read_offers(tables: Sequence[Table], options: ReadOptions, problems: Problems) -> list[Offer]:
    offers = []
    for table in tables:
        found = [offer for row in table.each_row(problems) if (offer := _offer(row, options))]
        offers += [_unscaled(offer) for offer in found] if found and _is_scaled(table, found) else found
    if offers and {offer.price.currency for offer in offers}.isdisjoint(MARKET_CURRENCY.values()):
        currency = offers[0].price.currency
        problems.add(None, remark("read.no_market", currency=currency))
    return offers


def typed_offer(title: str, price: str, sold: str, currency: str, *, monthly: bool) -> Offer:
    """One that the seller copies from a search page, read as a file's would be."""
    row, units = typed_row(LAYOUT, {"price": price}), parse_count(sold)
    shown = likely_price(price, _shown_price(row, price, row.table.headings["price"][0], currency))
    return Offer(title=title, price=shown, sold=units, monthly_sold=units if monthly else None, typed=True)


def _offer(row: Row, options: ReadOptions) -> Offer | None:
    host = _SHOP_HOST.search(row.text("link").lower())
    currency = _COUNTRY_CURRENCY[host[1]] if host else options.currency
    stated = row.read("currency", lambda text: parse_currency(text, currency))
    title = unescaped(row.text("title"))
    price = row.measure("price", lambda text, heading: _shown_price(row, text, heading, stated or currency))
    if not title or price is None or row.faults:
        row.leave_out("read.no_title_or_price")
        return None
    observed_at = row.time("observed_at", options.timezone)
    if observed_at and is_future(observed_at):
        row.leave_out("read.future_offer", at=observed_at)  # Undated, it would count as today's.
        return None
    sold, monthly = row.count("sold"), row.count("monthly_sold")
    return Offer(
        title=title,
        price=price,
        sold=monthly if sold is None else sold,
        monthly_sold=sold if monthly is None and _PER_MONTH.search(row.text("sold")) else monthly,
        shop=row.word("shop"),
        observed_at=observed_at,
    )


def _shown_price(row: Row, text: str, heading: Heading, currency: str | None) -> Money:
    # Of a range over a product's variants, the search page shows the lowest.
    if len(text) < 60 and (span := _RANGE.fullmatch(text)):
        text = span[1] + span[3] if span[1][-1].isdigit() else span[1]
    price = row.parse_money(text, heading, currency)
    if not price.amount:
        raise unreadable(text, "read.price")
    return price


def _is_scaled(table: Table, offers: list[Offer]) -> bool:
    """Shopee sends prices times 100,000. A table made from its replies may or may not have divided them."""
    if table.layout.format == _SHOPEE_REPLY.format:
        return True
    amounts = [offer.price.amount for offer in offers]
    least = _SHOPEE_SCALE * (1000 if offers[0].price.currency in WITHOUT_CENTS else 1)
    shopees = not _SHOPEES_HEADERS.isdisjoint(map(header_key, table.headers))
    return shopees and median(amounts) >= least and not any(each % 1000 for each in amounts)


def _unscaled(offer: Offer) -> Offer:
    price = Money(amount=offer.price.amount / Decimal(_SHOPEE_SCALE), currency=offer.price.currency)
    return offer.model_copy(update={"price": price})
