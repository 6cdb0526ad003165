"""Notes or counts as the detector hears them: what counts, when, and which hours were being collected.

Times are seconds since 1970, and an hour is numbered by its end: hour `n` is the time after `n - 1` up to `n`.
"""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median_low
from typing import NamedTuple

from xuanpin_contracts.detection import Counts, Span
from xuanpin_contracts.sentiment import LabelledNote
from xuanpin_risk.assessment.harm import in_comments

HOUR = 3600
DAY = 24 * HOUR
AUTHOR_MEMORY = DAY
WORDING_MEMORY = 30 * DAY
BRIDGED_HOLE = 2 * HOUR  # One batch ends at its last note and the next starts at its first.
SHORTEST_GAP = 12 * HOUR  # Longer than a night.
NOTES_MISSED_IN_A_GAP = 15

Stretch = tuple[float, float]


class Beat(NamedTuple):
    """Negative notes published from `start` to `end`, and known at `end`."""

    start: float
    end: float
    notes: float


class Said(NamedTuple):
    at: float
    note: LabelledNote


class Tally:
    """Counts at points in time, to be summed over any stretch."""

    def __init__(self, counts: Iterable[tuple[float, float]]) -> None:
        ordered = sorted(counts)
        self.times = [at for at, _ in ordered]
        self._totals = [0, *accumulate(count for _, count in ordered)]

    def between(self, start: float, end: float) -> float:
        """After `start`, up to and including `end`."""
        return self._totals[bisect_right(self.times, end)] - self._totals[bisect_right(self.times, start)]


@dataclass(frozen=True)
class Traffic:
    """`complaints` includes an author's further notes, which `beats` does not. A table of counts has no `others`."""

    beats: Sequence[Beat]
    covered: Sequence[Stretch]
    complaints: Sequence[Said] = ()
    others: Tally | None = None
    harms: Sequence[Said] = ()
    """The notes that name a hazard, whatever their label: a five-star review may tell of a fire."""
    texts: Tally | None = None

    def covers(self, hour: int) -> bool:
        index = bisect_right(self.covered, ((hour - 1) * HOUR, math.inf))
        return index > 0 and self.covered[index - 1][1] >= hour * HOUR

    def texts_in(self, start: float, end: float) -> int:
        return round(self.texts.between(start - 1, end)) if self.texts else 0

    @property
    def gaps(self) -> list[Stretch]:
        return [(before[1], after[0]) for before, after in pairwise(self.covered)]


def hour_of(at: float) -> int:
    return math.ceil(at / HOUR)


def from_notes(notes: Iterable[LabelledNote], coverage: Iterable[Span]) -> Traffic:
    """The order of the notes does not matter, and a note given twice counts once."""
    unique = {(note.kind, note.id, note.author, note.text): note for note in notes}.values()
    dated = sorted(
        (Said(note.published_at.timestamp(), note) for note in unique if note.published_at),
        key=lambda said: (said.at, said.note.id, said.note.text),
    )
    usable = [said for said in dated if not (said.note.advert or said.note.off_topic)]
    relevant = [said for said in usable if said.note.label]
    complaints = list(_first_in(WORDING_MEMORY, "wording", (s for s in relevant if s.note.label == "negative")))
    others = _first_in(WORDING_MEMORY, "wording", (s for s in relevant if s.note.label != "negative"))
    everything = Tally(Counter(said.at for said in dated).items())
    stamps = Counter(said.at for said in _first_in(AUTHOR_MEMORY, "author", complaints))
    spans = _joined((start.timestamp(), end.timestamp()) for start, end in coverage)
    return Traffic(
        beats=[Beat(_earliest(at, everything) if count > 1 else at, at, count) for at, count in stamps.items()],
        covered=_without(spans, _gaps(everything)),
        complaints=complaints,
        others=Tally((said.at, 1) for said in _first_in(AUTHOR_MEMORY, "author", others)),
        harms=list(_first_in(WORDING_MEMORY, "wording", (said for said in usable if said.note.hazards))),
        texts=Tally((said.at, in_comments(said.note)) for said in dated),
    )


def from_counts(counts: Counts) -> Traffic:
    """A missing row is a gap, unless the table never writes a zero: then it was a zero."""
    length = counts.interval.total_seconds()
    rows = [(at.timestamp(), count) for at, count in counts.rows]
    beats = [Beat(start, start + length, count) for start, count in rows if count]
    if len(beats) < len(rows):
        spans = _joined((start, start + length) for start, _ in rows)
    else:
        spans = [(beats[0].start, beats[-1].end)]
    silences = _gaps(Tally((beat.end, beat.notes) for beat in beats), length)
    return Traffic(beats, _without(spans, silences))


def _first_in(memory: float, field: str, notes: Iterable[Said]) -> Iterator[Said]:
    """Leaves out a note whose author or wording was last seen less than `memory` ago."""
    seen: dict[str, float] = {}
    for said in notes:
        key = getattr(said.note, field)
        if not key or said.at - seen.get(key, -math.inf) >= memory:
            yield said
        seen[key] = said.at


def _earliest(at: float, everything: Tally) -> float:
    """Many notes stamped with one whole hour were rounded to the hour or the day, not written at once."""
    if at % HOUR:
        return at
    index = bisect_left(everything.times, at)
    return max(at - DAY, everything.times[index - 1] + 1) if index else at - DAY


def _joined(spans: Iterable[Stretch]) -> list[Stretch]:
    joined: list[Stretch] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] <= BRIDGED_HOLE:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def _gaps(everything: Tally, interval: float = 0) -> Iterator[Stretch]:
    """Silences too long for a product this busy: the collector stopped, though the file runs on."""
    for last, following in pairwise(everything.times):
        resumed = following - interval
        if resumed - last < SHORTEST_GAP or (resumed - last == DAY and not last % HOUR):
            continue
        # Only days with a note are measured, so the first note of a day proves nothing.
        if (_notes_a_day(everything, last) - 1) * (resumed - last) / DAY >= NOTES_MISSED_IN_A_GAP:
            yield last, resumed


def _notes_a_day(everything: Tally, until: float) -> float:
    """The middle one of the last three days that had any note, so that one burst does not set the pace."""
    days: list[float] = []
    index = bisect_right(everything.times, until)
    while index and len(days) < 3:
        end = everything.times[index - 1]
        days.append(everything.between(end - DAY, end))
        index = bisect_right(everything.times, end - DAY)
    return median_low(days)


def _without(spans: Sequence[Stretch], gaps: Iterable[Stretch]) -> list[Stretch]:
    holes = list(gaps)
    kept: list[Stretch] = []
    for start, end in spans:
        first = bisect_right(holes, start, key=lambda hole: hole[1])
        last = bisect_left(holes, end, key=lambda hole: hole[0])
        edges = [start, *(edge for hole in holes[first:last] for edge in hole), end]
        kept += [(since, until) for since, until in zip(edges[::2], edges[1::2], strict=True) if since <= until]
    return kept
