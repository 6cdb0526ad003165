"""How many authors must tell of a hazard before sales are stopped without asking the seller."""

import math
from itertools import count

from xuanpin_contracts.crisis import CrisisPolicy
from xuanpin_contracts.sentiment import HazardKind, LabelledNote

# The share of harmless comments that the classifier is sure tell of each kind, rounded up (docs/sentiment.md). People
# talk of their skin and their sleep whatever they bought, so those kinds are mistaken the most.
MISTAKEN: dict[HazardKind, float] = {
    "reaction": 0.003,
    "illness": 0.004,
    "spoilage": 0.002,
    "odour": 0.001,
    "leak": 0.001,
    "overheating": 0.002,
    "injury": 0.001,
    "fire": 0.00025,
    "shock": 0.00025,
    "other": 0.00025,
}
BY_CHANCE = 0.01
LONG_COMMENT_IN_CHINESE, LONG_COMMENT_IN_LETTERS = 60, 240


def in_comments(note: LabelledNote) -> float:
    """A long text has more places in which to be misread, so it counts as several. Stars alone have none."""
    length = LONG_COMMENT_IN_CHINESE if note.language == "zh" else LONG_COMMENT_IN_LETTERS
    return max(1, len(note.text) / length) if note.text else 0


def authors_needed(kind: HazardKind, texts: int, policy: CrisisPolicy) -> int:
    """The fewest that the classifier's own errors would hardly ever give among so many texts, of whatever label."""
    expected = MISTAKEN[kind] * max(texts, 1)
    this_many_or_more = 1.0
    for authors in count():
        if this_many_or_more <= BY_CHANCE:
            break
        this_many_or_more -= math.exp(authors * math.log(expected) - expected - math.lgamma(authors + 1))
    return max(authors, policy.stop_sale_authors)
