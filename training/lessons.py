"""What each text teaches, and how much."""

import random
import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

import corpus
from corpus import Row
from model import UNKNOWN, Example
from xuanpin_pipelines.sentiment.clues import find_clues
from xuanpin_pipelines.sentiment.network import Vocabulary
from xuanpin_pipelines.sentiment.tokens import CUES, Tokens, tokenise

LONGEST_REVIEW = 160
MOST_WORDS = 320
SHORT = 30
# Shop reviews teach praise and blame, but hold no neutral text; Weibo and a car forum supply the chatter.
WEIGHT = {"os10": 0.6, "weibo_ewect": 0.3, "autoforum_3class": 0.3, "en_injuries": 0.2, "ms_social": 1.5}
# Social posts are mostly neutral and reviews seldom are; and a neutral Vietnamese review is one with three stars.
NEUTRAL_ABROAD = 0.12
# Among the shop reviews, these are Weibo posts about a dairy, labelled by their mood.
NOT_REVIEWS = "蒙牛"
VERDICTS = {CUES.index("praise"), CUES.index("blame")}
ANNOTATED_TOPICS = ("battery", "price", "service")


def _tokens(text: str) -> Tokens:
    return tokenise(find_clues(text))


def _asides(report: Row) -> list[Row]:
    """The sentences of an injury report that tell of no harm, lest its style alone come to mean one."""
    sentences = [(text, _tokens(text)) for text in re.split(r"(?<=\.) ", report.text)]
    kept = [text for text, tokens in sentences if not tokens.names_harm and CUES.index("body") not in tokens.cues]
    return [replace(report, source="asides", text=" ".join(kept), hazard="")] if kept else []


class Lessons:
    def __init__(self, rows: list[Row]) -> None:
        rows = [row for row in rows if row.source != corpus.SHOP or len(row.text) < LONGEST_REVIEW]
        rows += [aside for row in rows if row.source == corpus.INJURIES for aside in _asides(row)]
        self.tokens = {row.text: _tokens(row.text) for row in rows}
        # A mood on Weibo is about no product, which makes it neutral and harmless here.
        self.rows = [replace(row, label="neutral", hazard="") if row.source == "weibo_ewect" else row for row in rows]

    def weight(self, row: Row) -> float:
        if row.source in corpus.CHATTER and row.label == "neutral" and VERDICTS & set(self.tokens[row.text].cues):
            # Praise and blame in borrowed chatter would teach that an opinion on an unfamiliar subject is neutral.
            return 0
        if row.product == NOT_REVIEWS or row.source == "asides":
            return 0
        if row.source in corpus.ABROAD and row.label == "neutral":
            return NEUTRAL_ABROAD
        if row.source == "vi_phones" and row.label == "positive":
            return 0.5
        # A thousand comments under one video say little that is new.
        return 0.4 if row.product == "vlog" else WEIGHT.get(row.source, 1)

    def hazard_weight(self, row: Row) -> float:
        """A text that nobody read for hazards is taken to hold none, unless it names one; a complaint, less surely."""
        if row.hazard is not None:
            return 0.5 if row.source in ("asides", corpus.INJURIES) else 1 + bool(row.hazard) / 2
        return 0 if self.tokens[row.text].names_harm else 0.2 if row.label == "negative" else 0.6

    def _blame(self, row: Row) -> np.ndarray:
        """Where no annotator said which parts are blamed, a short text's own label stands in."""
        tokens = self.tokens[row.text]
        blame = np.full(len(tokens.words), UNKNOWN)
        for part, word in tokens.parts:
            if row.complaints is not None and part.sign.name in ANNOTATED_TOPICS:
                blame[word] = part.sign.name in row.complaints
            elif row.label == "positive" or (len(tokens.words) < SHORT and self.weight(row)):
                blame[word] = row.label == "negative"
        return blame

    def example(self, row: Row, vocabulary: Vocabulary) -> Example:
        return Example(
            vocabulary.encode([self.tokens[row.text]]).T[:MOST_WORDS],
            self._blame(row)[:MOST_WORDS],
            row.label or "negative",
            self.weight(row),
            row.hazard or "",
            self.hazard_weight(row),
        )


class Mixer:
    """Makes longer texts out of short ones, in one language at a time."""

    def __init__(self, examples: list[Example], vocabulary: Vocabulary) -> None:
        self._marks = vocabulary.encode([_tokens("好，好。好 好")]).T[[2, 2, 4, 6]]
        self._harmless: dict[tuple[bytes, str], list[Example]] = defaultdict(list)
        for example in examples:
            if not example.hazard and example.hazard_weight and example.weight:
                self._harmless[self._language(example), example.label if len(example.encoded) < SHORT else "long"] += [
                    example
                ]

    @staticmethod
    def _language(example: Example) -> bytes:
        return example.encoded[0].tobytes()

    def _others(self, example: Example, kind: str, count: int) -> list[Example]:
        pool = self._harmless[self._language(example), kind]
        return random.sample(pool, min(count, len(pool)))

    def _joined(self, example: Example, pieces: list[Example], weight: float) -> Example:
        mark = random.choice(self._marks)[None]
        encoded = np.concatenate([example.encoded[:1], *(part for e in pieces for part in (e.encoded[1:], mark))])
        blame = np.concatenate([[UNKNOWN], *(part for e in pieces for part in (e.blame[1:], [UNKNOWN]))])
        return replace(example, encoded=encoded[:-1], blame=blame[:-1], weight=weight * example.weight)

    def amid_chatter(self, example: Example) -> Example:
        """Lest length alone come to mean an opinion."""
        pieces = [example, *self._others(example, "neutral", random.choice((1, 1, 2, 3)))]
        return self._joined(example, random.sample(pieces, len(pieces)), 0.6)

    def beside_praise(self, example: Example) -> Example:
        """Blame stays with its own part, and harm is harm however much else is liked."""
        pieces = [example, *self._others(example, "positive", 1)]
        return self._joined(example, random.sample(pieces, len(pieces)), 0)

    def inside_a_long_text(self, example: Example) -> Example:
        pieces = [
            replace(long, encoded=long.encoded[start:][:45], blame=long.blame[start:][:45])
            for long in self._others(example, "long", 2)
            for start in [random.randrange(len(long.encoded) - SHORT + 1)]
        ]
        return self._joined(example, [*pieces[:1], example, *pieces[1:]], 0)
