"""The figures in a piece of prose, however they are written."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple


class Figure(NamedTuple):
    """`value` is None for one that cannot be checked, such as "half" or 三四百."""

    value: Decimal | None
    unit: str | None


_DIGITS = {digit: value for row in ("〇一二三四五六七八九", "零壹贰叁肆伍陆柒捌玖") for value, digit in enumerate(row)}
_DIGITS |= {"两": 2, "俩": 2}
_PLACES = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000, "万": 10**4, "亿": 10**8}
_SCALES = _PLACES | {"k": 1000, "w": 10**4, "thousand": 1000, "million": 10**6, "billion": 10**9}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_NUMERAL = f"[{''.join([*_DIGITS, *_PLACES])}]"
# A cost of 10 yuan vouches neither for 10% nor for a score of 10.
_UNITS = {
    "%": "%|percent|per cent|个百分点",
    "tenths": "成(?![本交功])",
    "times": "折|倍|半|times|x(?![a-z])",
    "score": r"分(?![钟贝])|颗?星|stars?|points?|out of|/ ?\d",
    "CNY": "元|块|人民币|yuan|cny|rmb",
    "THB": "泰?铢|baht|thb",
    "VND": "越南盾|盾|dong|vnd",
    "MYR": "令吉|林吉特|马币|ringgit|myr",
    "SGD": "新[币元]|新加坡元|sgd",
    "PHP": "比索|pesos?|php",
    "USD": "美[元金]|dollars?|usd",
}
_UNIT = "|".join(_UNITS.values()).replace(" ", r"\ ")

# Words that hold a numeral and count nothing. 一 and "one" are mostly articles, and count only before a unit.
_NO_FIGURE = re.compile(
    "十分(?![钟之制,。;]|$)|万一|千万(?=[别不要记注])|第三方|零(?=[售件部散配])|百货|百搭|二手|万能|两者|再三|收拾|大陆|陆续|一一"
    f"|(?<!{_NUMERAL})(?<![之点.])一(?!{_NUMERAL}|[成倍半折元块星颗分%]|点{_NUMERAL}|个(百分)?点)"
    r"|\bone\b(?![ -](?:percent|per cent|star|yuan|dollar|point|out of))"
)
_FIGURE = re.compile(
    rf"""(?P<per>百分之\s*)?(?P<minus>(?<![\w%])[-−]|(?<=[一-鿿])[-−]|负)?
    (?:(?P<digits>\d+(?:,\d{{3}})*(?:\.\d+)?)\s*(?P<scale>[百千万亿]|(?:[kw]|thousand|million|billion)(?![a-z]))?
      |(?P<numerals>{_NUMERAL}+(?:点[{"".join(_DIGITS)}]+)?)
      |\b(?P<word>{"|".join(_SMALL)})\b
      |(?P<vague>翻[倍番]|[过减大]半|半数|\b(?:\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundreds?|thousands?
        |millions?|half|doubled?|tripled?|twice)\b))
    \s*(?P<unit>{_UNIT})?""",
    re.VERBOSE,
)


def figures_in(text: str) -> Iterator[Figure]:
    plain = _NO_FIGURE.sub(" ", unicodedata.normalize("NFKC", text).casefold())
    for found in _FIGURE.finditer(plain):
        value, unit = _value(found), "%" if found["per"] else _unit(found["unit"] or "")
        if value is None or unit == "times":
            yield Figure(None, unit)
            continue
        value = -value if found["minus"] else value
        yield Figure(value * 10, "%") if unit == "tenths" else Figure(value, unit)


def _unit(written: str) -> str | None:
    return next((unit for unit, spellings in _UNITS.items() if re.fullmatch(spellings, written)), None)


def _value(found: re.Match[str]) -> Decimal | None:
    if found["digits"]:
        return Decimal(found["digits"].replace(",", "")) * _SCALES.get(found["scale"], 1)
    if found["word"]:
        return Decimal(_SMALL.index(found["word"]))
    if not found["numerals"]:
        return None
    whole, _, fraction = found["numerals"].partition("点")
    number = _whole_number(whole)
    return None if number is None else Decimal(f"{number}.{''.join(str(_DIGITS[digit]) for digit in fraction)}0")


def _whole_number(numerals: str) -> int | None:
    """None for a range (三四百) or a shortened form (三百五), whose value is not certain."""
    total, digit, place = 0, None, 1
    for numeral in numerals:
        if numeral in _DIGITS:
            if digit:
                return None
            place = 1 if digit == 0 else place
            digit = _DIGITS[numeral]
        else:
            place = _PLACES[numeral]
            total = ((total + (digit or 0)) or 1) * place if place >= 10**4 else total + (digit or 1) * place
            digit = None
    return None if digit and place > 10 else total + (digit or 0)
