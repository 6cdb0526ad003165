"""Print the classifier's scores: python training/score.py CHINESE_DATA OTHER_DATA [--exports FOLDER] [--trial]"""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from sklearn.metrics import f1_score

import corpus
from corpus import Row
from lessons import ANNOTATED_TOPICS
from train import Trainer, parser
from xuanpin_pipelines.sentiment.classifier import LABELS, Classifier, bundled
from xuanpin_pipelines.sentiment.clues import find_clues
from xuanpin_pipelines.sentiment.hazards import hazards_in_note, is_sure


@dataclass(frozen=True)
class Answer:
    row: Row
    label: str | None
    hazards: tuple[str, ...]
    sure: bool
    topics: set[str]


def answers(classifier: Classifier, rows: list[Row]) -> list[Answer]:
    texts = [find_clues(row.text) for row in rows]
    return [
        Answer(
            row,
            clues.language and opinion.label,
            tuple(hazards_in_note(clues, opinion)),
            is_sure(clues, opinion),
            {mention.sign.name for mention in clues.complaints + opinion.blamed},
        )
        for row, clues, opinion in zip(rows, texts, classifier.judge(texts), strict=True)
    ]


def _grouped(given: list[Answer], key: Callable[[Row], str]) -> list[tuple[str, list[Answer]]]:
    groups = defaultdict(list)
    for answer in given:
        groups[key(answer.row)].append(answer)
    return sorted(groups.items())


def _macro_f1(given: list[Answer]) -> float:
    truth, guesses = [answer.row.label for answer in given], [answer.label or "unread" for answer in given]
    return f1_score(truth, guesses, labels=LABELS, average="macro", zero_division=0)


def _flagged(given: list[Answer]) -> str:
    return f"{sum(bool(answer.hazards) for answer in given)} of {len(given)}"


def _hazards(given: list[Answer]) -> str:
    real, harmless = [a for a in given if a.row.hazard], [a for a in given if a.row.hazard == ""]
    return f"hazards found {_flagged(real)}, harmless texts flagged {_flagged(harmless)}"


def print_products(title: str, given: list[Answer]) -> None:
    print(f"\n{title}")
    errors = []
    for product, own in _grouped(given, lambda row: row.product):
        true, read = mean(a.row.label == "negative" for a in own), mean(a.label == "negative" for a in own)
        errors.append(abs(read - true))
        print(
            f"  {product:12} {len(own):4} texts, macro-F1 {_macro_f1(own):.3f}, {true:.1%} negative read as {read:.1%}"
        )
    print(f"  Together: macro-F1 {_macro_f1(given):.3f}, mean ratio error {mean(errors):.1%}, {_hazards(given)}")


def print_set(name: str, given: list[Answer]) -> None:
    """Polarity is the mean of the accuracy on negative and on positive texts. A neutral answer counts half."""
    print(f"\n{name}: {len(given)} texts, {_hazards(given)}")
    by_label = dict(_grouped(given, lambda row: row.label or ""))
    if "negative" in by_label and "positive" in by_label:
        sides = [mean((a.label == side) + (a.label == "neutral") / 2 for a in by_label[side]) for side in LABELS[::2]]
        print(f"  Polarity {mean(sides):.3f} (negative {sides[0]:.3f}, positive {sides[1]:.3f})")
        print(f"  Praise flagged as a hazard: {_flagged(by_label['positive'])}")
    if given[0].row.complaints is not None:
        marks = [(topic in a.row.complaints, topic in a.topics) for a in given for topic in ANNOTATED_TOPICS]
        print(f"  Topics: F1 {f1_score(*zip(*marks, strict=True)):.3f}")


def print_scores(given: list[Answer]) -> None:
    for source, own in _grouped(given, lambda row: row.source):
        if own[0].row.is_xiaohongshu:
            print_products(f"Xiaohongshu products left out ({source})", own)
        elif source != "weibo_ewect":
            print_set(source, own)
    harmless = [
        a
        for a in given
        if a.row.source != "written"
        and not a.row.hazard
        and (a.row.is_xiaohongshu or a.row.source == "weibo_ewect" or a.row.label == "positive")
    ]
    kinds = Counter(kind for answer in harmless if answer.sure for kind in answer.hazards)
    print(f"\nHarmless posts and praise flagged: {_flagged(harmless)}; surely, by kind: {dict(kinds.most_common())}")


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--trial", action="store_true", help="retrain without the trial part, and score on that")
    options = arguments.parse_args()
    everything = corpus.everything(options.chinese, options.abroad, options.exports)
    if options.trial:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "weights.npz")
            Trainer([row for row in everything if row.part == "train"], options.cache).train(path)
            print_scores(answers(Classifier(path), [row for row in everything if row.part == "trial"]))
    else:
        print_scores(answers(bundled(), [row for row in everything if row.part == "test"]))
