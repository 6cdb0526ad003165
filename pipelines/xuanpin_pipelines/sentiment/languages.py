"""Which language a text is in: by its script or, for Latin letters, by its commonest words."""

import re
from collections import Counter, defaultdict
from functools import cache

from xuanpin_contracts.sentiment import TextLanguage
from xuanpin_pipelines.sentiment.lexicon import read_language, read_table, spell_out, words_of
from xuanpin_pipelines.sentiment.text import HAN, LATIN, STICKER, THAI

_LATIN_WORD = re.compile(f"[{LATIN}]+(?:'[a-z]+)?")
_OTHER_SCRIPT = re.compile("[\u0370-\u0dff\u0e80-\u1dff\u3041-\u30fa\uac00-\ud7a3]{1,2}")
_VIETNAMESE_LETTER = re.compile("[đơưă\u1ea1-\u1ef9]")
_MALAY_AFFIX = re.compile("^(ber|meng|meny|mem|ter|peng)[a-z]{4}|[a-z]{3}(nya|kan|lah)$")
_MALAY_SYLLABLES = re.compile("(?=.{3,20}$)(?:(?:ng|[lmnrs])?[b-df-hj-npr-twy]?[aeiou])+(?:ng|[bdhklmnprst])?")
# Pinyin initials, such as yyds or xswl, and the few others that Chinese comments use by themselves.
_SHORTHAND = re.compile("[bcdfghjklmnpqrstvwxyz]+|[a-z]|ok+|em+|omg|(ha)+")
_KANA = re.compile("[\u3041-\u3096]")


@cache
def _votes() -> dict[str, Counter[TextLanguage | None]]:
    """A common word says twice as much as any other of a language's listed words."""
    votes: dict[str, Counter[TextLanguage | None]] = defaultdict(Counter)
    for language in ("en", "vi", "ms"):
        for phrase in words_of(language):
            for word in phrase.split():
                if word == phrase or not word.isascii():
                    votes[word][language] = 1
        for word in spell_out(read_language(language)["common"]):
            votes[word][language] = 2
    for word in spell_out(read_table("words")["unread"]):
        votes[word][None] = 2
    return dict(votes)


@cache
def _only(language: TextLanguage) -> frozenset[str]:
    return frozenset(spell_out(read_language("ms")["only"][language]))


def _in_latin_letters(words: list[str]) -> TextLanguage | None:
    votes: Counter[TextLanguage | None] = Counter()
    for word in words:
        if _VIETNAMESE_LETTER.search(word):
            votes["vi"] += 2
        elif word in _votes():
            votes.update(_votes()[word])
        elif word in _only("ms") or word in _only("id") or _MALAY_AFFIX.search(word):
            votes["ms"] += 1
        elif word.endswith(("ing", "ed", "ly", "tion")):
            votes["en"] += 1
    if not votes and all(map(_MALAY_SYLLABLES.fullmatch, words)):
        return "ms"
    language = max(votes, key=votes.__getitem__, default=None)
    if language == "ms" and len(_only("id").intersection(words)) > len(_only("ms").intersection(words)):
        return "id"
    return language


def language_of(plain_text: str) -> TextLanguage | None:
    """None for a language that is not read. Brand names, stickers and a lone `yyds` leave a text Chinese."""
    text = STICKER.sub("", plain_text)
    han, thai, words = len(HAN.findall(text)), len(THAI.findall(text)), _LATIN_WORD.findall(text)
    if thai > max(2 * han, len(words), 1):
        return "th"
    other = len(_OTHER_SCRIPT.findall(text))
    if han and sum(len(word) > 1 for word in words) + other <= 2 * han:
        return "zh" if 2 * len(_KANA.findall(text)) <= max(han, 4) else None
    if other > len(words):
        return None
    return "zh" if all(map(_SHORTHAND.fullmatch, words)) else _in_latin_letters(words)
