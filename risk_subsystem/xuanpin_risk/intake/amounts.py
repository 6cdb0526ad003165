"""Amounts as people write them in Chinese and English. A vague one is read as the least that it can mean."""

import re
import unicodedata

from text_to_num import alpha2digit  # type: ignore[import-untyped]

from xuanpin_contracts.numerals import PART_OF_DAY, hours_since_midnight, number

_DIGITS = r"(?<![a-z\d.#$¥/_])(?<![a-z]-)(?<!\d[,:])(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15}(?:\.\d{1,6})?)(?![.,]?\d)"
_NUMERALS = "零一二两俩三四五六七八九十百千万"
AMOUNT = (
    rf"(?<!第)(?:{_DIGITS}(?:[kwm](?![a-z])| ?[百千万]\d?)?"
    rf"|(?<![\d{_NUMERALS}])(?:[几数](?=[十百千万]))?[{_NUMERALS}]{{1,12}}(?![{_NUMERALS}]))"
)
"""A pattern for one amount in `plain` text. Digits joined to a letter or a currency sign name a model or a price."""

_O_CLOCK = rf"({PART_OF_DAY})?(\d\d?|[{_NUMERALS}]{{1,3}})(?:点(半)?|:([0-5]\d))"
_SCALES = {"k": 1_000, "w": 10_000, "m": 1_000_000}
# The traditional characters among the words that are looked for.
_SPELLING = str.maketrans(
    "兩萬幾數個條則時鐘週過這來現漲負評筆記論視頻訴說絲網紅達沒佔從貨單罰權違規鏈刪發熱燙電煙傷醫無會謠買廠",
    "两万几数个条则时钟周过这来现涨负评笔记论视频诉说丝网红达没占从货单罚权违规链删发热烫电烟伤医无会谣买厂",
)
_PUNCTUATION = str.maketrans("，=", "、:")  # A Chinese comma never groups thousands.
_IDIOMS = (
    (r"(?<=\d) thousand\b", "k"),
    (r"(?<=\d) million\b", "m"),
    (r"(?<=[a-z])_(?=[a-z])", " "),
    (r"\bneg\b", "negative"),
    (r"\b(?:a few|several|(?:a )?couple(?: of)?) (?=hundred|thousand|dozen|hour|day|week|influencer|kol)", "two "),
    (r"\b(dozen|hundred|thousand)s of\b", r"two \1"),
    (r"\bhalf an? (?=hour|day)", "0.5 "),
    (r"\ban? (hour|day) and a half\b", r"1.5 \1s"),
    (r"\ba (?=hundred|thousand|dozen)", "one "),
    (r"\bbetween (\d\d?:\d\d) and (?=\d)", r"\1-"),
    (r"(?<=[s篇条]) ?/ ?(?=hour|day|小时|天)", " per "),
    (r"\ba couple(?: of)? (?=bad|neg|compl|buyer|custom|people|return|review)", "two "),
    (r"\b(?:a few|several|a handful of) (?=bad|neg|compl|buyer|custom|people|return|review)", "three "),
    (
        r"\ba (?:single )?(?=(?:bad|negative) review|complaint|buyer|customer|return\b(?! rate)|refund\b(?! rate))",
        "one ",
    ),
    ("(?<=有)(?=[个位](?:买家|客户|顾客|人|差评))", "一"),
    (f"(?<![\\d{_NUMERALS}])(?:好?几|个别)(?=[条篇单]|个?(?:差评|买家|客户|顾客|人))", "三"),
    ("廿", "二十"),
    ("礼拜", "星期"),
    ("(?<=[比率过占了])一半", "50%"),
    (r"(?<=[篇条])/(?=\d)", "、"),
    (f"(?<![\\d{_NUMERALS}])(?:好几|[多数])(?=[位名]|个大v)", "两"),
)


def simplified(text: str) -> str:
    return text.translate(_SPELLING)


def plain(text: str) -> str:
    """Lower case, half-width, with English number words and all shares as digits, and each range as its lower end."""
    text = re.sub(r"[^\S\n]+", " ", unicodedata.normalize("NFKC", text.translate(_PUNCTUATION)).lower())
    for idiom, replacement in _IDIOMS:
        text = re.sub(idiom, replacement, text)
    text = re.sub(r"[a-z]+(?:[ -][a-z]+)*", lambda words: alpha2digit(words[0], "en", 0), text)
    text = re.sub(r"\b(\d{1,3}) dozen\b", lambda dozens: str(12 * int(dozens[1])), text)
    text = re.sub(rf"(?<![\d:]){_O_CLOCK} ?(?:[到至~–-]|to) ?{_O_CLOCK}(?![\d半:])", _hours_between, text)
    text = re.sub(r"(?<![\d.-])(?<!from )(?<!从)(\d+)(?: ?[-~] ?| to |到|至)\d+(?![\d%-])", r"\1", text)
    text = re.sub(r"(?<=[十百千])[多余几](?=万)", "", text)
    text = re.sub(r"(?<=[\u4e00-\u9fff]) | (?=[\u4e00-\u9fff])", "", text)
    text = re.sub(rf"百分之({AMOUNT}(?:点[{_NUMERALS}])?)", lambda share: _percent(value(share[1])), text)
    return re.sub(
        r"(?<![\d.统十第])([1-9一二两三四五六七八九])成([1-9一二三四五六七八九半])?(?![本新色功品人])", _tenths, text
    )


def _percent(share: float) -> str:
    return f"{share:g}%"


def _tenths(share: re.Match[str]) -> str:
    """三成五 and 三成半 are 35%."""
    tens, units = (value(digit.replace("半", "五")) for digit in share.groups("0"))
    return _percent(10 * tens + units)


def _hours_between(clock: re.Match[str]) -> str:
    """10点到2点 is four hours, on either clock."""
    start, end = (
        60 * hours_since_midnight(int(value(hour)), part) + (30 if half else int(minutes or 0))
        for part, hour, half, minutes in (clock.groups()[:4], clock.groups()[4:])
    )
    either_clock = not clock[5] and end < 780 and (start < 780 or clock[1])
    return f" 近{(end - start) % (720 if either_clock and end < start else 1440)}分钟"


def value(amount: str) -> float:
    """What a match of `AMOUNT` is worth."""
    amount = amount.replace(",", "")
    if digits := re.fullmatch(r"([\d.]+)([kwm])", amount):
        return float(digits[1]) * _SCALES[digits[2]]
    return float(number(re.sub("^[几数]", "二", amount)))
