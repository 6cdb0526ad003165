"""The figures in a piece of prose, however they are written."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from xuanpin_contracts.numerals import DIGIT, NUMERAL, PLACES, is_exact, number


class Figure(NamedTuple):
    """`value` is None for one that cannot be checked, such as "half" or 三四百."""

    value: Decimal | None
    unit: str | None


_SCALES = PLACES | {"k": 1000, "w": 10**4, "thousand": 1000, "million": 10**6, "billion": 10**9}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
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
    f"|(?<!{NUMERAL})(?<![之点.])一(?!{NUMERAL}|[成倍半折元块星颗分%]|点{NUMERAL}|个(百分)?点)"
    r"|\bone\b(?![ -](?:percent|per cent|star|yuan|dollar|point|out of))"
)
_FIGURE = re.compile(
    rf"""(?P<per>百分之\s*)?(?P<minus>(?<![\w%])[-−]|(?<=[一-鿿])[-−]|负)?
    (?:(?P<digits>\d+(?:,\d{{3}})*(?:\.\d+)?)\s*(?P<scale>[百千万亿]|(?:[kw]|thousand|million|billion)(?![a-z]))?
      |(?P<numerals>{NUMERAL}+(?:点{DIGIT}+)?)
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
    numerals = found["numerals"]
    return number(numerals) if numerals and is_exact(numerals.partition("点")[0]) else None
