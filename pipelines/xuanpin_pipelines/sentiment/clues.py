"""What the word lists find in a text, before the classifier has its say."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from xuanpin_contracts.sentiment import HazardKind, SentimentPolicy, TextLanguage
from xuanpin_pipelines.sentiment.languages import language_of
from xuanpin_pipelines.sentiment.lexicon import Lexicon, Mention, Section, Sign, read_signs
from xuanpin_pipelines.sentiment.stance import is_cured, is_joked, is_left_behind, is_stated
from xuanpin_pipelines.sentiment.text import plain, quote, simplify

UserWords = tuple[tuple[HazardKind, tuple[str, ...]], ...]
_BODILY = ("reaction", "illness", "injury")


@dataclass(frozen=True)
class Clues:
    """A complaint blames by itself, as 漏水 does. A part, such as the battery, is only named."""

    text: str
    plain_text: str
    language: TextLanguage | None
    cues: list[tuple[Sign, int, int]]
    parts: list[Mention]
    complaints: list[Mention]
    hazards: list[Mention]
    dismissed_hazards: list[Mention]

    def quote(self, start: int, end: int) -> str:
        return quote(self.text, self.plain_text, start, end)

    def quotes(self, mentions: Iterable[Mention]) -> dict[str, str]:
        """The author's words for each thing mentioned, where it first comes up."""
        first: dict[str, Mention] = {}
        for mention in mentions:
            first.setdefault(mention.sign.name, mention)
        return {name: self.quote(at.start, at.end) for name, at in first.items()}


def user_words(policy: SentimentPolicy) -> UserWords:
    return tuple(
        (kind, tuple(sorted({simplify(word).strip() for word in words} - {""})))
        for kind, words in sorted(policy.hazard_words.items())
    )


@cache
def _lexicon(language: TextLanguage, section: Section) -> Lexicon:
    return Lexicon(read_signs(language, section))


@lru_cache(maxsize=24)
def _hazard_lexicon(language: TextLanguage, added: UserWords) -> Lexicon:
    return Lexicon([*read_signs(language, "hazards"), *(Sign(kind, words, from_user=True) for kind, words in added)])


def _was_met(hazard: Mention) -> bool:
    not_the_products = hazard.sign.name in _BODILY and (is_cured(hazard) or is_joked(hazard))
    return is_stated(hazard) and not (is_left_behind(hazard) or not_the_products)


def find_clues(text: str, added: UserWords = ()) -> Clues:
    # Some keyboards type a Vietnamese letter and its accents apart.
    text = unicodedata.normalize("NFC", text)
    plain_text = plain(text)
    language = language_of(plain_text)
    lists = language or "en"
    clues = Clues(
        text,
        plain_text,
        language,
        cues=list(_lexicon(lists, "cues").spans(plain_text)),
        parts=list(_lexicon(lists, "parts").mentions(plain_text)),
        complaints=list(filter(is_stated, _lexicon(lists, "complaints").mentions(plain_text))),
        hazards=[],
        dismissed_hazards=[],
    )
    for hazard in _hazard_lexicon(lists, added).mentions(plain_text):
        (clues.hazards if _was_met(hazard) else clues.dismissed_hazards).append(hazard)
    return clues
