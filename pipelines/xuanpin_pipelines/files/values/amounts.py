"""Numbers, money, weights, sizes and ASINs as people write them. Each parser gives a value or raises `BadInput`.

`1,299` and `1.299` mean different things in different countries. `mark` is the decimal mark where it is known, as
`decimal_mark` finds it from a whole column. Where it is not, the kind of value decides, or the text is refused.
"""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from urllib.parse import unquote

from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.money import Money
from xuanpin_pipelines.files.values.spelling import tidy, tidy_value, unreadable
from xuanpin_pipelines.files.values.units import (
    CENTIMETRES,
    CURRENCIES,
    GRAMS,
    PIECE,
    SHARED_SIGNS,
    SITES,
    WITHOUT_CENTS,
)

_LARGEST = 10**15
_LARGEST_COUNT = 10**12
_HEAVIEST_G = 10_000_000
_LONGEST_CM = 10_000
_MULTIPLIERS = {
    **dict.fromkeys(("k", "千", "rb", "ribu", "พัน", "nghìn", "ngàn", "n"), 10**3),
    **dict.fromkeys(("w", "万", "萬", "หมื่น"), 10**4),
    "แสน": 10**5,
    **dict.fromkeys(("m", "jt", "juta", "tr", "triệu", "ล้าน"), 10**6),
    "亿": 10**8,
}
_DIGITS = r"(?:\d(?:[\d.,' ]*\d)?|(?<![a-z])\.\d+)"
_FIGURE = re.compile(_DIGITS)
_QUANTITY = re.compile(
    rf"(?P<before>\D*?)(?P<digits>{_DIGITS})(?:\.(?!\d))?(?P<exponent>e[+-]?\d{{1,3}})?(?P<after>\D*)"
)
_MULTIPLIER = re.compile(rf"({'|'.join(_MULTIPLIERS)})(?![a-z])")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_PLAIN = re.compile(r"\d*(\.\d+)?")
# Groups of three, or India's 1,13,529.
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,' ])\d{3}(?:\1\d{3})*|(?:,\d\d)+,\d{3})")
_COUNTED = re.compile(
    r"sold|terjual|dijual|[đd][ãa] b[áa]n|lượt bán|ขายแล้ว|ขายได้|ชิ้น|已售出?|已[卖賣]出?|售出|月销量?"
    r"|销量|人?付款|人?收货"
    rf"|(/|per) ?(月|month|mo|bulan|tháng|เดือน)|{PIECE}|over|more than|超过|[单笔赞人+>: ]"
)
_PER_PIECE = re.compile(rf"(/ ?({PIECE})|each)$")
_ASIN = re.compile(r"B[0-9][A-Z0-9]{8}|[0-9]{9}[0-9X]")
_ASIN_IN_LINK = re.compile(r"(?:/(?:dp|product|d|asin|product-reviews)/|[?&]asin=)([a-z0-9]{10})(?![a-z0-9])")
_AMAZON_HOST = re.compile(r"(?<![a-z0-9-])amazon(?:\.[a-z]{2,3}){1,2}(?![a-z0-9.-])")


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that these cells show, or None when they show neither or both."""
    figures = (figure for cell in cells if not cell.isdigit() for figure in _FIGURE.findall(tidy(cell[:60]).lower()))
    marks = {_mark_shown(figure) for figure in figures} - {None}
    return marks.pop() if len(marks) == 1 else None


def spell(number: Decimal | float) -> str:
    """A number written so that no reader can take its point for a thousands separator."""
    text = f"{Decimal(str(number)):f}"
    return text + "0" if _AMBIGUOUS.fullmatch(text.lstrip("-")) else text


def parse_number(text: str, mark: str | None = None) -> Decimal:
    """`1,234.5`, `1.234,5`, `26 511`, `-3`, `1.2万`, `1.5K`."""
    before, digits, scale, after = _split(text)
    factor, after = _multiplier(after)
    if before not in ("", "+", "-") or after:
        raise _not_a_number(text)
    number = _decimal(text, digits, mark or ("." if "," in digits else None), scale * factor)
    return -number if before == "-" else number


def parse_count(text: str, mark: str | None = None) -> int:
    """`1,234`, `1.2万`, `10万+`, `1.5K sold`, `200件`. A floor such as `100+` counts as that floor."""
    if text.isdecimal() and len(text) <= 12:
        return int(text)
    before, digits, scale, after = _split(text)
    factor, after = _multiplier(after)
    if before == "-":
        raise _negative(text)
    if _COUNTED.sub("", before + after):
        raise _not_a_number(text)
    number = _decimal(text, digits, mark or ("." if scale * factor != 1 else _other_mark(digits)), scale * factor)
    if number > _LARGEST_COUNT:
        raise _too_large(text)
    if number != int(number):
        raise unreadable(text, "read.whole_number")
    return int(number)


def parse_ratio(text: str, mark: str | None = None) -> float:
    """A share from 0 to 1, written `28.7%` or `0.287`."""
    ratio = parse_change(text, mark or ".")
    if not 0 <= ratio <= 1:
        raise unreadable(text, "read.share")
    return ratio


def parse_change(text: str, mark: str | None = None) -> float:
    """A fraction of any size and sign: `-10%`, `+250%`, `0.3`."""
    figure = tidy_value(text)
    if figure.endswith("%"):
        return float(parse_number(figure[:-1], mark) / 100)
    return float(parse_number(figure, mark or "."))


def parse_currency(text: str, expected: str | None = None) -> str:
    """The ISO code for a code, sign or name. `$` and `¥` are the `expected` currency if that is written so."""
    name = tidy(text).lower().replace(" ", "").removesuffix(".")
    if name == "$" and expected is None:
        raise BadInput("read.which_dollar")
    if name in SHARED_SIGNS:
        return expected if expected and expected in SHARED_SIGNS[name] else SHARED_SIGNS[name][0]
    if name not in CURRENCIES:
        raise unreadable(text, "read.currency")
    return CURRENCIES[name]


def parse_money(text: str, currency: str | None, mark: str | None = None) -> Money:
    """`399 THB`, `22元`, `RM 39.90`, `Rp3.399.000`, `199k`. A bare number is in `currency`."""
    before, digits, scale, after = _split(text)
    if before.startswith("-") or before.endswith("-"):
        raise _negative(text)
    factor, after = _multiplier(_PER_PIECE.sub("", after).strip())
    code = _currency_named(text, [name for name in (before.replace(" ", ""), after) if name], currency)
    if scale * factor != 1:
        mark = mark or "."
    elif code in WITHOUT_CENTS:
        mark = _other_mark(digits)
    elif mark is None and "," in digits:
        mark = "."
    return Money(amount=_decimal(text, digits, mark, scale * factor), currency=code)


def parse_grams(text: str, unit: str = "g", mark: str | None = None) -> float:
    """`350g`, `1.2 kg`, `30.25 pounds`, `2斤`. A bare number is in `unit`."""
    before, digits, scale, after = _split(text)
    each = GRAMS.get(_PER_PIECE.sub("", after).replace(" ", "").rstrip(".") or unit)
    if before or each is None:
        raise unreadable(text, "read.weight")
    # A parcel may weigh 1,250 g or 1.250 kg, but hardly 1.250 g or 1,250 kg.
    if mark is None and ("," in digits) == (each <= 1):
        mark = "."
    grams = round(float(_decimal(text, digits, mark, scale) * each), 6)
    if not 0 < grams <= _HEAVIEST_G:
        raise unreadable(text, "read.weight_range")
    return grams


def parse_centimetres(text: str, mark: str | None = None, unit: str = "cm") -> float:
    """`30`, `300mm`, `12.5 inches`. A bare number is in `unit`."""
    before, digits, scale, after = _split(text)
    each = CENTIMETRES.get(after or unit)
    if before or each is None:
        raise unreadable(text, "read.length")
    length = round(float(_decimal(text, digits, mark or ".", scale) * each), 6)
    if not 0 < length <= _LONGEST_CM:
        raise unreadable(text, "read.length_range")
    return length


def parse_size(text: str, mark: str | None = None) -> tuple[float, float, float]:
    """Three sides in centimetres, from `30x20x10`, `300*200*100mm` or `26 x 13.2 x 5 inches`."""
    sides = re.split("[x×*]", tidy_value(text).lower())
    if len(sides) != 3:
        raise unreadable(text, "read.size")
    unit = next(filter(None, (_split(side)[-1] for side in reversed(sides))), "cm")
    length, width, height = (parse_centimetres(side, mark, unit) for side in sides)
    return length, width, height


def parse_asin(text: str) -> tuple[str, str | None] | None:
    """The ASIN and, from a product link, its Amazon site. None when the text is neither an ASIN nor such a link."""
    text = tidy(text)
    if _ASIN.fullmatch(text.upper()):
        return text.upper(), None
    link = unquote(text).lower()
    host, asin = _AMAZON_HOST.search(link), _ASIN_IN_LINK.search(link)
    if host and asin and host[0] in SITES:
        return asin[1].upper(), host[0]
    return None


def parse_asin_cell(text: str) -> tuple[str, str | None]:
    """As `parse_asin`, for a cell that must hold one. A book's ASIN gets back the zeros that a spreadsheet dropped."""
    text = tidy(text).lstrip("'")
    if re.fullmatch("[0-9]{6,9}", text):
        isbn = text.zfill(10)
        if sum(int(digit) * (10 - place) for place, digit in enumerate(isbn)) % 11 == 0:
            return isbn, None
    if found := parse_asin(text):
        return found
    raise unreadable(text, "read.asin")


def parse_site(text: str) -> str:
    """An Amazon site from its host, its ending (`co.uk`), or its country (`DE`, `美国站`)."""
    name = tidy(text).lower()
    host = _AMAZON_HOST.search(name)
    site = SITES.get(host[0] if host else name.removesuffix("站"))
    if site is None:
        raise unreadable(text, "read.site")
    return site


def _split(text: str) -> tuple[str, str, Decimal, str]:
    """The words before a figure, its digits, its power of ten and the words after it."""
    figure = tidy_value(text).lower()
    if figure.startswith("(") and figure.endswith(")"):  # Accountants write -2 as (2) or 2-.
        figure = "-" + figure[1:-1]
    elif figure.endswith("-") and not figure.endswith((",-", ".-")):
        figure = "-" + figure[:-1]
    found = _QUANTITY.fullmatch(figure)
    if found is None:
        raise _not_a_number(text)
    scale = Decimal("1" + (found["exponent"] or ""))
    return found["before"].strip(), found["digits"], scale, found["after"].strip()


def _multiplier(words: str) -> tuple[int, str]:
    found = _MULTIPLIER.match(words)
    return (_MULTIPLIERS[found[1]], words[found.end() :].strip()) if found else (1, words)


def _mark_shown(digits: str) -> str | None:
    """The decimal mark that a figure proves on its own."""
    marks = [letter for letter in digits if letter in ".,"]
    if not marks or _AMBIGUOUS.fullmatch(digits):
        return None
    if marks.count(marks[-1]) == 1:
        return marks[-1]
    return _other_mark(digits) if _GROUPED.fullmatch(digits) else None


def _other_mark(digits: str) -> str:
    """The decimal mark under which this figure's separator divides thousands."""
    return "," if "." in digits else "."


def _decimal(text: str, digits: str, mark: str | None, scale: Decimal) -> Decimal:
    if mark is None and _AMBIGUOUS.fullmatch(digits):
        whole, fraction = re.sub("[.,]", "", digits), digits.replace(",", ".") + "0"
        raise unreadable(text, "read.separator", whole=whole, fraction=fraction)
    whole, point, fraction = digits.partition(_mark_shown(digits) or mark or ".")
    if _GROUPED.fullmatch(whole):
        whole = re.sub(r"\D", "", whole)
    plain = f"{whole}.{fraction}" if point else whole
    if not _PLAIN.fullmatch(plain) or "." in whole:
        raise _not_a_number(text)
    number = Decimal(plain) if scale == 1 else Decimal(f"{(Decimal(plain) * scale).normalize():f}")
    if number > _LARGEST:
        raise _too_large(text)
    return number


def _currency_named(text: str, names: list[str], expected: str | None) -> str:
    if any(name not in CURRENCIES and name not in SHARED_SIGNS for name in names):
        raise unreadable(text, "read.money")
    stated = next((CURRENCIES[name] for name in names if name in CURRENCIES), expected)
    codes = {parse_currency(name, stated) for name in names}
    if len(codes) > 1:
        raise unreadable(text, "read.two_currencies")
    code = codes.pop() if codes else expected
    if code is None:
        raise BadInput("read.no_currency")
    return code if re.fullmatch("[A-Z]{3}", code) else parse_currency(code)


def _not_a_number(text: str) -> BadInput:
    return unreadable(text, "read.number")


def _too_large(text: str) -> BadInput:
    return unreadable(text, "read.number_too_large")


def _negative(text: str) -> BadInput:
    return unreadable(text, "read.negative")


def as_typed(cell: object) -> str:
    """A value that a program gave, as a cell."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else spell(cell)
    return "" if cell is None else str(cell)


def all_as_typed(cells: Mapping[str, object]) -> dict[str, str]:
    return {column: as_typed(cell) for column, cell in cells.items()}
