"""Buyers' reviews from Shopee, Lazada, TikTok Shop and Amazon: exporters' tables, and the sites' own replies."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from xuanpin_contracts.evidence import Label, Note, Platform, Reading
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.packed import Packed
from xuanpin_pipelines.files.tables.documents import flatten, items_of, objects_within
from xuanpin_pipelines.files.tables.layouts import Layout, best_layout, header_key
from xuanpin_pipelines.files.tables.rows import Row
from xuanpin_pipelines.files.values.spelling import identifier, one_of, tidy_value, unreadable
from xuanpin_pipelines.files.values.times import date_order, parse_time

FORMAT = "reviews"
STARS = (
    "rating_star|product_rating|ratings.product_rating|review_rating|star_rating|customer_rating|buyer_rating"
    "|rating|stars|star|星级|评价星级|评论星级|商品评分|评分|星数|คะแนน|số sao|bintang|penilaian"
)
_REVIEW = (
    "review_content|review_text|review_body|customer_review|buyer_review|评价内容|买家评价|nội dung đánh giá|ulasan|รีวิว"
)
_ANY_TEXT = (
    "comment|review|content|body|text|评论内容|评价|评论|内容|正文|文本"
    "|ความคิดเห็น|bình luận|nội dung|đánh giá|komentar|komen"
)
_COLUMNS = {
    "id": "review_id|cmtid|reviewRateId|comment_id|id|评价ID|评论ID|编号",
    "rating": STARS,
    "headline": "review_title|review_headline|评论标题|评价标题",
    "text": f"{_REVIEW}|{_ANY_TEXT}",
    "published_at": "ctime|review_time|review_date|review_timestamp|create_time|created_at|published_at"
    "|date|time|timestamp|评价时间|评论时间|发布时间|时间|日期|วันที่|ngày đánh giá|thời gian|tanggal|tarikh",
    "likes": "like_count|review_like_count|helpful|helpful_votes|likes|赞同数|点赞数|有用数",
    "author": "author_username|buyer_username|buyer_name|reviewer_name|reviewer|username|author|user|buyer|user_id"
    "|买家|买家昵称|买家账号|评论人|用户名|用户ID|昵称|作者|ชื่อผู้ใช้|người mua|pembeli",
    "platform": "platform|marketplace|平台",
    "shop": "shop|shop_name|store|store_name|seller|seller_name|店铺|店铺名|店铺名称|卖家|ร้านค้า|cửa hàng|toko|kedai",
    "shop_id": "shopid|store_id|seller_id|merchant_id|店铺ID|卖家ID|商家ID",
    "rival": "rival|competitor|竞品|是否竞品",
    "item": "asin|seller_sku|sku|商家SKU|货号",
}
_LISTS_OF_GOODS = "cost|采购价|成本|price|价格|售价|sold|销量|月销量|review_count|评论数|评分数|BSR"
_LAYOUT = Layout(FORMAT, "notes", needs=("text",), columns=_COLUMNS | {"text": _REVIEW}, never="cost|采购价")
LAYOUTS = (
    # In a list of goods, `review` is a count and `title` names the goods.
    replace(
        _LAYOUT,
        needs=("rating", "text"),
        columns=_COLUMNS | {"headline": f"{_COLUMNS['headline']}|title|标题"},
        never=_LISTS_OF_GOODS,
    ),
    replace(_LAYOUT, needs=("rating", "text", "author"), columns=_COLUMNS),
    _LAYOUT,
)

_PLATFORMS: dict[Platform, str] = {
    "shopee": "虾皮",
    "lazada": "来赞达",
    "tiktok": "TikTok",
    "amazon": "亚马逊",
}
_TELLTALE_HEADERS: dict[Platform, str] = {
    "shopee": "rating_star|cmtid",
    "lazada": "reviewRateId|reviewContent|ratings.product_rating",
    "amazon": "asin|review_headline",
}
_PLATFORM_NAME = re.compile("shopee|lazada|tiktok|amazon|虾皮|来赞达|亚马逊", re.IGNORECASE)
_RIVALS = re.compile("(?<![a-z])(rival|competitor)|竞品|对手|同行", re.IGNORECASE)
_RATING = re.compile(
    r"([0-5])(?:[.,]0+)?(?:e\+0+)? ?(?:/ ?5|out of 5|颗)? ?(?:stars?|星|分|sao|ดาว|bintang|★)?", re.IGNORECASE
)
_LABELS: dict[int | None, Label] = {1: "negative", 2: "negative", 4: "positive", 5: "positive"}
_NAMELESS = re.compile(r".*\*{2}.*|anonymous|amazon customer|lazada (customer|user)|匿名(用户|买家)?", re.IGNORECASE)
_NO_WORDS = re.compile("^(此用户(没有|未)填写评[价论](内容)?。?|no (review|comment)( text)?|nan|null)$", re.IGNORECASE)
_AMAZONS_DATE = re.compile("^Reviewed in .{2,30} on ")
_parse_platform = one_of(_PLATFORMS)
_parse_rival = one_of({"yes": "是|true|1|y|竞品|rival", "no": "否|false|0|n|本店|own"})


def review(row: Row, options: ReadOptions, made_ids: Counter[bytes]) -> Note | None:
    """Stars alone make a review. They settle its label too, unless they are three."""
    title, body = row.text("headline"), _NO_WORDS.sub("", row.text("text"))
    text, rating = body if body.startswith(title) else f"{title}\n{body}".strip(), row.read("rating", _parse_rating)
    if not (text or rating):
        row.leave_out("read.no_text")
        return None
    published_at = row.measure(
        "published_at",
        lambda cell, heading: parse_time(
            _AMAZONS_DATE.sub("", cell), options.timezone, row.table.judge(heading, date_order)
        ),
    )
    author, shop, item = row.word("author"), _shop(row), row.word("item")
    review_id = row.read("id", identifier)
    if review_id is None:
        review_id = made_id(made_ids, shop, item, author, published_at and published_at.timestamp(), rating, text)
    return Note(
        id=review_id,
        kind="review",
        text=text,
        published_at=published_at,
        likes=row.count("likes"),
        # Two buyers may both be shown as a*****n.
        author=None if author and _NAMELESS.fullmatch(author) else author,
        label=_LABELS.get(rating, None if text else "neutral"),
        rating=rating,
        platform=row.read("platform", _platform_in) or _platform_of(tuple(row.table.headers)),
        shop=shop,
        item=item,
        rival=row.read("rival", _parse_rival) == "yes",
    )


def made_id(made_ids: Counter[bytes], *content: object) -> str:
    """For a row that has none. The same content again in one file is another note, and in another file the same."""
    hashed = hashlib.sha256(repr(content).encode())
    made_ids[key := hashed.digest()[:15]] += 1
    hashed.update(b"%d" % made_ids[key])
    return hashed.hexdigest()[:24]


def _parse_rating(cell: str) -> int | None:
    """Exporters write 0 for none."""
    text = tidy_value(cell).replace("\ufe0f", "")
    if re.fullmatch("[★⭐]{1,5}☆{0,4}", text):
        return len(text.rstrip("☆"))
    if found := _RATING.fullmatch(text.translate(str.maketrans("一二两三四五", "122345"))):
        return int(found[1]) or None
    raise unreadable(text, "read.not_stars")


def _shop(row: Row) -> str | None:
    """The site's replies give a shop's number with every review, so it says something only where it varies."""
    numbers = row.table.headings.get("shop_id")
    return row.word("shop") or (row.word("shop_id") if numbers and row.table.judge(numbers[0], _varies) else None)


def _varies(cells: Iterator[str]) -> bool:
    return len({cell.strip() for cell in cells} - {""}) > 1


def _platform_in(text: str) -> Platform | None:
    found = _PLATFORM_NAME.search(text)
    return _parse_platform(found[0]) if found else None


@lru_cache(maxsize=16)
def _platform_of(headers: tuple[str, ...]) -> Platform | None:
    keys = set(map(header_key, headers))
    told = (name for name, telling in _TELLTALE_HEADERS.items() if keys & set(map(header_key, telling.split("|"))))
    return next(told, None)


def as_named(reading: Reading, path: str) -> Reading:
    """The name of a file, or of a folder that it lies in, may tell the platform, and that the reviews are rivals'."""
    if reading.format != FORMAT:
        return reading
    platform, rivals = _platform_in(path), bool(_RIVALS.search(path))
    records = Packed(
        note.model_copy(update={"platform": note.platform or platform, "rival": note.rival or rivals})
        for note in reading.records
        if isinstance(note, Note)
    )
    return reading.model_copy(update={"records": records})


def reviews_within(document: object) -> list[dict[str, Any]]:
    """The reviews of a reply, or of a list of replies, however deep each site wraps them."""
    if not any(map(_is_review, objects_within(items_of(document)[:50]))):
        return []
    return [flatten(node, 1) for node in objects_within(document) if _is_review(node)]


def _is_review(node: dict[str, Any]) -> bool:
    return _fits(tuple(key for key, value in flatten(node, 1).items() if not isinstance(value, dict | list)))


@lru_cache(maxsize=256)
def _fits(keys: tuple[str, ...]) -> bool:
    return best_layout(keys, LAYOUTS) is not None
