"""The columns of the candidates sheet, and the words that its cells take."""

import re
from collections.abc import Mapping
from itertools import product

from xuanpin_contracts.base import Language
from xuanpin_contracts.product import GoodsKind
from xuanpin_pipelines.files.tables.layouts import Layout
from xuanpin_pipelines.files.values.units import PIECE

_MARKETS = {
    "th": ("泰国|泰|thailand|thai|th", "泰铢|thb|฿"),
    "vn": ("越南|越|vietnam|vn", "越南盾|vnd|₫"),
    "my": ("马来西亚|马来|malaysia|my", "马币|林吉特|myr|rm"),
    "sg": ("新加坡|singapore|sg", "新币|新元|sgd"),
    "ph": ("菲律宾|philippines|ph", "比索|php|₱"),
}
_LANGUAGES = {"th": "|泰语|泰文", "vn": "|越南语|越语|越南文", "my": "|马来语|马来文"}


def _paired(places: str, words: str) -> str:
    """泰国售价, 售价(泰国), 泰国站售价, price_th, th_price and so on."""
    pairs = product(places.split("|"), words.split("|"))
    return "|".join(f"{place}{word}|{word}{place}|{place}站{word}" for place, word in pairs)


_NAMES = {
    "asin": "ASIN|亚马逊ASIN|Amazon ASIN|ASIN码|ASIN/链接|ASIN或链接",
    "site": "站点|亚马逊站点|marketplace",
    "sku": "SKU|货号|商品编码|产品编码|商品编号|产品编号|商家编码|SKU编码|SKU编号|款号|seller sku|msku",
    "name": "名称|商品名称|产品名称|品名|商品名|产品名|商品|产品|标题|商品标题|product name|product|title",
    "cost": "采购价|成本|成本价|采购成本|采购单价|采购价格|进货价|进价|拿货价|供货价|出厂价|供应商报价"
    "|1688价格|1688价|1688采购价|unit cost|cost price|purchase price|supplier price"
    "|单价|报价|批发价|含税单价|含税价|批发单价|供货单价|出厂单价|代发价|unit price|wholesale price"
    "|exw price|fob price|quote",
    "moq": "起订量|最小起订量|最低起订量|起订数量|起批量|起定量|起订|最小订量|minimum order|min order|min qty"
    "|minimum order quantity",
    "pack": "起订倍数|订货倍数|order multiple",
    "supplier": "供应商|供应商名称|供货商|厂家|厂商|工厂|厂家名称|supplier name|vendor|factory",
    "lead_days": "交期|交货期|货期|交期天数|交货天数|备货天数|备货周期|生产周期|发货时间|lead time|lead time days",
    "weight_g": "重量|包装重量|包裹重量|发货重量|毛重|packed weight|package weight|gross weight|weight",
    "size_cm": "包装尺寸|尺寸|包裹尺寸|长宽高|package size|dimensions|size",
    **{
        f"price_{market}": _paired(f"{places}|{currencies}", "售价|价格|价|定价|销售价|price|selling price")
        for market, (places, currencies) in _MARKETS.items()
    },
    "keyword": "关键词|小红书关键词|关键字|搜索词|keywords",
    "group": "品类|类目|分组|分类|类别|产品类别|商品类目|category",
    **{
        f"keyword_{market}": _paired(places + _LANGUAGES.get(market, ""), "关键词|趋势词|搜索词|趋势关键词|keyword")
        for market, (places, _) in _MARKETS.items()
    },
    "stock": "库存|库存量|库存数|库存数量|现有库存|inventory",
    "monthly_units": "月销量|月销|每月销量|预计月销量|月均销量|monthly sales",
    "fixed_cost": "固定成本|固定费用|启动成本|前期投入|一次性成本|fixed costs|launch cost",
    "duty_rate": "关税税率|关税率|关税|duty",
    "ad_rate": "广告费率|广告占比|广告费占比|广告比例|ads rate|ad share",
    "return_rate": "退货率|退款率|退款拒收率|returns rate|lost order rate",
    "affiliate_rate": "达人佣金率|达人佣金|联盟佣金率|联盟佣金|affiliate commission",
    "voucher_rate": "优惠券比例|优惠券占比|优惠券费率|voucher share",
    "goods": "货物类型|货物属性|货物种类|物流属性|商品属性|goods kind|goods type",
    "not_goods": "不属于|排除类型|误判类型|is not",
    "certificates": "认证|证书|已有认证|认证证书|资质|certificate|certifications|certification",
}
COLUMNS = {field: names.partition("|")[0] for field, names in _NAMES.items()}
"""Each column of the sheet, in order, with its Chinese header."""
FYI = {"FYI title": "参考：标题", "FYI link": "参考：链接", "FYI rank": "参考：排名", "FYI verdict": "参考：结论"}
"""Written so that the sheet can be filled in by itself. An import passes over them."""
HEADERS = COLUMNS | FYI | {"stamp": "版本戳"}

_PRICE = "(?:单价|价格?|报价|批发价|(?:unit )?price)?"
TIER = re.compile(
    rf"(?:≥|>=?) ?\d+ ?(?:{PIECE})?|\d+ ?[-~] ?\d+ ?(?:{PIECE})|\d+ ?(?:{PIECE})? ?(?:起批?|以上|以下|\+)"
)
"""The quantity in the header of a column that holds one tier's price."""
_OWN_NAMES = {"weight_g": "weight", "size_cm": "size"}  # The rest of these is read as the unit.
LAYOUT = Layout(
    "candidates-sheet",
    "candidates",
    needs=("asin|sku|amazon_link",),
    columns={
        **{field: f"{_OWN_NAMES.get(field, field)}|{names}" for field, names in _NAMES.items()},
        "amazon_link": "亚马逊链接|Amazon链接|amazon url|amazon link",
        "link": "链接|商品链接|产品链接|url|link",
        "currency": "采购币种|币种|货币|currency",
        "tiers": "阶梯价|阶梯价格|阶梯报价|tiers|price tiers",
        "unit": "单位|计价单位|计量单位|unit|uom",
        "carton": "装箱数|装箱数量|装箱量|箱规|每箱数量|pcs/ctn|qty/ctn|pcs per carton|units per carton|carton",
        "freight": "运费|国内运费|单件运费|邮费|freight",
        "weight_unit": "重量单位|weight unit",
        "length": "长|长度|包装长|length",
        "width": "宽|宽度|包装宽|width",
        "height": "高|高度|包装高|height",
        "remarks": "备注|序号|说明|图片|remarks|remark|notes|note|product_id|" + "|".join([*FYI, *FYI.values()]),
        "stamp": f"{HEADERS['stamp']}|stamp",
    },
    patterns={"tiers": re.compile(rf"{_PRICE}[ (]*(?:{TIER.pattern})[ )]*的?{_PRICE}(?: ?\(\D+\))?")},
    typed=True,
)

GOODS: dict[GoodsKind, str] = {
    "general": "普货|普通|普通货物|普通商品|一般|general goods|ordinary",
    "power_bank": "充电宝|移动电源|power bank|power-bank",
    "battery": "带电|电池|锂电池|锂电|内置电池|内电|含电池|带电池|batteries|lithium|lithium battery",
    "liquid": "液体|含液体|液态|liquids",
    "cosmetic": "化妆品|美妆|护肤品|彩妆|cosmetics",
    "mains": "插电|市电|插电电器|带插头|插头|plug|mains powered",
    "radio": "无线|蓝牙|无线电|无线设备|射频|wifi|wi-fi|bluetooth|wireless",
}

# Those that the bundled gate rules ask for, then others that suppliers hold.
CERTIFICATES = (
    "TISI|TH-FDA|Thai FDA|泰国FDA|NBTC|SIRIM|MCMC|NPRA|MOH|SFA|CR|DAV|Safety Mark|HSA|IMDA|BPS|PH-FDA|Philippine FDA"
    "|菲律宾FDA|NTC|UN38.3|MSDS|SDS|CCC|CE|FCC|RoHS|UL|PSE|KC|CB|CPC|EN71|SNI|BPOM|SRRC|US-FDA|美国FDA|LFGB|ISO"
)


def header_of(column: str, language: Language) -> str:
    """In every language but Chinese, a column goes by its own name."""
    return HEADERS[column] if language == "zh" else column


def headed(cells: Mapping[str, str], language: Language) -> dict[str, str]:
    """An error names a cell by the header that it came under."""
    return {header_of(column, language): cell for column, cell in cells.items()}
