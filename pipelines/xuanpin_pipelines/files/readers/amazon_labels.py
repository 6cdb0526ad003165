"""The words of an Amazon page that change with its language: row labels, units and counts."""

import re
from collections.abc import Sequence
from contextlib import suppress

from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.files.values.amounts import parse_grams, parse_size

Rows = Sequence[tuple[str, str]]
"""The details table: a label in lower case, and its value."""

ITEM_WEIGHT = re.compile(
    r"(item |product |net )?weight|(artikel|produkt)?gewicht|poids( de l.article| du produit)?"
    r"|peso( del (producto|artículo)| (dell.)?articolo| do (produto|item))?|gewicht van item"
    r"|waga( produktu| przedmiotu)?|(artikel|produkt)?(ns )?vikt|ürün ağırlığı|وزن (السلعة|المنتج)"
    r"|(商品の?|本体|产品)?(重量|重さ)"
)
WEIGHT = re.compile("weight|gewicht|poids|peso|waga|vikt|ağırlı|وزن|重量|重さ")
SIZE = re.compile("dimens|abmessung|afmeting|wymiary|mått|boyut|أبعاد|サイズ|寸法|尺寸")
PACKAGE = re.compile(
    "package|parcel|shipping|verpack|paket|versand|colis|emballage|paquete|embala|pacote|collo|confezione|imballa"
    "|verpakking|pakket|opakowani|förpackning|الطرد|الحزمة|梱包|パッケージ|発送|包装|包裹"
)
BRAND = "brand|brand name|marke|marque|marca|merk|marka|varumärke|ブランド|ブランド名|品牌"
STORE = re.compile(
    rf"(?i)(?:{BRAND})\s*[:：]\s*(.+)|visit the (.+) store|besuche(?:n sie)? den (.+)-store|(.+)のストアを表示"
    r"|(?:visiter la boutique|visita la tienda de|visita lo store di|visite a loja) (.+)|访问 ?(.+?) ?品牌旗舰店"
)
MONTH = re.compile(r"(?i)month|monat|mois|\bm[eê]s(e)?\b|maand|miesiąc|månad|geçen ay|الشهر|[1一]\s*[かヶ个]月|上个?月")

WEIGHT_UNITS = {
    "kg": r"kg|kilo\w*|quilo\w*|chilo\w*|キロ\w*|千克|公斤|كيلو\w*|كجم",
    "g": r"g|gr|gram\w*|グラム|克|جرام|غرام",
    "lb": r"lbs?|pounds?|pfund|livres?|libras?|libbre|ポンド|磅",
    "oz": r"oz|ounces?|unzen?|onces?|onzas?|onças?|オンス|盎司",
}
LENGTH_UNITS = {
    "mm": r"mm|mill?[ií]m\w*|毫米",
    "cm": r"cm|[cz]ent[ií]m\w*|厘米|سم",
    "in": r"in|inch\w*|zoll|pouces?|pulgadas?|英寸",
}
MULTIPLES = {"k": 1000, "mil": 1000, "mila": 1000, "tsd": 1000, "tys": 1000, "千": 1000, "万": 10_000, "m": 1_000_000}
NUMBER = r"\d{1,9}(?:[.,]\d{1,9}){0,3}"


def item_grams(rows: Rows) -> float | None:
    """Only labels known to mean the item itself: a battery's weight or a load limit is not it."""
    named = [value for label, value in rows if ITEM_WEIGHT.fullmatch(label)]
    return _first_grams(named + _size_tails(rows, of_package=False))


def package_grams(rows: Rows) -> float | None:
    named = [value for label, value in rows if WEIGHT.search(label) and PACKAGE.search(label)]
    return _first_grams(named + _size_tails(rows, of_package=True))


def package_centimetres(rows: Rows) -> tuple[float, float, float] | None:
    sizes = [value for label, value in rows if SIZE.search(label) and PACKAGE.search(label)]
    for value in sizes:
        for unit, names in LENGTH_UNITS.items():
            if found := re.match(rf"(?i)({NUMBER}(?: ?[x×] ?{NUMBER}){{2}}) ?(?:{names})\b", value):
                with suppress(BadInput):
                    return parse_size(f"{found[1]} {unit}")
    return None


def brand(rows: Rows, byline: str) -> str | None:
    named = [value for label, value in rows if re.fullmatch(BRAND, label)]
    store = STORE.fullmatch(byline[:200])
    return next(filter(None, [*named, *(store.groups() if store else ())]), None)


def count(text: str) -> int | None:
    """The first count in a text, however its thousands are marked: `21,088`, `1 234`, `1,13,529`, `2.5K`, `5 mil`."""
    found = re.search(rf"(?i)(\d{{1,12}}(?:[.,]\d+| \d{{3}}(?!\d)){{0,3}}) ?({'|'.join(MULTIPLES)})?(?![a-z\d])", text)
    if not found:
        return None
    multiple = MULTIPLES[found[2].lower()] if found[2] else 1
    if re.fullmatch(r"\d+[.,]\d\d?", found[1]):
        return round(float(found[1].replace(",", ".")) * multiple)
    return int(re.sub(r"\D", "", found[1])) * multiple


def bought_last_month(text: str) -> int | None:
    """Amazon's floor, as in "10K+ bought in past month". The same place can count a week, or views."""
    if not MONTH.search(text) or re.search("(?i)view|angesehen|consult|vist|visuali|閲覧|浏览", text):
        return None
    return count(MONTH.sub("", text))


def _size_tails(rows: Rows, *, of_package: bool) -> list[str]:
    """The weight often ends a size: `6 x 6 x 11 inches; 2.78 Pounds`."""
    sizes = [value for label, value in rows if SIZE.search(label) and bool(PACKAGE.search(label)) == of_package]
    return [value.replace("；", ";").partition(";")[2] for value in sizes]


def _first_grams(values: Sequence[str]) -> float | None:
    for value in values:
        for unit, names in WEIGHT_UNITS.items():
            if found := re.search(rf"(?i)(?<![\d.,])({NUMBER}) ?(?:{names})\b", value):
                # One page can use the comma both ways, so the unit decides: 1,250 is thousands only of grams.
                mark = "." if ("," in found[1]) == (unit == "g") else ","
                with suppress(BadInput):
                    return round(parse_grams(found[1], unit, mark), 2)
    return None
