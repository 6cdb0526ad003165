"""What large encoders know of words and characters, boiled down to two small tables.

The word encoder was trained to give a sentence and its translation one vector, so ผื่น, ruam and 疹子 lie close together,
and what is learned in one language carries over to the others.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open

from xuanpin_pipelines.sentiment.lexicon import words_of
from xuanpin_pipelines.sentiment.text import DATA, HAN, simplify
from xuanpin_pipelines.sentiment.tokens import Tokens

WORD_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CHARACTER_ENCODER = "google-bert/bert-base-chinese"
# Its vocabulary lists English words by frequency. The English texts here are too few to cover everyday goods.
ENGLISH_WORDS = "google-bert/bert-base-uncased"
DIMENSIONS = 128
_WORD = re.compile(r"[^\s\d\x00-\x1f\ue000-\uf8ff]{1,20}")


@dataclass(frozen=True)
class Table:
    names: list[str]
    vectors: np.ndarray


def _reduced(vectors: np.ndarray) -> np.ndarray:
    """The principal components, half whitened so that the first few do not drown the rest."""
    centred = vectors - vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    reduced = centred @ axes[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** 0.25
    return (reduced / reduced.std()).astype(np.float32)


@torch.inference_mode()
def _encode(words: list[str]) -> dict[str, np.ndarray]:
    # Slow to import, and not needed once the words are cached.
    from transformers import AutoModel, AutoTokenizer

    encoder = AutoModel.from_pretrained(WORD_ENCODER)
    pieces = dict(zip(words, AutoTokenizer.from_pretrained(WORD_ENCODER)(words).input_ids, strict=True))
    vectors = {}
    for length in set(map(len, pieces.values())):
        alike = [word for word in words if len(pieces[word]) == length]
        for start in range(0, len(alike), 256):
            batch = alike[start : start + 256]
            states = encoder(torch.tensor([pieces[word] for word in batch])).last_hidden_state
            vectors |= zip(batch, states.mean(1).numpy(), strict=True)
    return vectors


def _encoded(words: list[str], cache: Path) -> np.ndarray:
    known = {}
    if cache.exists():
        with np.load(cache) as file:
            known = dict(zip(file["words"].tolist(), file["vectors"], strict=True))
    if new := [word for word in words if word not in known]:
        known |= _encode(new)
        np.savez(cache, words=list(known), vectors=list(known.values()))
    return np.array([known[word] for word in words])


def _vocabulary(model: str) -> list[str]:
    return Path(hf_hub_download(model, "vocab.txt")).read_text(encoding="utf-8").split("\n")


def word_table(texts: Iterable[Tokens], cache: Path) -> Table:
    """Each word that a few texts use or that a list holds, encoded by itself."""
    counts = Counter(word for tokens in texts for word in set(tokens.words))
    words = {word for word, count in counts.items() if count >= (3 if HAN.match(word) else 2)}
    words |= {word for word in _vocabulary(ENGLISH_WORDS)[2000:9000] if word.isalpha()}
    words |= {part for language in ("th", "vi", "ms", "en") for word in words_of(language) for part in word.split()}
    words |= set((DATA / "thai.txt").read_text(encoding="utf-8").split())
    names = sorted(filter(_WORD.fullmatch, words))
    return Table(names, _reduced(_encoded(names, cache)))


def character_table() -> Table:
    pieces = _vocabulary(CHARACTER_ENCODER)
    rows = [row for row, piece in enumerate(pieces) if len(piece) == 1 and simplify(piece) == piece]
    with safe_open(hf_hub_download(CHARACTER_ENCODER, "model.safetensors"), "np") as file:
        vectors = file.get_tensor("bert.embeddings.word_embeddings.weight")[rows]
    return Table([pieces[row] for row in rows], _reduced(vectors))
