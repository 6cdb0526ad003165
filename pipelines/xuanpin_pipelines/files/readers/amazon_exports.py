"""Amazon listings from the tables that SellerSprite, Helium 10 and Keepa export."""

import re
from collections.abc import Sequence

from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Listing
from xuanpin_contracts.money import Money
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.tables.layouts import Heading, Layout
from xuanpin_pipelines.files.tables.problems import Problems
from xuanpin_pipelines.files.tables.rows import Row, Table, is_bare
from xuanpin_pipelines.files.values import amounts as values
from xuanpin_pipelines.files.values.spelling import tidy, unescaped, unreadable
from xuanpin_pipelines.files.values.units import SITE_CURRENCY

_SIDES = dict.fromkeys(("length", "width", "height"), "")
"""Known by their usual names alone, since a candidates sheet has them too."""
# `own` holds headers that are not read, but tell one exporter from another: `Ratings` is a count to SellerSprite and
# stars to Helium 10.
LAYOUTS = (
    Layout(
        "sellersprite",
        "listings",
        needs=("asin", "price|best_seller_rank|recent_review_growth|review_count|rating|own"),
        never="Review Count|Product Details",
        columns={
            "asin": "ASIN",
            "link": "商品详情页链接|商品链接|产品链接|URL|Product URL",
            "site": "站点|Marketplace",
            "parent_asin": "父ASIN|父体ASIN|Parent|Parent ASIN",
            "brand": "品牌|Brand",
            "title": "商品标题|产品标题|标题|Product Title|Title",
            "category": "类目路径|所属类目|大类目|Category Path|Category",
            "price": "价格|Price",
            "rating": "评分|Rating",
            "review_count": "评分数|评论数|Ratings|Reviews",
            "recent_review_growth": "月新增评分数|月新增评论数|Monthly Rating Increase",
            "best_seller_rank": "大类BSR|大类排名|Category BSR|BSR",
            "monthly_sales": "月销量|销量|Sales|Monthly Sales",
            "monthly_sales_growth": "月销量增长率|销量环比增长率|MoM Sales Growth Rate|Sales Growth Rate",
            "item_weight": "商品重量|重量|商品重量（单位换算）|Weight|Product Weight|Item Weight",
            "package_weight": "包装重量|包装重量（单位换算）|Package Weight",
            "package_size": "包装尺寸|包装尺寸（单位换算）|Package Dimensions",
            **_SIDES,
            "own": "月销售额|Monthly Revenue|子体销量",
        },
    ),
    Layout(
        "helium10",
        "listings",
        needs=("asin", "review_count|own"),
        columns={
            "asin": "ASIN",
            "link": "URL",
            "brand": "Brand",
            "title": "Product Details|Title",
            "category": "Category",
            "price": "Price",
            "rating": "Ratings|Rating|Reviews Rating",
            "review_count": "Review Count",
            "best_seller_rank": "BSR",
            "monthly_sales": "ASIN Sales|Sales|Monthly Sales",
            "package_weight": "Weight",
            "package_size": "Dimensions",
            **_SIDES,
            "own": "Review velocity|Parent Level Sales|Display Order",
        },
    ),
    Layout(
        "keepa-export",
        "listings",
        needs=("asin", "price|rating|review_count|best_seller_rank"),
        columns={
            "asin": "ASIN",
            "link": "URL: Amazon",
            "site": "Locale|ロケール",
            "parent_asin": "Parent ASIN|親ASIN",
            "brand": "Brand|ブランド",
            "title": "Title|商品名",
            "category": "Categories: Tree|Categories: Root|カテゴリ: ツリー|カテゴリ: ルート",
            "price": "Buy Box: Current|Amazon: Current|New: Current"
            "|Buy Box: 現在価格|Buy Box: 現在|Amazon: 現在価格|Amazon: 現在|新品: 現在価格|新品: 現在",
            "rating": "Reviews: Rating|レビュー: 評価",
            "review_count": "Reviews: Rating Count|Reviews: Review Count|レビュー: 評価件数",
            "best_seller_rank": "Sales Rank: Current|売れ筋ランキング: 現在価格|売れ筋ランキング: 現在",
            "monthly_sales": "Bought in past month|Monthly Sales Trends: Bought in past month"
            "|月間売上トレンド: 先月の購入",
            "item_weight": "Item: Weight|商品: 重さ",
            "package_weight": "Package: Weight|パッケージ: 重さ",
            "length": "Package: Length|パッケージ: 長さ",
            "width": "Package: Width|パッケージ: 幅",
            "height": "Package: Height|パッケージ: 高さ",
        },
    ),
)
_NOTHING = re.compile(r"(-1|0)([.,]0*)?(?![\d.,])\D*|(0([.,]0*)?\D+){2}0([.,]0*)?\D*")
"""What exporters write for a price, weight or size that they do not know."""


def read_listings(tables: Sequence[Table], options: ReadOptions, problems: Problems) -> list[Listing]:
    """An ASIN that is listed twice, as an advertisement and as a result, is given once."""
    listings: dict[tuple[str, str | None], Listing] = {}
    for table in tables:
        for row in table.each_row(problems):
            if listing := _listing(row, options):
                listings.setdefault((listing.asin, listing.site), listing)
    return list(listings.values())


def _listing(row: Row, options: ReadOptions) -> Listing | None:
    identity = row.read("asin", values.parse_asin_cell)
    if identity is None:
        row.leave_out("read.no_asin")
        return None
    linked, parent = row.read("link", values.parse_asin), row.read("parent_asin", values.parse_asin_cell)
    site = row.read("site", values.parse_site) or identity[1] or (linked[1] if linked else None)
    return Listing(
        asin=identity[0],
        site=site,
        parent_asin=parent[0] if parent else None,
        brand=row.read("brand", unescaped),
        title=row.read("title", unescaped),
        category=row.read("category", unescaped),
        price=_price(row, SITE_CURRENCY[site] if site else options.currency),
        rating=row.read("rating", _stars),
        review_count=row.figure("review_count", _count),
        recent_review_growth=row.figure("recent_review_growth", _signed_count),
        best_seller_rank=row.figure("best_seller_rank", _count) or None,
        monthly_sales=row.figure("monthly_sales", _count),
        monthly_sales_growth=row.figure("monthly_sales_growth", values.parse_change),
        item_weight_g=_weight(row, "item_weight", site),
        package_weight_g=_weight(row, "package_weight", site),
        package_size_cm=row.figure("package_size", _size) or _size_from_sides(row, site),
    )


def _price(row: Row, currency: str | None) -> Money | None:
    def parse(text: str, heading: Heading) -> Money | None:
        if _NOTHING.fullmatch(text):
            return None
        if currency is None and "¥" in tidy(text) + heading.unit:
            raise BadInput("read.yen_or_yuan")
        in_dollars = "$" in text + heading.unit
        return row.parse_money(text, heading, currency or ("USD" if in_dollars else None))

    return row.measure("price", parse)


def _stars(text: str) -> float | None:
    stars = float(values.parse_number(text, "."))
    if not 0 <= stars <= 5:
        raise unreadable(text, "read.rating")
    return stars or None


def _count(text: str, mark: str | None) -> int | None:
    """Ranks come as `# 712`. Sales too few to estimate come as `< 5`, which is no figure."""
    return None if text == "-1" or text.startswith("<") else values.parse_count(text.lstrip("#"), mark)


def _signed_count(text: str, mark: str | None) -> int:
    size = values.parse_count(text.strip("-−－()"), mark)
    return -size if values.parse_number(text, mark or ".") < 0 else size


def _weight(row: Row, field: str, site: str | None) -> float | None:
    def parse(text: str, mark: str | None) -> float | None:
        if _NOTHING.fullmatch(text):
            return None
        if not is_bare(text):
            return values.parse_grams(text, mark=mark)
        # Helium 10 states no unit. Where it measures in inches, it weighs in pounds.
        size = row.text("package_size")
        in_inches = site == "amazon.com" if is_bare(size or "0") else "in" in size or '"' in size
        if row.table.layout.format == "helium10" and in_inches:
            return values.parse_grams(text, "lb", mark)
        raise _no_unit()

    return row.figure(field, parse)


def _size(text: str, mark: str | None) -> tuple[float, float, float] | None:
    """Amazon gives only two sides for flat goods, which is no parcel's size."""
    if _NOTHING.fullmatch(text) or len(re.findall("[x×*]", text.lower())) < 2:
        return None
    if is_bare(text):
        raise _no_unit()
    return values.parse_size(text, mark=mark)


def _size_from_sides(row: Row, site: str | None) -> tuple[float, float, float] | None:
    def side(text: str, mark: str | None) -> float | None:
        if _NOTHING.fullmatch(text):
            return None
        # Helium 10 measures as the site does, and Keepa in centimetres.
        exporter = row.table.layout.format
        if not is_bare(text) or exporter == "keepa-export":
            return values.parse_centimetres(text, mark)
        if exporter == "helium10" and site == "amazon.com":
            return values.parse_centimetres(text, mark, "in")
        raise _no_unit()

    length, width, height = (row.figure(field, side) for field in ("length", "width", "height"))
    return (length, width, height) if length and width and height else None


def _no_unit() -> BadInput:
    return BadInput("read.no_unit")
