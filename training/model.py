"""The network as torch trains it. xuanpin_pipelines/sentiment/network.py runs the same sums in numpy."""

import random
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vectors import DIMENSIONS, Table
from xuanpin_pipelines.sentiment.classifier import HAZARD_KINDS, LABELS
from xuanpin_pipelines.sentiment.network import REACHES, SHARED_PIECES
from xuanpin_pipelines.sentiment.tokens import CUES, FINDINGS

WIDTH = 112
WORDS_A_BATCH = 2000
UNKNOWN = -1
TEXTS_A_BATCH = 64


@dataclass(frozen=True)
class Example:
    """`encoded` has one row a word, and `blame` one number a word: 1 or 0 for a part that is named, else UNKNOWN."""

    encoded: np.ndarray
    blame: np.ndarray
    label: str
    weight: float
    hazard: str
    """As in `corpus.Row`."""
    hazard_weight: float


def _frozen(table: Table, blank_rows: int) -> Tensor:
    return functional.pad(torch.tensor(table.vectors), (0, 0, blank_rows, 0))


class Model(nn.Module):
    def __init__(self, words: Table, characters: Table) -> None:
        super().__init__()
        self.word_vectors = _frozen(words, 1)
        self.character_vectors = _frozen(characters, SHARED_PIECES)
        self.from_words = nn.Linear(DIMENSIONS, WIDTH, bias=False)
        self.from_characters = nn.Linear(DIMENSIONS, WIDTH, bias=False)
        self.pieces = nn.Embedding.from_pretrained(
            torch.zeros(len(self.character_vectors), WIDTH), freeze=False, sparse=True
        )
        self.cues = nn.Embedding.from_pretrained(0.4 * torch.randn(len(CUES), WIDTH), freeze=False)
        self.findings = nn.Embedding.from_pretrained(0.4 * torch.randn(len(FINDINGS), WIDTH), freeze=False)
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in REACHES)
        self.attention = nn.Linear(WIDTH, 1)
        self.summary = nn.Linear(2 * WIDTH + 1, WIDTH)
        self.labels = nn.Linear(WIDTH, len(LABELS))
        self.hazards = nn.Linear(WIDTH, len(HAZARD_KINDS))
        self.hazard_context = nn.Linear(WIDTH, 1)
        self.blame = nn.Linear(WIDTH, 1)
        self.blame_context = nn.Linear(WIDTH, 1)
        nn.init.constant_(self.hazards.bias, -6)

    def _embed(self, encoded: Tensor) -> Tensor:
        """Words and marks are hidden at random, so that the network copes with those that it does not know."""
        word, first, last, cue, finding = encoded.unbind(2)
        word, cue, finding = (ids * (torch.rand(ids.shape) > 0.15) for ids in (word, cue, finding))
        states = (
            self.from_words(self.word_vectors[word])
            + self.from_characters(self.character_vectors[first] + self.character_vectors[last]) / 2
            + (self.pieces(first) + self.pieces(last)) * (torch.rand(*word.shape, 1) > 0.3) / 0.7
            + self.cues(cue)
            + self.findings(finding)
        )
        kept_words = torch.rand(*word.shape, 1) > 0.05
        return states * kept_words * functional.dropout(torch.ones(len(states), 1, WIDTH), 0.15)

    def forward(self, encoded: Tensor, present: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits of the labels, the kinds of hazard and each word's blame. `present` is 0 where a text is padded."""
        states = self._embed(encoded) * present
        for layer, reach in zip(self.layers, REACHES, strict=True):
            padded = functional.pad(states, (0, 0, reach, reach))
            window = torch.cat([padded[:, : -2 * reach], states, padded[:, 2 * reach :]], 2)
            states = (states + layer(window).relu()) * present
        absent = -1e4 * (1 - present)
        attended = ((self.attention(states) + absent).softmax(1) * states).sum(1)
        pooled = torch.cat([attended, (states + absent).max(1).values, present.sum(1).log() - 3], 1)
        summary = self.summary(functional.dropout(pooled, 0.25)).relu()
        hazards = (self.hazards(states) + absent).max(1).values + self.hazard_context(summary)
        return self.labels(summary), hazards, self.blame(states)[..., 0] + self.blame_context(summary)

    @torch.no_grad()
    def arrays(self) -> dict[str, np.ndarray]:
        """The weights as the numpy network names them, with the frozen vectors already projected."""
        inputs = ("from_", "pieces", "cues", "findings")
        tensors = {name: tensor for name, tensor in self.state_dict().items() if not name.startswith(inputs)} | {
            "words": self.from_words(self.word_vectors),
            "pieces": self.from_characters(self.character_vectors) / 2 + self.pieces.weight,
            "cues": self.cues.weight,
            "findings": self.findings.weight,
        }
        return {name: tensor.detach().numpy() for name, tensor in tensors.items()}


def _batches(examples: list[Example]) -> list[list[Example]]:
    """Texts of about one length go together, so that little is padded."""
    batches: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda example: len(example.encoded) * random.uniform(0.8, 1.25)):
        if len(batches[-1]) >= min(TEXTS_A_BATCH, WORDS_A_BATCH / len(example.encoded)):
            batches.append([])
        batches[-1].append(example)
    return random.sample(batches, len(batches))


def _hazard_loss(logits: Tensor, batch: list[Example]) -> Tensor:
    """Whether there is one and, where that is known, its kind."""
    met = torch.tensor([float(bool(example.hazard)) for example in batch])
    weights = torch.tensor([float(example.hazard_weight) for example in batch])
    kinds = torch.tensor([HAZARD_KINDS.index(e.hazard) if e.hazard in HAZARD_KINDS else UNKNOWN for e in batch])
    whether = functional.binary_cross_entropy_with_logits(logits.logsumexp(1), met, weights, reduction="sum")
    return whether + functional.cross_entropy(logits, kinds, ignore_index=UNKNOWN, reduction="sum") / 2


def _padded(arrays: list[np.ndarray], value: int) -> Tensor:
    return nn.utils.rnn.pad_sequence(list(map(torch.from_numpy, arrays)), batch_first=True, padding_value=value)


def _loss(model: Model, batch: list[Example]) -> Tensor:
    encoded, blame = _padded([e.encoded for e in batch], 0), _padded([e.blame for e in batch], UNKNOWN)
    lengths = torch.tensor([len(example.encoded) for example in batch])
    present = (torch.arange(encoded.shape[1]) < lengths[:, None]).float()[..., None]
    label_logits, hazard_logits, blame_logits = model(encoded, present)
    labels = torch.tensor([LABELS.index(example.label) for example in batch])
    losses = functional.cross_entropy(label_logits, labels, reduction="none", label_smoothing=0.04)
    label_loss = losses @ torch.tensor([float(example.weight) for example in batch])
    named = blame != UNKNOWN
    blame_loss = functional.binary_cross_entropy_with_logits(blame_logits[named], blame[named].float(), reduction="sum")
    return (label_loss + (_hazard_loss(hazard_logits, batch) + blame_loss) / 2) / 32


def fit(model: Model, epochs: list[list[Example]], rate: float) -> None:
    # Subnormal numbers slow the processor down many times over.
    torch.set_flush_denormal(True)
    batches = [batch for examples in epochs for batch in _batches(examples)]
    dense = [parameter for parameter in model.parameters() if parameter is not model.pieces.weight]
    optimisers = (
        torch.optim.AdamW(dense, rate, weight_decay=0.05, fused=True),
        torch.optim.SparseAdam([model.pieces.weight], rate),
    )
    for step, batch in enumerate(batches):
        model.zero_grad()
        _loss(model, batch).backward()
        nn.utils.clip_grad_norm_(dense, 2)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 30, 1 - step / len(batches))
            optimiser.step()
