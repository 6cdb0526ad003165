"""Finds episodes in a product's negative notes: a negative-binomial CUSUM against its own baseline.

The score is the log-likelihood ratio of "`rise` times the usual rate" to "the usual rate". It is linear in notes and in
time, so each note adds to it and the time between notes takes from it, with no step for an empty interval.
"""

import math
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from xuanpin_risk.detector.baseline import Baseline
from xuanpin_risk.detector.traffic import DAY, HOUR, Beat, Tally, Traffic, hour_of

SPIKE_MINUTES = 10
SPIKE_NOTES = 12

WINDOW_HOURS = 2
BACKSTOP_NOTES = 127
NO_HISTORY_NOTES = 40
BACKSTOP_RATIO = 5

FIRST_HOURS = 72  # A baseline of fewer hours may have been learned from a crisis that was already under way.
QUIET_NOTES_A_DAY = 2
LONGEST_RISE_HOURS = 96

PAST_DAYS = 30
THIN_PAST_NOTES = 30
STEADY_PAST_DAYS = 6

ORDINARY_SHARE = 1 / 6
SMALL_SHARE = 1 / 3
SAME_SHARE_RATIO = 1.5
STANDARD_ERRORS = 3

SURGE_RATIO = 3
SURGE_NOTES = 20
SURGE_HALF_LIFE_HOURS = 18

LULL_HOURS = 24
CALM_HOURS = 48
FROZEN_FOR = 14 * DAY  # A level that holds for longer is the new normal.
LAPSED_AFTER = 7 * DAY
FORGOTTEN_AFTER_HOURS = 60 * 24


class Tuning(NamedTuple):
    """The settings that `benchmarks/detector.py` chooses."""

    rise: float = 11
    threshold: float = 28
    shape_an_hour: float = 9
    """The negative binomial's shape: the lower, the burstier ordinary traffic is taken to be."""
    record_ratio: float = 1.3
    record_half_life_days: float = 28


TUNED = Tuning()


class Moment(NamedTuple):
    """A time at which the notes were far above normal. A `surge` is well past the episode's last alert."""

    at: float
    surge: bool


@dataclass
class Episode:
    start: float
    moments: list[Moment] = field(default_factory=list)
    calmed_at: float | None = None

    @property
    def end(self) -> float:
        return self.moments[-1].at


class Piece(NamedTuple):
    """The part of a beat that lies in one hour."""

    start: float
    end: float
    notes: float
    beat: Beat


class Detector:
    """Walks the traffic once, in order, using nothing that was not yet known.

    `episodes` is what it found, `negatives` the notes that it counted, and `usual` each hour's baseline.
    """

    def __init__(self, traffic: Traffic, tuning: Tuning = TUNED) -> None:
        self.episodes: list[Episode] = []
        self.usual: dict[int, float] = {}
        self._traffic, self._tuning = traffic, tuning
        self._pieces: dict[int, list[Piece]] = defaultdict(list)
        for beat in traffic.beats:
            for piece in _by_hour(beat):
                self._pieces[hour_of(piece.end)].append(piece)
        self.negatives = Tally((piece.end, piece.notes) for pieces in self._pieces.values() for piece in pieces)
        self._baseline = Baseline()
        self._unlearned: deque[tuple[int, float]] = deque()
        self._open: Episode | None = None
        self._score = self._rising_since = self._surged_at = self._peak = self._record = 0.0
        self._calm_hours = 0
        for hour in self._hours():
            self._listen(hour)
            self._close(hour)

    def _hours(self) -> Iterator[int]:
        """Every hour from the first to the last, but for silence so long that it has nothing left to teach."""
        marks = sorted({*self._pieces, *(hour_of(edge) for span in self._traffic.covered for edge in span)})
        for mark, following in pairwise(marks):
            yield from range(mark, min(following, mark + FORGOTTEN_AFTER_HOURS))
        yield from marks[-1:]

    def _listen(self, hour: int) -> None:
        usual = self._baseline.usual(hour)
        if self._baseline.warm:
            self.usual[hour] = usual
        shape, rise = self._tuning.shape_an_hour, self._tuning.rise
        spread = math.log((shape + rise * usual) / (shape + usual))
        gain_a_note, loss_a_second = math.log(rise) - spread, shape * spread / HOUR
        clock: float = (hour - 1) * HOUR
        for piece in self._pieces.get(hour, ()):
            self._score = max(0, self._score - loss_a_second * max(0, piece.start - clock))
            if not self._score:
                self._rising_since = piece.beat.start
            if self._baseline.warm or self._open:
                change = gain_a_note * piece.notes - loss_a_second * (piece.end - max(clock, piece.start))
                # The ceiling lets the score fall as soon as the notes do, however large the burst was.
                self._score = min(max(0, self._score + change), self._tuning.threshold)
            clock = piece.end
            self._judge(piece, usual)
        self._score = max(0, self._score - loss_a_second * (hour * HOUR - clock))

    def _judge(self, piece: Piece, usual: float) -> None:
        since = piece.end - WINDOW_HOURS * HOUR
        recent = self.negatives.between(since, piece.end)
        if self._breaks_its_record(piece, usual):
            start = self._rising_since if self._score else piece.end - SPIKE_MINUTES * 60
            self._note_moment(start, piece.beat.end, recent, record=True)
        elif self._score == self._tuning.threshold and not self._only_more_talk(piece.beat.end):
            self._note_moment(self._rising_since, piece.beat.end, recent)
        elif recent >= NO_HISTORY_NOTES and self._past_backstop(since, piece.end, recent, usual):
            self._score, self._rising_since = self._tuning.threshold, since
            self._note_moment(since, piece.beat.end, recent)
        elif self._already_under_way(piece.beat.end):
            self._baseline = Baseline(QUIET_NOTES_A_DAY)  # What it had learned was the crisis.
            self._score, self._rising_since = self._tuning.threshold, piece.beat.end - FIRST_HOURS * HOUR
            self._note_moment(self._rising_since, piece.beat.end, recent)

    def _breaks_its_record(self, piece: Piece, usual: float) -> bool:
        """A busy product's ordinary hours vary too much for the score to hear a spike of minutes."""
        spike = self.negatives.between(piece.end - SPIKE_MINUTES * 60, piece.end)
        needed = max(SPIKE_NOTES, self._tuning.record_ratio * self._record, SURGE_RATIO * usual * SPIKE_MINUTES / 60)
        self._record = max(self._record, spike)
        return spike >= needed and self._baseline.hours >= FIRST_HOURS and not self._only_more_talk(piece.beat.end)

    def _already_under_way(self, now: float) -> bool:
        """With no earlier level to compare them with, complaints are compared with the other notes."""
        others, since = self._traffic.others, now - FIRST_HOURS * HOUR
        if others is None or self.episodes or self._baseline.hours >= FIRST_HOURS:
            return False
        if not others.between(since, now):  # A collector that keeps only complaints gives no share.
            return self.negatives.between(now - DAY, now) >= BACKSTOP_NOTES
        negative = self.negatives.between(since, now)
        return negative >= NO_HISTORY_NOTES and _surely_a_large_share(negative, others.between(since, now))

    def _only_more_talk(self, now: float) -> bool:
        """A product that catches on draws more of everything. Its complaints stay a small share, or fall."""
        others = self._traffic.others
        # An episode that opened with no baseline has only its share to show that it is over.
        if others is None or (self._open and self._baseline.warm):
            return False

        def notes(start: float, end: float) -> tuple[float, float]:
            return self.negatives.between(start, end), others.between(start, end)

        start = self._rising_since - 1
        before, lately = notes(start - PAST_DAYS * DAY, start), notes(max(start, now - DAY), now)
        # A search finds few old notes and many new ones, so after a thin past any trickle looks like a rise.
        if not self._open and sum(before) < THIN_PAST_NOTES and lately[0] < NO_HISTORY_NOTES:
            return not _surely_a_large_share(*notes(max(start, now - FIRST_HOURS * HOUR), now))
        usual = _share(*before)
        return _share(*lately) < max(ORDINARY_SHARE, min(SMALL_SHARE, SAME_SHARE_RATIO * usual), min(1 / 2, usual))

    def _past_backstop(self, since: float, now: float, recent: float, usual: float) -> bool:
        others, unusual = self._traffic.others, recent >= BACKSTOP_RATIO * WINDOW_HOURS * usual
        if others is not None and not self._baseline.warm:
            return recent >= BACKSTOP_NOTES or (unusual and recent > others.between(since, now))
        # With neither history nor other notes, a count has nothing to be compared with.
        return recent >= BACKSTOP_NOTES and unusual and self._baseline.hours > 0

    def _note_moment(self, start: float, at: float, recent: float, record: bool = False) -> None:
        if self._open is None or at - self._open.end > LAPSED_AFTER:
            self._open = Episode(start)
            self.episodes.append(self._open)
        rested = at - self._surged_at >= WINDOW_HOURS * HOUR
        afresh = not self._open.moments or self._calm_hours >= LULL_HOURS
        surge = afresh or (rested and (record or recent >= max(SURGE_RATIO * self._peak, SURGE_NOTES)))
        if surge:
            self._surged_at, self._peak = at, recent
        elif not rested:  # Still the burst that was last announced.
            self._peak = max(self._peak, recent)
        self._open.moments.append(Moment(at, surge))
        self._calm_hours = -1  # The rest of this hour is not a whole one.

    def _close(self, hour: int) -> None:
        now = hour * HOUR
        covered = self._traffic.covers(hour)
        if covered:
            self._record *= 0.5 ** (1 / (24 * self._tuning.record_half_life_days))
            self._unlearned.append((hour, self.negatives.between(now - HOUR, now)))
        if self._open:
            self._follow(self._open, now, covered)
        if self._open and now - self._open.start < FROZEN_FOR:
            if self._calm_hours <= 0:
                self._unlearned.clear()
            return
        # The newest hours wait, and so do those of a rise, since they may turn out to be the start of an episode.
        rising = self._score > 0 and not self._open and self._has_a_steady_past()
        while len(self._unlearned) > (LONGEST_RISE_HOURS if rising else WINDOW_HOURS):
            self._baseline.learn(*self._unlearned.popleft())

    def _has_a_steady_past(self) -> bool:
        """A day or two of notes and then silence may be a gap in collection, and what follows it no rise."""
        tallies = [self.negatives, *filter(None, [self._traffic.others])]
        days = (self._rising_since - 1 - ago * DAY for ago in range(PAST_DAYS))
        return sum(any(tally.between(end - DAY, end) for tally in tallies) for end in days) >= STEADY_PAST_DAYS

    def _follow(self, episode: Episode, now: float, covered: bool) -> None:
        """Lowers the bar for a relapse as the notes die down, and ends the episode after enough calm."""
        if covered:
            faded = self._peak * 0.5 ** (1 / SURGE_HALF_LIFE_HOURS)
            recent = self.negatives.between(now - WINDOW_HOURS * HOUR, now)
            self._peak = min(self._peak, max(faded, recent))
        self._calm_hours = max(0, self._calm_hours + covered)
        if covered and self._calm_hours == LULL_HOURS:
            self._score = 0  # A relapse must prove itself from the start.
        if self._calm_hours >= CALM_HOURS:
            episode.calmed_at, self._open, self._score = now, None, 0


def _share(negative: float, others: float) -> float:
    """With few notes to go by, the share is taken to be ordinary."""
    return (negative + 1) / (negative + others + 1 / ORDINARY_SHARE)


def _surely_a_large_share(negative: float, others: float) -> bool:
    expected = SMALL_SHARE * (negative + others)
    return negative - expected >= STANDARD_ERRORS * math.sqrt(expected * (1 - SMALL_SHARE))


def _by_hour(beat: Beat) -> Iterator[Piece]:
    """A beat longer than an hour is spread evenly over its hours."""
    length = beat.end - beat.start
    if length <= HOUR:
        yield Piece(beat.start, beat.end, beat.notes, beat)
        return
    edges = [beat.start, *range((math.floor(beat.start / HOUR) + 1) * HOUR, math.ceil(beat.end), HOUR), beat.end]
    for start, end in pairwise(edges):
        yield Piece(start, end, beat.notes * (end - start) / length, beat)
