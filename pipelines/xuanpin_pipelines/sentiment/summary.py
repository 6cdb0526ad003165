"""Word of mouth, counted from notes that have already been read."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache
from statistics import fmean
from typing import cast

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.evidence import Label, Scope, Source
from xuanpin_contracts.sentiment import (
    Complaint,
    Hazard,
    HazardKind,
    LabelledNote,
    PlatformShare,
    Rivals,
    Sentiment,
    SentimentFindings,
    SentimentPolicy,
)
from xuanpin_pipelines.sentiment.lexicon import Lexicon, Sign, read_table, spell_out
from xuanpin_pipelines.sentiment.sample import Sample, author_of, sample_of
from xuanpin_pipelines.sentiment.stance import is_stated
from xuanpin_pipelines.sentiment.text import simplify

TOP_WORDS = 10
TOP_COMPLAINTS = 5
QUOTES = 3
# The weight of the listing's own reviews beside notes and comments, once there are `min_authors` of them.
REVIEW_WEIGHT = 0.75
Z_95 = 1.96


def wilson_interval(hits: float, total: float) -> tuple[float, float]:
    """The 95% interval of a share. It covers the luck of the sample, not the classifier's errors."""
    centre = (hits + Z_95**2 / 2) / (total + Z_95**2)
    half = Z_95 * math.sqrt(hits * (total - hits) / total + Z_95**2 / 4) / (total + Z_95**2)
    return (max(0.0, centre - half) if hits else 0.0, min(1.0, centre + half) if hits < total else 1.0)


def _share(notes: Sequence[LabelledNote], label: Label) -> float | None:
    return sum(note.label == label for note in notes) / len(notes) if notes else None


def _testimony(
    notes: Iterable[LabelledNote], subjects: Callable[[LabelledNote], Iterable[str]]
) -> list[tuple[str, int, tuple[str, ...]]]:
    """Each subject with its number of authors and its best-liked quotes, the commonest first."""
    quotes: dict[str, dict[object, str]] = defaultdict(dict)
    for note in sorted(filter(subjects, notes), key=lambda note: -(note.likes or 0)):
        for subject in subjects(note):
            quotes[subject].setdefault(author_of(note), note.quotes.get(subject, ""))
    rows = [
        (name, len(said), tuple(filter(None, dict.fromkeys(said.values())))[:QUOTES]) for name, said in quotes.items()
    ]
    return sorted(rows, key=lambda row: (-row[1], row[0]))


def _complaints(heard: Sequence[LabelledNote]) -> tuple[Complaint, ...]:
    """A buyer who holds back a star is complaining too, however kind the rest."""
    rows = _testimony((n for n in heard if n.label == "negative" or (n.rating or 5) < 5), lambda note: note.topics)
    return tuple(
        Complaint(topic=topic, count=count, quotes=quotes, question=remark(f"sentiment.ask.{topic}"))
        for topic, count, quotes in rows[:TOP_COMPLAINTS]
    )


def _hazards(heard: Sequence[LabelledNote]) -> tuple[Hazard, ...]:
    rows = _testimony(heard, lambda note: note.hazards)
    return tuple(Hazard(kind=cast(HazardKind, kind), authors=count, quotes=quotes) for kind, count, quotes in rows)


def _search_words(notes: Iterable[LabelledNote]) -> set[str]:
    return {note.keyword for note in notes if note.keyword}


def _frequent_words(counted: Sequence[LabelledNote]) -> tuple[str, ...]:
    """Words that two authors or more use, other than those that were searched for."""
    searched = " ".join(map(simplify, _search_words(counted)))
    counts = Counter(word for note in counted for word in note.words)
    return tuple(word for word, count in counts.most_common() if count > 1 and word not in searched)[:TOP_WORDS]


def _platforms(counted: Sequence[LabelledNote]) -> tuple[PlatformShare, ...]:
    """Reviews first, then the largest."""
    groups = defaultdict(list)
    for note in counted:
        groups[note.platform, note.kind == "review"].append(note)
    shares = [
        PlatformShare(
            platform=platform,
            reviews=reviews,
            count=len(notes),
            negative_ratio=_share(notes, "negative") or 0,
            mean_rating=fmean(stars) if (stars := [note.rating for note in notes if note.rating]) else None,
        )
        for (platform, reviews), notes in groups.items()
    ]
    return tuple(sorted(shares, key=lambda share: (not share.reviews, -share.count, share.platform or "")))


def _review_weight(reviews: int, others: int, policy: SentimentPolicy) -> float:
    """A thousand onlookers must not drown the buyers, so the weight does not depend on how many those are."""
    if not reviews:
        return 0
    return max(reviews / (reviews + others), REVIEW_WEIGHT * min(1, reviews / policy.min_authors))


def _negative_ratio(
    reviews: Sequence[LabelledNote], others: Sequence[LabelledNote], weight: float
) -> tuple[float | None, tuple[float, float] | None]:
    """With its interval, for which a weighted sample is worth fewer texts than it holds (Kish's effective size)."""
    parts = [(share, part) for share, part in ((weight, reviews), (1 - weight, others)) if part]
    if not parts:
        return None, None
    ratio = min(1, sum(share * (_share(part, "negative") or 0) for share, part in parts))
    size = 1 / sum(share**2 / len(part) for share, part in parts)
    return ratio, wilson_interval(ratio * size, size)


def _rivals(reviews: Sequence[LabelledNote]) -> Rivals | None:
    """An old complaint is as good a lesson as a new one, so there is no window."""
    if not reviews:
        return None
    read = [note for note in reviews if note.label]
    return Rivals(platforms=_platforms(read), complaints=_complaints(reviews), hazards=_hazards(reviews))


def _sample(notes: Sequence[LabelledNote], policy: SentimentPolicy) -> Sample:
    """Reviews and notes are seldom collected on the same day, so each has its own window."""
    reviews = sample_of([note for note in notes if note.kind == "review"], policy)
    return reviews.beside(sample_of([note for note in notes if note.kind != "review"], policy))


def _sentiment(sample: Sample, scope: Scope, rivals: Sequence[LabelledNote], policy: SentimentPolicy) -> Sentiment:
    counted = sample.counted
    notes, comments, reviews = ([n for n in counted if n.kind == kind] for kind in ("note", "comment", "review"))
    weight = _review_weight(len(reviews), len(notes) + len(comments), policy)
    ratio, interval = _negative_ratio(reviews, notes + comments, weight)
    likes = [note.likes for note in notes or comments if note.likes is not None]
    return Sentiment(
        scope=scope,
        window_days=sample.window_days,
        newest_at=sample.newest_at,
        note_count=len(notes),
        comment_count=len(comments),
        review_count=len(reviews),
        review_weight=weight,
        negative_count=sum(note.label == "negative" for note in counted),
        avg_likes=fmean(likes) if likes else None,
        negative_ratio=ratio,
        negative_ratio_interval=interval,
        neutral_ratio=_share(counted, "neutral"),
        note_negative_ratio=_share(notes, "negative"),
        comment_negative_ratio=_share(comments, "negative"),
        top_keywords=_frequent_words(counted),
        top_complaints=_complaints(sample.heard),
        hazards=_hazards(sample.heard),
        platforms=_platforms(counted),
        rivals=_rivals(rivals),
        set_aside=sample.set_aside,
        loaded_searches=_loaded_searches(counted or sample.heard),
    )


@cache
def _complaint_words() -> Lexicon:
    words = read_table("words")
    return Lexicon([Sign("complaint", spell_out(words["complaints"])), Sign("ignore", spell_out(words["innocent"]))])


def _loaded_searches(notes: Iterable[LabelledNote]) -> tuple[str, ...]:
    searches = sorted(_search_words(notes))
    return tuple(search for search in searches if any(map(is_stated, _complaint_words().mentions(simplify(search)))))


def summarise(notes: Sequence[LabelledNote], policy: SentimentPolicy) -> Sentiment | None:
    """The figures of the narrowest window that holds enough authors; None without notes."""
    sample = _sample([note for note in notes if note.own], policy)
    return _sentiment(sample, "product", [note for note in notes if not note.own], policy) if notes else None


def _missing(sentiment: Sentiment, policy: SentimentPolicy) -> Iterator[Remark]:
    if sentiment.scope == "group":
        yield remark("sentiment.only_its_kind")
    if sentiment.counted < policy.min_authors:
        yield remark("sentiment.few_authors", authors=sentiment.counted, wanted=policy.min_authors)
    if sentiment.set_aside.undated:
        yield remark("sentiment.undated", count=sentiment.set_aside.undated)
    if sentiment.set_aside.unread:
        yield remark("sentiment.unread", count=sentiment.set_aside.unread)


def _warnings(sentiment: Sentiment, rivals: Sequence[LabelledNote], policy: SentimentPolicy) -> Iterator[Remark]:
    shops = {note.shop for note in rivals if note.shop and not (note.rival or note.own)}
    if shops and not policy.own_shops:
        yield remark("sentiment.whose_shop", shops=sorted(shops)[:QUOTES])
    if sentiment.loaded_searches:
        yield remark("sentiment.loaded_search", words=sentiment.loaded_searches)
    aside = sentiment.set_aside
    if aside.copies + aside.adverts > sentiment.counted / 4:
        yield remark("sentiment.promoted", copies=aside.copies, adverts=aside.adverts)


def _sources(heard: Iterable[LabelledNote]) -> tuple[Source, ...]:
    newest: dict[str, datetime | None] = {}
    for note in heard:
        if note.origin:
            newest[note.origin] = note.published_at or newest.get(note.origin)
    return tuple(Source(kind="notes", origin=origin, observed_at=newest[origin]) for origin in sorted(newest))


def has_own(notes: Sequence[LabelledNote]) -> bool:
    return any(not note.off_topic for note in notes)


def assess_sentiment(
    own: Sequence[LabelledNote], of_its_kind: Sequence[LabelledNote], policy: SentimentPolicy
) -> SentimentFindings:
    """The sentiment stage. Notes on the product's kind speak for it while it has none; reviews of it are rivals'."""
    scope: Scope = "product" if has_own(own) else "group"
    notes = own if scope == "product" else [note for note in of_its_kind if note.kind != "review"]
    rivals = [note for note in of_its_kind if note.kind == "review"]
    if not (notes or rivals):
        return SentimentFindings(missing=(remark("sentiment.no_notes"),))
    sample = _sample(notes, policy)
    sentiment = _sentiment(sample, scope, rivals, policy)
    return SentimentFindings(
        sentiment=sentiment,
        sources=_sources([*sample.heard, *rivals]),
        missing=tuple(_missing(sentiment, policy)) if notes else (remark("sentiment.no_notes"),),
        warnings=tuple(_warnings(sentiment, rivals, policy)),
    )
