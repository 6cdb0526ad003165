"""Harm that somebody met from the product. The classifier decides; the word lists help to name its kind."""

from typing import TYPE_CHECKING, cast

from xuanpin_contracts.sentiment import HazardKind, SentimentPolicy
from xuanpin_pipelines.sentiment.clues import Clues, find_clues, user_words
from xuanpin_pipelines.sentiment.lexicon import Mention
from xuanpin_pipelines.sentiment.stance import follows_use, is_said_by_others
from xuanpin_pipelines.sentiment.text import sentence_around

if TYPE_CHECKING:
    from xuanpin_pipelines.sentiment.classifier import Opinion

# The chances that make a hazard, in a complaint and in any other text. They were chosen on the trial part. Chinese was
# taught far more slang and idle talk than the other languages, and the classifier is the more cautious there for it.
NEEDED_IN_CHINESE, NEEDED_ELSEWHERE = (0.15, 0.5), (0.4, 0.75)
# Few of these stop sales, and their words (炸了, 有毒, 触电) are more often slang than not.
GRAVE: tuple[HazardKind, ...] = ("fire", "shock", "other")
NEEDED_IF_GRAVE = 0.7
SURE = 0.6


def _by_kind(clues: Clues, mentions: list[Mention]) -> dict[HazardKind, str]:
    return cast(dict[HazardKind, str], clues.quotes(mentions))


def _chance_needed(kind: HazardKind, clues: Clues, opinion: "Opinion") -> float:
    in_a_complaint, otherwise = NEEDED_IN_CHINESE if clues.language == "zh" else NEEDED_ELSEWHERE
    return max(in_a_complaint if opinion.label == "negative" else otherwise, NEEDED_IF_GRAVE * (kind in GRAVE))


def _likeliest(clues: Clues, opinion: "Opinion") -> dict[HazardKind, str]:
    """The listed words in the sentence that the classifier points to, or else its own guess; and any plain ones."""
    left, right = sentence_around(clues.plain_text, opinion.hazard_at, opinion.hazard_at)
    there = [at for at in clues.hazards if left <= at.start < right]
    found = _by_kind(clues, there + [at for at in clues.hazards if not at.sign.everyday])
    return found if there else {opinion.hazard_kind: clues.quote(opinion.hazard_at, opinion.hazard_at + 1)} | found


def hazards_in_note(clues: Clues, opinion: "Opinion") -> dict[HazardKind, str]:
    """The seller's own words count without the classifier, which has never seen them."""
    found = _by_kind(clues, [at for at in clues.hazards if at.sign.from_user])
    for kind, quote in _likeliest(clues, opinion).items() if opinion.hazard_chance >= min(NEEDED_IN_CHINESE) else ():
        if opinion.hazard_chance >= _chance_needed(kind, clues, opinion):
            found.setdefault(kind, quote)
    return found


def is_sure(clues: Clues, opinion: "Opinion") -> bool:
    return opinion.hazard_chance >= SURE or any(at.sign.from_user for at in clues.hazards)


def find_hazards(text: str, policy: SentimentPolicy) -> dict[HazardKind, str]:
    """Each kind of hazard that a person's own report names, in Chinese or English, with the words that name it.

    One such report stops sales, so only the word lists decide: the classifier neither strikes nor guesses.
    """
    clues = find_clues(text, user_words(policy))
    return _by_kind(
        clues, [at for at in clues.hazards if not at.sign.everyday or follows_use(at) or is_said_by_others(at)]
    )
