"""The neural half of the classifier: a small convolutional network. training/model.py is its twin in torch.

A batch is one long run of words, so nothing is padded; a word never sees past the ends of its own text.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from xuanpin_pipelines.sentiment.text import HAN, unaccented
from xuanpin_pipelines.sentiment.tokens import Tokens

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

# How far to each side each layer looks.
REACHES = (1, 2, 4)
# Stickers, emoji and the two ends of words that are spelled in letters share this many vectors.
SHARED_PIECES = 1 << 14


class Vocabulary:
    def __init__(self, words: Sequence[str], characters: Sequence[str]) -> None:
        self._words = {word: row for row, word in enumerate(words, start=1)}
        self._characters = {character: row for row, character in enumerate(characters, start=SHARED_PIECES)}
        self._rows = lru_cache(maxsize=200_000)(self._look_up)

    def _look_up(self, word: str) -> tuple[int, ...]:
        """Its ends say something of a word that is unknown, misspelled or typed without accents."""
        ends = (
            (word[0], word[-1]) if len(word) == 1 or HAN.match(word) else (f"<{unaccented(word)[:5]}", f"{word[-3:]}>")
        )
        rows = (self._characters.get(end) or zlib.crc32(end.encode()) % SHARED_PIECES for end in ends)
        return (self._words.get(word, 0), *rows)

    def encode(self, texts: Sequence[Tokens]) -> Integers:
        """Five rows, with one column a word: itself (0 if unknown), its two ends and its two marks."""
        words = chain.from_iterable(self._rows(word) for tokens in texts for word in tokens.words)
        cues = [cue for tokens in texts for cue in tokens.cues]
        findings = [finding for tokens in texts for finding in tokens.findings]
        return np.vstack([np.fromiter(words, np.int64).reshape(-1, 3).T, cues, findings])


@dataclass(frozen=True)
class Scores:
    """Logits. `labels` and `hazards` have one row a text; `hazard_words` is each text's likeliest word for one."""

    labels: Floats
    hazards: Floats
    hazard_words: list[int]
    blame_by_word: list[Floats]


class Network:
    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = weights

    def _linear(self, name: str, inputs: Floats) -> Floats:
        outputs = inputs @ self._weights[f"{name}.weight"].T
        outputs += self._weights[f"{name}.bias"]
        return outputs

    def _in_context(self, encoded: Integers, text_of: Integers) -> Floats:
        tables = ("words", "pieces", "pieces", "cues", "findings")
        states: Floats = self._weights[tables[0]][encoded[0]]
        for table, rows in zip(tables[1:], encoded[1:], strict=True):
            states += self._weights[table][rows]
        width = states.shape[1]
        for layer, reach in enumerate(REACHES):
            window = np.zeros((len(states), 3, width), np.float32)
            window[reach:, 0], window[:, 1], window[:-reach, 2] = states[:-reach], states, states[reach:]
            crossing = np.flatnonzero(text_of[reach:] != text_of[:-reach])
            window[crossing + reach, 0] = window[crossing, 2] = 0
            states += np.maximum(self._linear(f"layers.{layer}", window.reshape(len(states), -1)), 0)
        return states

    def score(self, encoded: Integers, lengths: Integers) -> Scores:
        starts = np.cumsum(lengths) - lengths
        text_of = np.repeat(np.arange(len(lengths)), lengths)
        states = self._in_context(encoded, text_of)
        attention = self._linear("attention", states)
        attention = np.exp(attention - np.maximum.reduceat(attention, starts)[text_of])
        attended = np.add.reduceat(attention * states, starts) / np.add.reduceat(attention, starts)
        pooled = np.column_stack([attended, np.maximum.reduceat(states, starts), np.log(lengths) - 3])
        summary = np.maximum(self._linear("summary", pooled.astype(np.float32)), 0)
        by_word = self._linear("hazards", states)
        hazards = np.maximum.reduceat(by_word, starts) + self._linear("hazard_context", summary)
        blame = self._linear("blame", states) + self._linear("blame_context", summary)[text_of]
        hazard_words = [int(text.argmax()) for text in np.split(by_word.max(axis=1), starts[1:])]
        return Scores(self._linear("labels", summary), hazards, hazard_words, np.split(blame[:, 0], starts[1:]))
