"""The bundled classifier: a network and a linear model, which err in different places and share the say.

For a hazard, the network finds the likeliest word in the text, and the linear model reads the passage around it.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

from xuanpin_contracts.evidence import Label
from xuanpin_contracts.sentiment import HazardKind, TextLanguage
from xuanpin_pipelines.sentiment.clues import Clues
from xuanpin_pipelines.sentiment.grams import gram_scores
from xuanpin_pipelines.sentiment.lexicon import Mention
from xuanpin_pipelines.sentiment.network import Network, Scores, Vocabulary
from xuanpin_pipelines.sentiment.text import DATA
from xuanpin_pipelines.sentiment.tokens import Tokens, tokenise

LABELS: tuple[Label, ...] = get_args(Label)
HAZARD_KINDS: tuple[HazardKind, ...] = get_args(HazardKind)
LANGUAGES: tuple[TextLanguage, ...] = get_args(TextLanguage)
WEIGHTS = DATA / "weights.npz"
# Chosen on the trial part (training/score.py). The network is the more sure of itself, so it has the smaller share of a
# hazard's logit; harm in words that no list holds needs more evidence than harm in words that one does.
NETWORK_SHARE = 1 / 3
LISTED, UNLISTED = 0.3, -1.2
# Few enough to stay in the processor's cache.
WORDS_AT_ONCE = 1500


@dataclass(frozen=True)
class Opinion:
    """`hazard_kind` and `hazard_at`, a place in the text, are the best guess however small `hazard_chance` is."""

    label: Label
    confidence: float
    hazard_chance: float
    hazard_kind: HazardKind
    hazard_at: int
    blamed: list[Mention]
    """Those of the parts named that the author finds fault with."""


def _batches(texts: Sequence[Clues]) -> Iterator[list[Tokens]]:
    batch: list[Tokens] = []
    words = 0
    for tokens in map(tokenise, texts):
        batch.append(tokens)
        words += len(tokens.words)
        if words >= WORDS_AT_ONCE:
            yield batch
            batch, words = [], 0
    if batch:
        yield batch


class Classifier:
    """In the file, a table is stored as whole numbers beside its `.scale`, and a list of words as UTF-8 lines."""

    def __init__(self, path: Path) -> None:
        with np.load(path, allow_pickle=False) as file:
            stored = dict(file)
        words, characters = (
            stored.pop(name).tobytes().decode().split("\n") for name in ("word_list", "character_list")
        )
        self._weights = {
            name: np.multiply(array, stored.get(f"{name}.scale", 1), dtype=np.float32) for name, array in stored.items()
        }
        self._vocabulary = Vocabulary(words, characters)
        self._network = Network(self._weights)
        self._threads = ThreadpoolController()

    def judge(self, texts: Sequence[Clues]) -> list[Opinion]:
        # On matrices this small, more threads only burn processor time.
        with self._threads.limit(limits=1, user_api="blas"):
            return [opinion for batch in _batches(texts) for opinion in self._judge_batch(batch)]

    def _judge_batch(self, batch: list[Tokens]) -> Iterator[Opinion]:
        scores = self._network.score(self._vocabulary.encode(batch), np.array([len(text.words) for text in batch]))
        languages = [LANGUAGES.index(tokens.language) for tokens in batch]
        logits = (scores.labels + gram_scores(batch, self._weights["grams"]) + self._weights["bias"][languages]) / 2
        chances = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
        hazard_chances = self._hazard_chances(batch, scores)
        labels, kinds = chances.argmax(axis=1).tolist(), scores.hazards.argmax(axis=1).tolist()
        for row, (tokens, label, kind) in enumerate(zip(batch, labels, kinds, strict=True)):
            yield Opinion(
                label=LABELS[label],
                confidence=round(float(chances[row, label]), 3),
                hazard_chance=float(hazard_chances[row]),
                hazard_kind=HAZARD_KINDS[kind],
                hazard_at=bisect_left(tokens.word_at, scores.hazard_words[row]),
                blamed=[part for part, word in tokens.parts if scores.blame_by_word[row][word] > 0],
            )

    def _hazard_chances(self, batch: list[Tokens], scores: Scores) -> NDArray[np.float64]:
        passages = [tokens.passage(word) for tokens, word in zip(batch, scores.hazard_words, strict=True)]
        linear = gram_scores(passages, self._weights["hazard_grams"])[:, 0] + self._weights["hazard_bias"]
        listed = np.where([passage.names_harm for passage in passages], LISTED, UNLISTED)
        logits = NETWORK_SHARE * np.logaddexp.reduce(scores.hazards, axis=1) + (1 - NETWORK_SHARE) * linear + listed
        return np.asarray((1 + np.tanh(logits / 2)) / 2)


_loaded, _loading = cache(Classifier), Lock()


def bundled() -> Classifier:
    with _loading:  # Threads that start together would each load a copy, of 50 MB.
        return _loaded(WEIGHTS)
