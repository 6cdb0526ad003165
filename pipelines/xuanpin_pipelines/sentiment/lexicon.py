"""Word lists whose entries count only in the right company, searched in one pass over a text."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, Literal, get_args

from ahocorasick_rs import AhoCorasick, MatchKind

from xuanpin_contracts.sentiment import TextLanguage
from xuanpin_pipelines.sentiment.text import DATA, clause_around, sentence_around, splits_a_word, unaccented

Section = Literal["cues", "parts", "complaints", "hazards"]


@dataclass(frozen=True)
class Sign:
    """Words that point to `name`, if their clause `needs` a pattern and their sentence lacks `unless`."""

    name: str
    words: tuple[str, ...]
    needs: re.Pattern[str] | None = None
    unless: re.Pattern[str] | None = None
    everyday: bool = False
    from_user: bool = False


@dataclass(frozen=True)
class Mention:
    sign: Sign
    text: str
    start: int
    end: int
    clause_start: int
    clause_end: int

    @property
    def before(self) -> str:
        return self.text[self.clause_start : self.start]

    @property
    def after(self) -> str:
        return self.text[self.end : self.clause_end]

    @property
    def sentence(self) -> str:
        left, right = sentence_around(self.text, self.start, self.end)
        return self.text[left:right]


def spell_out(entries: str) -> tuple[str, ...]:
    """Entries are parted by white space; `漏(水|油)` stands for both words, and `_` for a space."""
    words: list[str] = []
    for entry in entries.split():
        choices = [part.split("|") for part in re.split("[()]", entry.replace("_", " "))]
        words += map("".join, product(*choices))
    return tuple(words)


def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.VERBOSE)


@cache
def read_language(language: TextLanguage) -> dict[str, Any]:
    return read_table(f"languages/{'ms' if language == 'id' else language}")


def _sign(name: str, entry: dict[str, Any], language: TextLanguage) -> Sign:
    words = spell_out(entry["words"])
    if language == "vi":
        words += tuple({unaccented(word) for word in words if " " in word}.difference(words))
    return Sign(
        name=name,
        words=words,
        needs=pattern(f"(?<![不没])(?:{entry['needs']})") if "needs" in entry else None,
        unless=pattern(entry["unless"]) if "unless" in entry else None,
        everyday=entry.get("everyday", False),
    )


def _own_signs(language: TextLanguage, section: Section) -> list[Sign]:
    return [
        _sign(name, entry, language)
        for name, entries in read_language(language)[section].items()
        for entry in ([{"words": entries}] if isinstance(entries, str) else entries)
    ]


def read_signs(language: TextLanguage, section: Section) -> list[Sign]:
    """With the English ones, which buyers mix into any language."""
    return _own_signs(language, section) + (_own_signs("en", section) if language != "en" else [])


def words_of(language: TextLanguage) -> set[str]:
    return {word for section in get_args(Section) for sign in _own_signs(language, section) for word in sign.words}


class Lexicon:
    """The longest word wins, so a sign named `ignore` hides the words inside its own: 爆炸 in 爆炸好看."""

    def __init__(self, signs: Iterable[Sign]) -> None:
        by_word = defaultdict(list)
        for sign in signs:
            for word in sign.words:
                by_word[word].append(sign)
        self._signs = [[sign for sign in signs if sign.name != "ignore"] for signs in by_word.values()]
        self._words = AhoCorasick(list(by_word), matchkind=MatchKind.LeftmostLongest)

    def spans(self, plain_text: str) -> Iterator[tuple[Sign, int, int]]:
        """Every whole word and its place, whatever its company."""
        for index, start, end in self._words.find_matches_as_indexes(plain_text):
            if not (splits_a_word(plain_text, start) or splits_a_word(plain_text, end)):
                for sign in self._signs[index]:
                    yield sign, start, end

    def mentions(self, plain_text: str) -> Iterator[Mention]:
        for sign, start, end in self.spans(plain_text):
            mention = Mention(sign, plain_text, start, end, *clause_around(plain_text, start, end))
            if sign.needs and not sign.needs.search(plain_text[mention.clause_start : mention.clause_end]):
                continue
            if not (sign.unless and sign.unless.search(mention.sentence)):
                yield mention
