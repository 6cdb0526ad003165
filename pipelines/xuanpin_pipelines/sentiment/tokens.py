"""A text as the classifier sees it: words, each marked with what the word lists know of it."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import rjieba
from ahocorasick_rs import AhoCorasick, MatchKind

from xuanpin_contracts.sentiment import TextLanguage
from xuanpin_pipelines.sentiment.clues import Clues
from xuanpin_pipelines.sentiment.lexicon import Mention, words_of
from xuanpin_pipelines.sentiment.stance import follows_use
from xuanpin_pipelines.sentiment.text import DATA, LATIN, STICKER

CUES = (
    *("", "praise", "intent", "blame", "question", "negation", "turn", "past", "fear"),
    *("degree", "guide", "person", "laughter", "use", "body"),
)
FINDINGS = ("", "part", "complaint", "dismissed_hazard", "trouble", "trouble_after_use", "hazard", "hazard_after_use")
# Twice Xiaohongshu's own limit for a note.
MAX_CHARACTERS = 2000
PASSAGE_REACH = 14
_PRIVATE_USE = 0xE000
_PIECE = re.compile(f"([\u0e01-\u0e4e]+)|[{LATIN}]+(?:'[a-z]+)?|\\d+|.", re.DOTALL)
_LONGEST_THAI_WORD = 9

Span = tuple[str, int, int]


@dataclass(frozen=True)
class Tokens:
    """`word_at` gives the word at each place in the text; each word has a place in `CUES` and one in `FINDINGS`."""

    language: TextLanguage
    words: list[str]
    word_at: list[int]
    cues: list[int]
    findings: list[int]
    parts: list[tuple[Mention, int]]
    """Each part that is named, with its last word."""

    @property
    def names_harm(self) -> bool:
        return max(self.findings) > FINDINGS.index("complaint")

    def passage(self, word: int) -> "Tokens":
        """The words around one of them, as a text of their own."""
        kept = [0, *range(max(1, word - PASSAGE_REACH), min(len(self.words), word + PASSAGE_REACH + 1))]
        return Tokens(
            self.language,
            words=[self.words[at] for at in kept],
            word_at=[],
            cues=[self.cues[at] for at in kept],
            findings=[self.findings[at] for at in kept],
            parts=[],
        )


@cache
def _thai_words() -> AhoCorasick:
    # The Thai pieces of the word encoder's vocabulary.
    pieces = (DATA / "thai.txt").read_text(encoding="utf-8").split()
    listed = [word for word in words_of("th") if len(word) <= _LONGEST_THAI_WORD]
    return AhoCorasick(sorted({*pieces, *listed}), matchkind=MatchKind.LeftmostLongest)


def _cut_thai(run: str) -> Iterator[str]:
    """The longest known words; what lies between two of them is one word."""
    done = 0
    for _, start, end in _thai_words().find_matches_as_indexes(run):
        yield from filter(None, (run[done:start], run[start:end]))
        done = end
    if run[done:]:
        yield run[done:]


def _cut(text: str, language: TextLanguage) -> list[str]:
    if language == "zh":
        return list(rjieba.cut(text))
    return [word for piece in _PIECE.finditer(text) for word in (_cut_thai(piece[1]) if piece[1] else (piece[0],))]


def _as_one_character(sticker: str) -> str:
    return chr(_PRIVATE_USE + zlib.crc32(sticker.encode()) % 4096).ljust(len(sticker))


def _hazard_mark(hazard: Mention) -> str:
    return ("trouble" if hazard.sign.everyday else "hazard") + "_after_use" * follows_use(hazard)


def _findings(clues: Clues) -> list[Span]:
    return [
        *(("part", at.start, at.end) for at in clues.parts),
        *(("complaint", at.start, at.end) for at in clues.complaints),
        *(("dismissed_hazard", at.start, at.end) for at in clues.dismissed_hazards),
        *((_hazard_mark(at), at.start, at.end) for at in clues.hazards),
    ]


def _marks(spans: list[Span], names: tuple[str, ...], word_at: list[int], words: int) -> list[int]:
    """Each span marks the words that it touches."""
    marks = [0] * words
    for name, start, end in spans:
        for word in word_at[start:end]:
            marks[word] = names.index(name)
    return marks


def tokenise(clues: Clues) -> Tokens:
    """The first word names the language. A word said twice running, as in ！！！, counts once."""
    language = clues.language or "en"
    shown = clues.plain_text[:MAX_CHARACTERS].rstrip()
    words = [f"\x01{'ms' if language == 'id' else language}"]
    word_at: list[int] = []
    spaces_part_clauses = language in ("zh", "th")
    for word in _cut(STICKER.sub(lambda match: _as_one_character(match[0]), shown), language):
        if word != words[-1] and (word != " " or spaces_part_clauses):
            words.append(word)
        word_at += [len(words) - 1] * len(word)
    cues = [(sign.name, start, end) for sign, start, end in clues.cues]
    return Tokens(
        language,
        words,
        word_at,
        _marks(cues, CUES, word_at, len(words)),
        _marks(_findings(clues), FINDINGS, word_at, len(words)),
        [(part, word_at[part.end - 1]) for part in clues.parts if part.end <= len(word_at)],
    )
