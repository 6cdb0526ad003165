"""Finding words in product titles, in languages written with and without spaces."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property, lru_cache

from ahocorasick_rs import AhoCorasick

from xuanpin_contracts.evidence import Listing
from xuanpin_contracts.product import Candidate

_LATIN = "[a-zà-ưạ-ỹ]"
_GAP = re.compile(r"[\s-]+")


def plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def any_word(words: Iterable[str]) -> re.Pattern[str]:
    """Searches `plain` text for the longest of the words. Spaces and hyphens within one may be left out.

    A number or a Latin word must stand whole, or in the plural: `case` is not found in `suitcase`.
    """
    return _pattern(tuple(_forms(words)))


class Finder:
    """Tells in one pass which of many pieces a text holds. Every text holds the empty one."""

    def __init__(self, pieces: Iterable[str]) -> None:
        self._pieces = list(filter(None, pieces))

    @cached_property
    def _search(self) -> AhoCorasick:
        return AhoCorasick(self._pieces)

    def held_by(self, text: str) -> set[str]:
        return {"", *self._search.find_matches_as_strings(text, overlapping=True)}


class Vocabulary:
    """`any_word` for thousands of words: a text is searched only for those of which it holds a piece."""

    def __init__(self, words: Iterable[str]) -> None:
        self._forms = _forms(words)
        self.pieces: dict[str, list[int]] = {}
        for place, form in enumerate(self._forms):
            self.pieces.setdefault(max(_GAP.split(form), key=len), []).append(place)
        self._finder = Finder(self.pieces)

    def fitting(self, text: str) -> re.Pattern[str]:
        places = [place for piece in self._finder.held_by(text) for place in self.pieces.get(piece, ())]
        return _pattern(tuple([self._forms[place] for place in sorted(places)]))

    def search(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self.fitting(text).search(text, start)


def _forms(words: Iterable[str]) -> list[str]:
    forms = {form for word in words for form in _spellings(plain(word).strip()) if form}
    return sorted(forms, key=lambda form: (-len(form), form))


@lru_cache(maxsize=5000)
def _pattern(forms: tuple[str, ...]) -> re.Pattern[str]:
    def whole(form: str) -> str:
        start = f"(?<!{_LATIN})" if _is_latin(form[0]) else r"(?<!\d)" if form[0].isdigit() else ""
        end = f"(?:e?s)?(?!{_LATIN})" if _is_latin(form[-1]) else r"(?!\d)" if form[-1].isdigit() else ""
        return start + r"[\s-]*".join(map(re.escape, _GAP.split(form))) + end

    return re.compile("|".join(map(whole, forms)) or "(?!)")


def _spellings(word: str) -> tuple[str, ...]:
    """Vietnamese is often typed without its marks. One bare syllable could be any of several words."""
    if " " not in word or word.isascii() or not _is_latin(word[0]):
        return (word,)
    return word, re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word)).replace("đ", "d")


def _is_latin(letter: str) -> bool:
    return re.match(_LATIN, letter) is not None


def holds_name(title: str, name: str) -> bool:
    """Every word of the name is in the title, in any order. Latin words and numbers must stand whole."""
    (text, title_runs), (words, name_runs) = _parts(title), _parts(name)
    return name_runs <= title_runs and all(word in text for word in words.split())


@lru_cache(maxsize=20_000)
def _parts(text: str) -> tuple[str, frozenset[str]]:
    """Cached, since the offers of a group are read again for each of its products."""
    text = plain(text)
    return text, frozenset(re.findall("[a-z]+|[0-9]+", text))


def names_of(product: Candidate, listing: Listing | None) -> list[str]:
    """All that the product is called, as `plain` text."""
    names = (
        product.name,
        listing.title if listing else None,
        product.group,
        *product.keywords,
        *product.trend_terms.values(),
    )
    return [plain(name) for name in names if name and name.strip()]
