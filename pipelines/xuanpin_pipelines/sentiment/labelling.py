"""Reading notes, once, as they are imported. All that is costly happens here."""

import hashlib
import re
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

from xuanpin_contracts.evidence import Note, fold
from xuanpin_contracts.sentiment import LabelledNote, SentimentPolicy
from xuanpin_pipelines.sentiment.clues import Clues, find_clues, user_words
from xuanpin_pipelines.sentiment.hazards import hazards_in_note, is_sure
from xuanpin_pipelines.sentiment.lexicon import Lexicon, Sign, read_table, spell_out
from xuanpin_pipelines.sentiment.stance import is_stated
from xuanpin_pipelines.sentiment.text import DATA, STICKER

if TYPE_CHECKING:
    from xuanpin_pipelines.sentiment.classifier import Opinion

# Raise this when a change to the code, not to the files in data/, alters what a text is given.
RULES = 2
BATCH = 2000
# Many people write 太难用了千万别买 by themselves; only a longer text can be told to be a copy.
SHORTEST_COPY, SHORTEST_COPY_IN_LETTERS = 14, 50
_OWN_SHOP = ("own", "mine", "me", "myshop", "本店", "自己", "我的", "自家", "我的店")
_NOT_WORDING = re.compile(r"[\W_]+")


@cache
def _data_digest() -> bytes:
    digest = hashlib.sha256()
    for path in sorted(DATA.rglob("*.*")):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.digest()


def classifier_version(policy: SentimentPolicy) -> str:
    """Changes with the weights, the word lists and the user's own words and shops. Loads no model."""
    users = repr((user_words(policy), sorted(policy.own_shops)))
    return f"{RULES}-{hashlib.sha256(_data_digest() + users.encode()).hexdigest()[:12]}"


@cache
def _advert_lexicon() -> Lexicon:
    return Lexicon([Sign("advert", spell_out(read_table("words")["adverts"]))])


def _wording(clues: Clues) -> str | None:
    letters = _NOT_WORDING.sub("", STICKER.sub("", clues.plain_text))
    shortest = SHORTEST_COPY if clues.language == "zh" else SHORTEST_COPY_IN_LETTERS
    return hashlib.sha256(letters.encode()).hexdigest()[:16] if len(letters) >= shortest else None


def _is_own(note: Note, policy: SentimentPolicy) -> bool:
    return not note.rival and (note.shop is None or fold(note.shop) in (*_OWN_SHOP, *map(fold, policy.own_shops)))


def _labelled(note: Note, clues: Clues, opinion: "Opinion", policy: SentimentPolicy, version: str) -> LabelledNote:
    from xuanpin_pipelines.sentiment.keywords import keywords

    hazards, topics = hazards_in_note(clues, opinion), clues.quotes([*clues.complaints, *opinion.blamed])
    label, confidence = note.label, None
    if label is None and clues.language:
        # Whoever tells of harm and offers no praise is complaining.
        label = "negative" if hazards and opinion.label == "neutral" else opinion.label
        confidence = opinion.confidence
    # Only a buyer can write a review, and many tap the same ready-made phrases.
    anyones = note.kind != "review"
    return LabelledNote(
        **{name: getattr(note, name) for name in Note.model_fields} | {"label": label},
        labelled_by="file" if note.label else "classifier",
        classifier=version,
        confidence=confidence,
        language=clues.language if note.text else None,
        own=_is_own(note, policy),
        hazards=tuple(hazards),
        doubtful=bool(hazards) and not is_sure(clues, opinion),
        topics=tuple(topics),
        quotes=dict(chain(topics.items(), hazards.items())),
        words=keywords(clues.plain_text) if clues.language == "zh" else (),
        # A buyer who tells how they were lured may use a seller's words.
        advert=anyones and label != "negative" and any(map(is_stated, _advert_lexicon().mentions(clues.plain_text))),
        wording=_wording(clues) if anyones else None,
    )


def label_notes(notes: Sequence[Note], policy: SentimentPolicy) -> list[LabelledNote]:
    """All that each text says, in the given order. A label that a note already has is trusted."""
    # This loads numpy and a dictionary, which asking for the version must not.
    from xuanpin_pipelines.sentiment.classifier import bundled

    added, version = user_words(policy), classifier_version(policy)
    labelled = []
    for start in range(0, len(notes), BATCH):
        batch = notes[start : start + BATCH]
        texts = [find_clues(note.text, added) for note in batch]
        for note, clues, opinion in zip(batch, texts, bundled().judge(texts), strict=True):
            labelled.append(_labelled(note, clues, opinion, policy, version))
    return labelled
