"""The names that people give to currencies, weights, lengths and Amazon sites. All keys are in lower case."""

from decimal import Decimal

_CURRENCY_NAMES = {
    "CNY": "rmb 元 块 块钱 人民币 元人民币 yuan cn¥",
    "USD": "us$ 美元 美金 美刀 刀",
    "THB": "฿ บาท baht 泰铢 铢",
    "VND": "₫ đ vnđ đồng dong 越南盾 越盾",
    "MYR": "rm ringgit 马币 林吉特 令吉",
    "SGD": "s$ sg$ 新币 新元 新加坡元",
    "PHP": "₱ 比索 菲律宾比索",
    "IDR": "rp rp. 印尼盾",
    "EUR": "€ 欧元",
    "GBP": "£ 英镑",
    "JPY": "円 日元 jp¥",
    "CAD": "c$ ca$ cdn$ 加元",
    "AUD": "a$ au$ 澳元",
    "MXN": "mx$ mex$",
    "BRL": "r$",
    "INR": "₹ rs rs. 卢比",
    "HKD": "hk$ 港币 港元",
    "TWD": "nt$ 台币 新台币",
    "KRW": "₩ 韩元",
    "PLN": "zł",
    "TRY": "₺ tl",
    "AED": "",
    "SAR": "",
    "SEK": "kr",
    "EGP": "",
}
CURRENCIES = {name: code for code, names in _CURRENCY_NAMES.items() for name in (code.lower(), *names.split())}
SHARED_SIGNS = {"$": ("USD", "SGD", "CAD", "AUD", "MXN", "HKD", "TWD"), "¥": ("CNY", "JPY")}
"""Signs that several currencies use, the commonest first."""
WITHOUT_CENTS = frozenset({"VND", "IDR", "JPY", "KRW"})

_WEIGHT_NAMES = {
    "0.001": "mg milligram milligrams 毫克",
    "1": "g gr gram grams gramm gramme grammes grammi gramas gramos 克 公克 グラム กรัม",
    "50": "两",
    "500": "斤 市斤",
    "1000": "kg kgs kilo kilos kilogram kilograms kilogramm kilogramme kilogrammes kilogramos chilogrammi "
    "千克 公斤 キログラム",
    "28.349523125": "oz ounce ounces unzen onces onzas オンス 盎司",
    "453.59237": "lb lbs pound pounds pfund livres libras libbre ポンド 磅",
    "4.5359237": "hundredthspounds",
}
GRAMS = {name: Decimal(grams) for grams, names in _WEIGHT_NAMES.items() for name in names.split()}

_LENGTH_NAMES = {
    "0.1": "mm millimeters millimetres 毫米",
    "1": "cm centimeters centimetres 厘米 公分",
    "100": "m meters metres 米",
    "2.54": 'in inch inches zoll pouces pulgadas " 英寸',
}
CENTIMETRES = {name: Decimal(length) for length, names in _LENGTH_NAMES.items() for name in names.split()}

PIECE = "[个件台只套条双盒把张瓶支副顶片根对本卷]|pcs?|pieces?|units?|sets?|pairs?"
"""A pattern for the words that count goods."""

_SITES = {
    "amazon.com": ("USD", "us usa 美国"),
    "amazon.co.uk": ("GBP", "uk gb 英国"),
    "amazon.de": ("EUR", "德国"),
    "amazon.fr": ("EUR", "法国"),
    "amazon.it": ("EUR", "意大利"),
    "amazon.es": ("EUR", "西班牙"),
    "amazon.nl": ("EUR", "荷兰"),
    "amazon.ie": ("EUR", "爱尔兰"),
    "amazon.com.be": ("EUR", "be 比利时"),
    "amazon.co.jp": ("JPY", "jp 日本"),
    "amazon.ca": ("CAD", "加拿大"),
    "amazon.com.mx": ("MXN", "mx 墨西哥"),
    "amazon.com.br": ("BRL", "br 巴西"),
    "amazon.com.au": ("AUD", "au 澳大利亚 澳洲"),
    "amazon.in": ("INR", "印度"),
    "amazon.sg": ("SGD", "新加坡"),
    "amazon.ae": ("AED", "阿联酋"),
    "amazon.sa": ("SAR", "沙特"),
    "amazon.se": ("SEK", "瑞典"),
    "amazon.pl": ("PLN", "波兰"),
    "amazon.com.tr": ("TRY", "tr 土耳其"),
    "amazon.eg": ("EGP", "埃及"),
}
SITE_CURRENCY = {site: currency for site, (currency, _) in _SITES.items()}
SITES = {name: site for site, (_, names) in _SITES.items() for name in (site, site.partition(".")[2], *names.split())}
