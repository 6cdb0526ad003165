"""What the detector's episodes mean: their figures, their alerts, and when one is news."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Literal

from xuanpin_contracts.crisis import CrisisEvent, CrisisPolicy, Severity
from xuanpin_contracts.detection import Alert, Hour
from xuanpin_contracts.sentiment import HazardKind, LabelledNote
from xuanpin_risk.assessment.audit import author_of
from xuanpin_risk.assessment.grading import GRADES, grade, gravest
from xuanpin_risk.detector.bursts import CALM_HOURS, Detector, Episode
from xuanpin_risk.detector.traffic import DAY, HOUR, Said, Traffic, hour_of

HISTORY = timedelta(days=60)
RECENT = timedelta(days=7)
FEWEST_RECENT_NOTES = 11
"""Fewer negative notes than this within `RECENT` cannot take the detector's score to its threshold."""

MARKED_NOTES = 10
MARKED_GROWTH = 1.5
REOPENING_GROWTH = 2


class Figures:
    """An episode's running totals. Each author counts once in it."""

    def __init__(self, traffic: Traffic, episode: Episode, policy: CrisisPolicy) -> None:
        self._traffic, self._policy = traffic, policy
        self._next_beat = bisect_right(traffic.beats, episode.start, key=lambda beat: beat.end)
        self._next_note = bisect_left(traffic.complaints, episode.start, key=lambda said: said.at)
        if traffic.complaints:
            self._start = traffic.complaints[self._next_note].at
        else:
            self._start = traffic.beats[self._next_beat].start
        self._notes = 0.0
        self._authors: set[str] = set()
        self._influencers: set[str] | None = None
        self._naming: dict[HazardKind, set[str]] = defaultdict(set)

    def until(self, at: float) -> CrisisEvent:
        """The episode up to a time, which must not go back from one call to the next."""
        beats, complaints = self._traffic.beats, self._traffic.complaints
        while self._next_beat < len(beats) and beats[self._next_beat].end <= at:
            self._notes += beats[self._next_beat].notes
            self._next_beat += 1
        while self._next_note < len(complaints) and complaints[self._next_note].at <= at:
            self._add(complaints[self._next_note].note)
            self._next_note += 1
        return CrisisEvent(
            source="detected",
            started_at=moment(self._start),
            negative_notes=len(self._authors) if complaints else round(self._notes),
            window_hours=max(at - self._start, 60) / HOUR,
            influencers=None if self._influencers is None else len(self._influencers),
            hazards=tuple(sorted(k for k, who in self._naming.items() if len(who) >= self._policy.stop_sale_authors)),
        )

    def _add(self, note: LabelledNote) -> None:
        author = author_of(note)
        self._authors.add(author)
        for kind in note.hazards:
            self._naming[kind].add(author)
        if note.followers is not None:
            self._influencers = self._influencers or set()
            if note.followers >= self._policy.influencer_followers:
                self._influencers.add(author)


def moment(at: float) -> datetime:
    return datetime.fromtimestamp(at, UTC)


class LiveDetector:
    """One product's notes at one time, against the events that its crises, open or closed, have already heard."""

    def __init__(self, traffic: Traffic, heard: Sequence[CrisisEvent], now: datetime, policy: CrisisPolicy) -> None:
        self._traffic, self._now, self._policy = traffic, now.timestamp(), policy
        self._heard = [event for event in heard if event.source == "detected"]
        self._episode = next((e for e in Detector(traffic).episodes[-1:] if e.calmed_at is None), None)

    def news(self, *, in_crisis: bool) -> CrisisEvent | None:
        """The episode that is going on now, if it is worth a reassessment."""
        episode = self._episode
        if episode is None or self._now - episode.end > CALM_HOURS * HOUR:
            return None
        event = Figures(self._traffic, episode, self._policy).until(_turning_points(self._traffic, episode)[-1])
        known = [earlier for earlier in self._heard if _end_of(earlier) >= episode.start]
        if not known:
            return event
        # Some growth was already stored, unheard, when the seller closed the crisis. It must not reopen it.
        growth = MARKED_GROWTH if in_crisis else REOPENING_GROWTH
        notes, notes_known = event.negative_notes or 0, max(earlier.negative_notes or 0 for earlier in known)
        known_until = max(map(_end_of, known)) + 1  # An event's hours are rounded.
        worse = (
            notes >= max(growth * notes_known, notes_known + MARKED_NOTES)
            or any(surge and at > known_until for at, surge in episode.moments)
            or any(all(kind not in earlier.hazards for earlier in known) for kind in event.hazards)
            or self._rank(event) > max(map(self._rank, known))
        )
        return event if worse else None

    def new_hazard(self, *, since: datetime | None, in_hand: Iterable[HazardKind] | None) -> CrisisEvent | None:
        """A hazard that enough authors have named in the last few days, burst or no burst.

        Notes before `since` were dealt with by an earlier crisis. `in_hand` are the hazards of the open crisis, or None
        without one: then a hazard that was named more often in the weeks before is the product's normal, and no news.
        """
        start = max(self._now - self._policy.crisis_note_days * DAY, since.timestamp() if since else 0)
        naming: dict[HazardKind, list[Said]] = defaultdict(list)
        for said in self._traffic.complaints:
            for kind in said.note.hazards:
                naming[kind].append(said)
        for kind in sorted(naming.keys() - set(in_hand or ())):
            lately = [said for said in naming[kind] if start <= said.at <= self._now]
            authors = len({author_of(said.note) for said in lately})
            usual = 0 if in_hand is not None else len({author_of(s.note) for s in naming[kind] if s.at < start})
            if authors >= max(self._policy.stop_sale_authors, usual) and self._now - lately[-1].at <= CALM_HOURS * HOUR:
                return CrisisEvent(
                    source="detected",
                    started_at=moment(lately[0].at),
                    negative_notes=authors,
                    window_hours=max(lately[-1].at - lately[0].at, 60) / HOUR,
                    hazards=(kind,),
                )
        return None

    def is_calm(self) -> bool:
        """Whether enough covered hours have been normal since the last detected event."""
        if self._episode or not self._heard:
            return False
        hours = range(hour_of(max(map(_end_of, self._heard))) + 1, hour_of(self._now) + 1)
        return sum(map(self._traffic.covers, hours)) >= CALM_HOURS

    def _rank(self, event: CrisisEvent) -> int:
        return GRADES.index(grade(event, self._policy))


def _turning_points(traffic: Traffic, episode: Episode) -> list[float]:
    """When its figures may change: while the notes are far above normal, and whenever one names a hazard."""
    first, last = (
        bisect_right(traffic.complaints, at, key=lambda said: said.at)
        for at in (episode.moments[0].at, episode.end + CALM_HOURS * HOUR)
    )
    hazards = {said.at for said in traffic.complaints[first:last] if said.note.hazards}
    return sorted(hazards.union(at for at, _ in episode.moments))


def _end_of(event: CrisisEvent) -> float:
    if event.started_at is None:
        return 0
    return (event.started_at + timedelta(hours=event.window_hours or 0)).timestamp()


def by_hour(traffic: Traffic, since: datetime, until: datetime) -> list[Hour]:
    """The notes counted in each hour, beside the baseline that the detector held at the time."""
    detector = Detector(traffic)
    return [
        Hour(
            at=moment((hour - 1) * HOUR),
            negative_notes=round(detector.negatives.between((hour - 1) * HOUR, hour * HOUR)),
            usual=detector.usual.get(hour),
            covered=traffic.covers(hour),
        )
        for hour in range(hour_of(since.timestamp()), hour_of(until.timestamp()) + 1)
    ]


def alerts(traffic: Traffic, policy: CrisisPolicy) -> list[Alert]:
    """Every alert that the detector would have raised, had it been listening all along."""
    raised: list[Alert] = []
    for episode in Detector(traffic).episodes:
        still_open = bool(raised) and raised[-1].change != "calmed"
        raised += _episode_alerts(traffic, episode, policy, still_open)
    return raised


def _episode_alerts(traffic: Traffic, episode: Episode, policy: CrisisPolicy, still_open: bool) -> Iterator[Alert]:
    figures = Figures(traffic, episode, policy)
    severity: Severity = "minor"
    surges = {at for at, surge in episode.moments if surge}
    hazards: tuple[HazardKind, ...] = ()
    for at in _turning_points(traffic, episode):
        event = figures.until(at)
        graded = gravest(severity, grade(event, policy))
        if at in surges or graded != severity or event.hazards != hazards:
            yield _alert(at, "escalated" if still_open else "opened", graded, event)
        severity, hazards, still_open = graded, event.hazards, True
    if episode.calmed_at is not None:
        yield _alert(episode.calmed_at, "calmed", severity, event)


def _alert(
    at: float, change: Literal["opened", "escalated", "calmed"], severity: Severity, event: CrisisEvent
) -> Alert:
    figures = event.model_dump(include={"started_at", "negative_notes", "influencers", "hazards"})
    return Alert(at=moment(at), change=change, severity=severity, **figures)
