"""Chinese numerals and times of day, read in one way for files, sentences and a model's prose."""

import re
from decimal import Decimal

_DIGITS = {digit: value for row in ("〇一二三四五六七八九", "零壹贰叁肆伍陆柒捌玖") for value, digit in enumerate(row)}
_DIGITS |= {"两": 2, "俩": 2}
PLACES = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000, "万": 10**4, "亿": 10**8}
DIGIT = f"[{''.join(_DIGITS)}]"
NUMERAL = f"[{''.join([*_DIGITS, *PLACES])}]"
_NOT_ZERO = f"(?![〇零]){DIGIT}"
_RANGE = re.compile(f"({_NOT_ZERO})(?:{_NOT_ZERO})+")
_SHORTENED = re.compile(f"[百佰千仟万亿]{_NOT_ZERO}$")

# The hour at which each part of the day may begin. 晚上 runs on past midnight.
_EARLIEST = {"凌晨": 0, "am": 0, "早上": 1, "上午": 1, "中午": 10, "下午": 12, "pm": 12, "傍晚": 12}
_EARLIEST |= dict.fromkeys(("晚上", "夜里", "半夜", "深夜"), 17)
PART_OF_DAY = "|".join(part for part in _EARLIEST if not part.isascii())


def is_exact(numerals: str) -> bool:
    """False for a range (三四百) or a shortened form (三百五)."""
    return not (_RANGE.search(numerals) or _SHORTENED.search(numerals))


def number(numerals: str) -> Decimal:
    """一百二十七, 三点五, 1.2万 or 3万5. A range is read at its lower end, and 三百五 as 350."""
    whole, _, fraction = numerals.partition("点")
    total, digit, place = Decimal(0), Decimal(0), 10
    for part in re.findall(r"\d+(?:\.\d+)?|\S", _RANGE.sub(r"\1", whole)):
        if part in PLACES:
            place = PLACES[part]
            total = ((total + digit) or 1) * Decimal(place) if place >= 10**4 else total + (digit or 1) * place
            digit = Decimal(0)
        else:
            digit = Decimal(_DIGITS.get(part, part))
            place = place if 0 < digit < 10 else 10
    return total + digit * (place // 10) + Decimal("0." + "".join(str(_DIGITS[each]) for each in fraction))


def hours_since_midnight(hour: int, part_of_day: str | None) -> int:
    """晚上12点 is 24, and 晚上1点 is 25: they fall on the next date."""
    if part_of_day is None or hour > 12:
        return hour
    earliest = _EARLIEST[part_of_day]
    return earliest + (hour - earliest) % 12
