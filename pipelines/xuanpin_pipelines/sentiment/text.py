"""Strangers' text made plain, and cut into the pieces that the rules read."""

import re
import unicodedata
from functools import cache
from pathlib import Path

DATA = Path(__file__).with_name("data")
QUOTE_LENGTH = 80

HAN = re.compile("[\u3400-\u9fff]")
THAI = re.compile("[\u0e01-\u0e4e]")
LATIN = "a-z\u00df-\u00f6\u00f8-\u024f\u1e00-\u1eff"
STICKER = re.compile(r"\[(?:[^\[\]\s]{1,8}[rh]|doge)\]")
_MARKUP = re.compile(r"#[^#\n]{1,40}\[话题\]#|@[^\s@,.!?。]{1,20}(?=\s|$)|https?://[!-~]+")
_TWO_LETTERS = re.compile(f"[{LATIN}]{{2}}")
_SENTENCE_END = re.compile(r"[。!?;\n]|\.(?!\d)")
# A space parts clauses in Chinese and Thai, but only words in Latin letters.
_CLAUSE_END = re.compile(rf"[。!?;\n,~…\[\]()\U0001f300-\U0001faff]|\.(?!\d)|(?<![!-~{LATIN}]) (?![!-~{LATIN}])")


@cache
def _plain_characters() -> dict[int, str]:
    # Each traditional character beside its simplified form, after OpenCC's table (Apache-2.0).
    pairs = (DATA / "traditional.txt").read_text(encoding="utf-8").split()
    table = {ord(pair[0]): pair[1] for pair in pairs}
    for code in (*range(0x41, 0x5B), *range(0xFF01, 0xFF5F), 0xA0, 0x3000):
        table[code] = unicodedata.normalize("NFKC", chr(code)).lower()
    capitals = {code: chr(code).lower() for code in (*range(0xC0, 0x250), *range(0x1E00, 0x1F00))}
    table |= {code: small for code, small in capitals.items() if len(small) == 1}
    # Half an emoji, left where an exporter cut a text short, cannot be encoded.
    table |= dict.fromkeys(range(0xD800, 0xE000), " ")
    return table | {ord("’"): "'", ord("\t"): " ", ord("\r"): " "}


def simplify(text: str) -> str:
    """Lower case, half width and simplified characters, each in its old place, so that a match can be quoted."""
    return text.translate(_plain_characters())


def plain(text: str) -> str:
    """`simplify`, with topic tags, mentions and links blanked: they are not what the author says."""
    return _MARKUP.sub(lambda match: " " * len(match[0]), simplify(text))


def unaccented(text: str) -> str:
    """Vietnamese as it is typed in a hurry."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)).replace("đ", "d")


def splits_a_word(plain_text: str, at: int) -> bool:
    return at > 0 and bool(_TWO_LETTERS.match(plain_text, at - 1))


def _around(boundary: re.Pattern[str], text: str, start: int, end: int, reach: int) -> tuple[int, int]:
    left = max(0, start - reach)
    for match in boundary.finditer(text, left, start):
        left = match.end()
    following = boundary.search(text, end, end + reach)
    return left, following.end() if following else min(len(text), end + reach)


def clause_around(plain_text: str, start: int, end: int) -> tuple[int, int]:
    """The span of the clause that holds a match, with its closing mark."""
    return _around(_CLAUSE_END, plain_text, start, end, reach=60)


def sentence_around(plain_text: str, start: int, end: int) -> tuple[int, int]:
    return _around(_SENTENCE_END, plain_text, start, end, reach=QUOTE_LENGTH // 2)


def quote(text: str, plain_text: str, start: int, end: int) -> str:
    """The author's own words around a match. An alphabet takes more room than Chinese does to say as much."""
    reach = QUOTE_LENGTH // 2 if HAN.search(plain_text, max(0, start - 10), end + 10) else QUOTE_LENGTH
    left, right = _around(_SENTENCE_END, plain_text, start, end, reach)
    while left < start and splits_a_word(plain_text, left):
        left += 1
    while right > end and splits_a_word(plain_text, right):
        right -= 1
    return text[left:right].strip()
