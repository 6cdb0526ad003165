"""Retrain the bundled classifier: python training/train.py CHINESE_DATA OTHER_DATA [--exports FOLDER]"""

import argparse
import random
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from scipy.sparse import csr_matrix, hstack, vstack
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

import corpus
from corpus import Row
from lessons import SHORT, Lessons, Mixer
from model import Model, fit
from vectors import character_table, word_table
from xuanpin_pipelines.sentiment.classifier import LANGUAGES, WEIGHTS
from xuanpin_pipelines.sentiment.grams import BUCKETS, gram_buckets
from xuanpin_pipelines.sentiment.network import Network, Vocabulary
from xuanpin_pipelines.sentiment.tokens import Tokens

EPOCHS = 5
# Of the large sets, an epoch takes so many texts, and this share of those that were read for hazards.
DRAWN_AN_EPOCH = {"os10": 2500, "weibo_ewect": 700, "autoforum_3class": 500, "th_social": 2500, "vi_phones": 1200}
DRAWN_AN_EPOCH |= {"id_tokopedia": 1000, "en_amazon_grocery": 500, "en_injuries": 350, "asides": 200}
READ_AN_EPOCH = 0.5
DRAWN_FOR_GRAMS = {"os10": 15000, "weibo_ewect": 2000, "autoforum_3class": 2000, "en_injuries": 200}
UNREAD_FOR_HAZARDS = 8000
MIXED_AN_EPOCH = 1200
# A table is stored as whole numbers up to these. Fewer of them compress better.
STEPS = {"words": 15, "pieces": 15, "grams": 31, "hazard_grams": 63}


def _drawn(rows: list[Row], numbers: dict[str, int]) -> list[Row]:
    by_source = defaultdict(list)
    for row in rows:
        by_source[row.source].append(row)
    return [
        row for name, own in by_source.items() for row in random.sample(own, min(numbers.get(name, len(own)), len(own)))
    ]


def _packed(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    packed = {name: array.astype(np.float32) for name, array in arrays.items()}
    for name, steps in STEPS.items():
        scale = np.abs(packed[name]).max(axis=1, keepdims=True).clip(1e-6) / steps
        packed |= {name: (packed[name] / scale).round().astype(np.int8), f"{name}.scale": scale}
    return packed


def _linear_models(
    texts: list[Tokens], groups: np.ndarray, answers: list, weights: list[float], strength: float
) -> tuple[np.ndarray, np.ndarray]:
    """Logistic regression. For each answer against the rest: a weight for each bucket, and a bias for each group."""
    blocks = []
    for start in range(0, len(texts), 500):
        numbers, buckets = gram_buckets(texts[start : start + 500])
        blocks.append(csr_matrix((np.ones(len(numbers)), (numbers, buckets)), (numbers[-1] + 1, BUCKETS)))
    matrix = normalize(vstack(blocks))
    used = np.flatnonzero(np.bincount(matrix.indices) >= 2)
    features = hstack([matrix[:, used], groups / 2], "csr")
    kinds = sorted(set(answers))
    model = LogisticRegression(C=strength, solver="liblinear", dual=True, tol=0.05, fit_intercept=False, random_state=0)
    fitted = np.vstack([model.fit(features, np.equal(answers, kind), weights).coef_ for kind in kinds if kind])
    grams = np.zeros((len(fitted), BUCKETS))
    grams[:, used] = fitted[:, : len(used)]
    return grams, fitted[:, len(used) :] / 2


class Trainer:
    def __init__(self, rows: list[Row], cache: Path) -> None:
        self.lessons = Lessons(rows)
        self.words, self.characters = word_table(self.lessons.tokens.values(), cache), character_table()
        self.vocabulary = Vocabulary(self.words.names, self.characters.names)

    def _network(self) -> dict[str, np.ndarray]:
        """First the large sets, twice over; then everything, with the texts that are most like the real work ahead."""
        rows = self.lessons.rows
        examples = {row: self.lessons.example(row, self.vocabulary) for row in rows}
        model = Model(self.words, self.characters)
        large = [examples[row] for row in rows if row.source in (corpus.SHOP, *corpus.ABROAD)]
        fit(model, [large, random.sample(large, len(large) // 2)], rate=3e-3)

        mixer = Mixer([examples[row] for row in rows if row.source not in corpus.CHATTER], self.vocabulary)
        read = [row for row in rows if row.source in (corpus.SHOP, *corpus.ABROAD) and row.hazard is not None]
        epochs = []
        for _ in range(EPOCHS):
            drawn = _drawn(rows, DRAWN_AN_EPOCH) + random.sample(read, int(READ_AN_EPOCH * len(read)))
            short = [examples[row] for row in drawn if len(examples[row].encoded) < SHORT]
            known = [examples[row] for row in drawn if row.hazard is not None and len(examples[row].encoded) < SHORT]
            telling = [e for e in known if e.hazard or e.encoded[:, 4].any()]
            epochs.append(
                [
                    *(examples[row] for row in drawn),
                    *map(mixer.amid_chatter, random.sample(known, MIXED_AN_EPOCH)),
                    *map(
                        mixer.beside_praise, random.sample([e for e in short if e.encoded[:, 4].any()], MIXED_AN_EPOCH)
                    ),
                    *map(mixer.inside_a_long_text, random.sample(telling, MIXED_AN_EPOCH // 2)),
                ]
            )
        fit(model, epochs, rate=2e-3)
        return model.arrays()

    def _grams(self) -> dict[str, np.ndarray]:
        rows = [row for row in _drawn(self.lessons.rows, DRAWN_FOR_GRAMS) if self.lessons.weight(row)]
        texts = [self.lessons.tokens[row.text] for row in rows]
        weights = [self.lessons.weight(row) * (1 if row.source in DRAWN_FOR_GRAMS else 2) for row in rows]
        languages = np.eye(len(LANGUAGES))[[LANGUAGES.index(tokens.language) for tokens in texts]]
        grams, bias = _linear_models(texts, languages, [row.label or "negative" for row in rows], weights, strength=5)
        return {"grams": grams, "bias": bias.T}

    def _hazard_grams(self, network: Network) -> dict[str, np.ndarray]:
        """Learned from the passages that the network points to, which are the hardest that a harmless text has."""
        read = [row for row in self.lessons.rows if row.hazard is not None]
        unread = [row for row in self.lessons.rows if row.hazard is None and self.lessons.hazard_weight(row)]
        rows = read + random.sample(unread, UNREAD_FOR_HAZARDS)
        passages = []
        for start in range(0, len(rows), 50):
            texts = [self.lessons.tokens[row.text] for row in rows[start : start + 50]]
            scores = network.score(self.vocabulary.encode(texts), np.array([len(text.words) for text in texts]))
            passages += map(Tokens.passage, texts, scores.hazard_words)
        met, weights = [bool(row.hazard) for row in rows], list(map(self.lessons.hazard_weight, rows))
        grams, bias = _linear_models(passages, np.ones((len(rows), 1)), met, weights, strength=25)
        return {"hazard_grams": grams, "hazard_bias": bias[0]}

    def train(self, path: Path) -> None:
        random.seed(0)
        torch.manual_seed(0)
        lists = {"word_list": self.words.names, "character_list": self.characters.names}
        lines = {name: np.frombuffer("\n".join(names).encode(), np.uint8) for name, names in lists.items()}
        network = self._network()
        np.savez_compressed(path, **_packed(network | self._grams() | self._hazard_grams(Network(network))), **lines)


def parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("chinese", type=Path, help="holds reviews/, xiaohongshu/ and unlabelled/")
    parser.add_argument("abroad", type=Path, help="holds the sets in other languages")
    parser.add_argument("--exports", type=Path, help="MediaCrawler exports, some of whose texts labels/ knows")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "xuanpin-word-vectors.npz"))
    return parser


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    everything = corpus.everything(options.chinese, options.abroad, options.exports)
    Trainer([row for row in everything if row.part != "test"], options.cache).train(WEIGHTS)
    print(f"Wrote {WEIGHTS}")
