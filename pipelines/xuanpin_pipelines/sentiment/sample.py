"""Which texts are counted: the newest, one an author, with no copies or adverts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from xuanpin_contracts.sentiment import LabelledNote, SentimentPolicy, SetAside

WINDOWS = (30, 90, 365)


@dataclass(frozen=True)
class Sample:
    window_days: int | None
    newest_at: datetime | None
    counted: list[LabelledNote]
    """Read, one an author, and dated unless it is a review."""
    heard: list[LabelledNote]
    """All that is no copy or advert, undated and unread texts included: the source of complaints and hazards."""
    set_aside: SetAside

    def beside(self, other: "Sample") -> "Sample":
        return Sample(
            max(filter(None, (self.window_days, other.window_days)), default=None),
            max(filter(None, (self.newest_at, other.newest_at)), default=None),
            self.counted + other.counted,
            self.heard + other.heard,
            SetAside(**{why: count + getattr(other.set_aside, why) for why, count in self.set_aside}),
        )


def author_of(note: LabelledNote) -> str | tuple[str, str, str]:
    return note.author or (note.kind, note.id, note.text)


def _originals(oldest_first: Iterable[LabelledNote]) -> Iterator[LabelledNote]:
    first_author: dict[str, object] = {}
    for note in oldest_first:
        if note.wording is None or first_author.setdefault(note.wording, author_of(note)) == author_of(note):
            yield note


def _one_an_author(oldest_first: Iterable[LabelledNote]) -> list[LabelledNote]:
    """An author's latest opinion stands: thanking a commenter does not take back a complaint."""
    chosen: dict[object, LabelledNote] = {}
    for note in oldest_first:
        earlier = chosen.get(author_of(note))
        if earlier is None or note.label != "neutral" or (earlier.label == "neutral" and earlier.kind == "comment"):
            chosen[author_of(note)] = note
    return list(chosen.values())


def _sift(oldest_first: Sequence[LabelledNote], window_days: int | None, newest_at: datetime | None) -> Sample:
    on_topic = [note for note in oldest_first if not note.off_topic]
    unpaid = [note for note in on_topic if not note.advert or note.labelled_by == "seller"]
    heard = list(_originals(unpaid))
    read = [note for note in heard if note.label]
    dated = [note for note in read if note.published_at or note.kind == "review"]
    counted = _one_an_author(dated)
    set_aside = SetAside(
        off_topic=len(oldest_first) - len(on_topic),
        adverts=len(on_topic) - len(unpaid),
        copies=len(unpaid) - len(heard),
        unread=len(heard) - len(read),
        undated=len(read) - len(dated),
        repeats=len(dated) - len(counted),
    )
    return Sample(window_days, newest_at, counted, heard, set_aside)


def sample_of(notes: Sequence[LabelledNote], policy: SentimentPolicy) -> Sample:
    """From the narrowest window that holds enough authors."""
    undated = sorted((note for note in notes if not note.published_at), key=lambda note: note.id)
    dated = sorted(((note.published_at, note) for note in notes if note.published_at), key=lambda p: (p[0], p[1].id))
    if not dated:
        return _sift(undated, None, None)
    newest_at = dated[-1][0]
    for days in WINDOWS:
        span = timedelta(days=days)
        sample = _sift([note for at, note in dated if newest_at - at <= span] + undated, days, newest_at)
        if len(sample.counted) >= policy.min_authors:
            break
    return sample
