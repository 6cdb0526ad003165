"""Telling what kind of goods a product is from what it is called, by the words that `goods.toml` holds."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import get_args

from pydantic import Field

from xuanpin_contracts.base import Contract, Market, Remark, remark
from xuanpin_contracts.evidence import Listing
from xuanpin_contracts.product import Candidate, GoodsKind
from xuanpin_pipelines.profit.cards import Rate
from xuanpin_pipelines.profit.titles import Finder, Vocabulary, plain
from xuanpin_pipelines.sentiment.text import simplify

Kinds = dict[str, str | None]
"""A product's kinds, each with the word that suggests it, or None if the seller said so."""

Phrases = tuple[str, ...]
"""In an entry, `|` parts words of which one is enough, and ` + ` parts such choices that must all be met."""

LONGEST_NAME = 400
# What may stand between a noun and the head that follows it: "lipstick and perfume holder", 口红唇釉收纳盒.
_NEAR = re.compile(r"\W*(?:[a-z]+\W+){0,2}|\s*[一-鿿]{0,5}\s*")


def _any_of(entries: Iterable[str]) -> Vocabulary:
    return Vocabulary(word for entry in entries for word in entry.split("|"))


def _searches(entries: Sequence[str]) -> list[list[Vocabulary]]:
    single = [entry for entry in entries if " + " not in entry]
    paired = [[_any_of([part]) for part in entry.split(" + ")] for entry in entries if " + " in entry]
    return [[_any_of(single)], *paired]


def _found(searches: list[list[Vocabulary]], text: str) -> Iterator[list[re.Match[str]]]:
    for first, *others in searches:
        if (match := first.search(text)) and all(rest := [other.search(text) for other in others]):
            yield [match, *filter(None, rest)]


def _blanked(text: str, words: Vocabulary) -> str:
    return words.fitting(text).sub(lambda match: "·" * len(match[0]), text)


def _is_near(head: re.Match[str]) -> bool:
    """One character is a noun only where it ends the very phrase that names the goods: 口红唇釉架, but not 包臀."""
    between, after = head.string[: head.start()], head.string[head.end() :]
    if len(head[0]) == 1 and between and (" " in between or re.match("[一-鿿]", after)):
        return False
    return _NEAR.fullmatch(between) is not None


class Kind(Contract):
    """`words` name the goods, and `signs` mark them whatever the title's head noun. `unless` are look-alikes."""

    words: Phrases = ()
    signs: Phrases = ()
    unless: Phrases = ()
    banned_in: tuple[Market, ...] = ()
    refused_by: tuple[str, ...] = ()
    """The cards, where only some platforms are known to ban it."""
    duty: dict[Market, Rate] = Field(default_factory=dict)
    source: str = ""
    as_of: date | None = None

    @cached_property
    def _patterns(self) -> tuple[Vocabulary, list[list[Vocabulary]], list[list[Vocabulary]]]:
        return _any_of(self.unless), _searches(self.signs), _searches(self.words)

    @property
    def pieces(self) -> set[str]:
        """A name that holds none of them is not of this kind."""
        _, signs, words = self._patterns
        return {piece for first, *_ in (*signs, *words) for piece in first.pieces}

    def word_in(self, name: str, heads: "Heads") -> str | None:
        look_alikes, signs, words = self._patterns
        text = _blanked(name, look_alikes)
        found = next(_found(signs, text), None)
        if not found and (named := sorted(_found(words, text), key=lambda matches: matches[0].start())):
            found = None if any(heads.govern(text, match) for match in named[0]) else named[0]
        return " ".join(dict.fromkeys(match[0] for match in found)) if found else None


class Heads(Contract):
    """Nouns that make a title about something else: a lipstick holder is no cosmetic.

    Chinese and English put them `after` the goods, and Thai, Vietnamese and Malay `before`; some tell from `anywhere`.
    They reach no further than a word for `extras`, and from afar only through a word for `purpose`.
    """

    after: Phrases = ()
    before: Phrases = ()
    anywhere: Phrases = ()
    extras: Phrases = ()
    purpose: Phrases = ()
    unless: Phrases = ()

    @cached_property
    def _patterns(self) -> dict[str, Vocabulary]:
        return {name: _any_of(getattr(self, name)) for name in type(self).model_fields}

    def govern(self, text: str, goods: re.Match[str]) -> bool:
        find = self._patterns
        text = _blanked(text, find["unless"])
        extras = find["extras"].fitting(text)
        earlier, later = extras.split(text[: goods.start()])[-1], extras.split(text[goods.end() :])[0]
        following, preceding = find["after"].search(later), find["after"].search(earlier)
        return bool(
            find["anywhere"].search(f"{earlier} {later}")
            or find["before"].search(earlier)
            or (following and _is_near(following))
            or (preceding and find["purpose"].search(earlier, preceding.end()))
        )

    def lead(self, text: str) -> bool:
        """Whether the title names any such noun."""
        return any(self._patterns[place].search(text) for place in ("after", "before", "anywhere"))


class Goods(Contract):
    """`as_of` dates every kind that has no date of its own."""

    as_of: date
    heads: Heads = Heads()
    kinds: dict[str, Kind] = Field(default_factory=dict)

    def with_words(self, more: Mapping[str, Sequence[str]]) -> "Goods":
        kinds = dict(self.kinds)
        for name, words in more.items():
            known = kinds.get(name, Kind())
            kinds[name] = known.model_copy(update={"words": (*known.words, *words)})
        return self.model_copy(update={"kinds": kinds})

    def screen(self, product: Candidate, listing: Listing | None) -> Kinds:
        """What the seller confirms hides nothing else. `general` rules out only the sheet's other choices."""
        denied = {kind for word in product.not_goods for kind in self._named_by(word)}
        if "general" in product.goods:
            denied |= set(get_args(GoodsKind))
        suggested = self._suggested(product, listing)
        return {kind: word for kind, word in suggested.items() if kind not in denied} | dict.fromkeys(product.goods)

    def doubts(self, product: Candidate, listing: Listing | None) -> Iterator[Remark]:
        """Where the seller's word on the goods is not understood, or the name speaks against it."""
        for word in product.not_goods:
            if not self._named_by(word):
                yield remark("profit.unknown_kind", word=word, kinds=list(self.kinds))
        if "general" in product.goods:
            denied = {kind for word in product.not_goods for kind in self._named_by(word)}
            for kind, found in self._suggested(product, listing).items():
                if kind in get_args(GoodsKind) and kind not in denied:
                    yield remark("profit.not_so_general", word=found, kind=kind)

    def duties(self, kinds: Iterable[str]) -> dict[Market, Decimal]:
        """The highest of those that may apply."""
        rates = (duty for kind in kinds if kind in self.kinds for duty in self.kinds[kind].duty.items())
        return dict(sorted(rates, key=lambda duty: duty[1]))

    def _suggested(self, product: Candidate, listing: Listing | None) -> dict[str, str]:
        def texts(*names: str | None) -> list[str]:
            return [plain(simplify(name[:LONGEST_NAME])) for name in names if name]

        names = texts(product.name, listing.title if listing else None) or texts(*product.keywords)
        # A holder is filed under what it holds.
        if not any(map(self.heads.lead, names)):
            names += texts(product.group, listing.category if listing else None)
        return self._kinds_in(names)

    def _kinds_in(self, names: Sequence[str]) -> dict[str, str]:
        return {key: word for name in reversed(names) for key, word in self._words_in(name)}

    @cached_property
    def _words_in(self) -> Callable[[str], list[tuple[str, str]]]:
        """Cached, since a negotiation prices one product many times."""
        pieces = {key: kind.pieces for key, kind in self.kinds.items()}
        finder = Finder(set[str]().union(*pieces.values()))

        @lru_cache(maxsize=1000)
        def words_in(name: str) -> list[tuple[str, str]]:
            held = finder.held_by(name)
            likely = (key for key in self.kinds if not held.isdisjoint(pieces[key]))
            return [(key, word) for key in likely if (word := self.kinds[key].word_in(name, self.heads))]

        return words_in

    def _named_by(self, word: str) -> list[str]:
        """A kind by its own name, or by any word for it."""
        key = re.sub(r"[\s-]", "_", plain(word))
        return [key] if key in self.kinds else list(self._kinds_in([plain(word)]))
