"""What the detector's episodes mean: their figures and their alerts."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Literal

from xuanpin_contracts.crisis import CrisisEvent, CrisisPolicy, Severity
from xuanpin_contracts.detection import Alert, Hour
from xuanpin_contracts.sentiment import HazardKind, LabelledNote
from xuanpin_risk.assessment.audit import author_of
from xuanpin_risk.assessment.grading import grade, gravest
from xuanpin_risk.assessment.harm import authors_needed
from xuanpin_risk.detector.bursts import CALM_HOURS, TUNED, WINDOW_HOURS, Detector, Episode, Tuning
from xuanpin_risk.detector.traffic import HOUR, Traffic, hour_of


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
        self._hazards: set[HazardKind] = set()

    def until(self, at: float) -> CrisisEvent:
        """The episode up to a time, which must not go back from one call to the next."""
        beats, complaints = self._traffic.beats, self._traffic.complaints
        while self._next_beat < len(beats) and beats[self._next_beat].end <= at:
            self._notes += beats[self._next_beat].notes
            self._next_beat += 1
        while self._next_note < len(complaints) and complaints[self._next_note].at <= at:
            self._add(*complaints[self._next_note])
            self._next_note += 1
        return CrisisEvent(
            source="detected",
            at=moment(at),
            started_at=moment(self._start),
            negative_notes=len(self._authors) if complaints else round(self._notes),
            window_hours=max(at - self._start, 60) / HOUR,
            influencers=None if self._influencers is None else len(self._influencers),
            hazards=tuple(sorted(self._hazards)),
        )

    def _add(self, at: float, note: LabelledNote) -> None:
        author = author_of(note)
        self._authors.add(author)
        for kind in note.sure_hazards:
            self._naming[kind].add(author)
            if len(self._naming[kind]) >= authors_needed(kind, self._traffic.texts_in(self._start, at), self._policy):
                self._hazards.add(kind)
        if note.followers is not None:
            self._influencers = self._influencers or set()
            if note.followers >= self._policy.influencer_followers:
                self._influencers.add(author)


def moment(at: float) -> datetime:
    return datetime.fromtimestamp(at, UTC)


def turning_points(traffic: Traffic, episode: Episode) -> list[float]:
    """When its figures may change: while the notes are far above normal, and whenever one names a hazard."""
    first, last = (
        bisect_right(traffic.complaints, at, key=lambda said: said.at)
        for at in (episode.moments[0].at, episode.end + CALM_HOURS * HOUR)
    )
    hazards = {said.at for said in traffic.complaints[first:last] if said.note.hazards}
    return sorted(hazards.union(at for at, _ in episode.moments))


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


def alerts(traffic: Traffic, policy: CrisisPolicy, tuning: Tuning = TUNED) -> list[Alert]:
    """Every alert that the detector would have raised, had it been listening all along."""
    raised: list[Alert] = []
    for episode in Detector(traffic, tuning).episodes:
        still_open = bool(raised) and raised[-1].change != "calmed"
        raised += _episode_alerts(traffic, episode, policy, still_open)
    return raised


def _episode_alerts(traffic: Traffic, episode: Episode, policy: CrisisPolicy, still_open: bool) -> Iterator[Alert]:
    figures = Figures(traffic, episode, policy)
    severity: Severity = "minor"
    surges = {at for at, surge in episode.moments if surge}
    hazards: tuple[HazardKind, ...] = ()
    told_at = -math.inf
    for at in turning_points(traffic, episode):
        event = figures.until(at)
        graded = gravest(severity, grade(event, policy))
        if (at in surges and at - told_at >= WINDOW_HOURS * HOUR) or graded != severity or event.hazards != hazards:
            told_at = at
            yield _alert(at, "escalated" if still_open else "opened", graded, event)
        severity, hazards, still_open = graded, event.hazards, True
    if episode.calmed_at is not None:
        yield _alert(episode.calmed_at, "calmed", severity, event)


def _alert(
    at: float, change: Literal["opened", "escalated", "calmed"], severity: Severity, event: CrisisEvent
) -> Alert:
    figures = event.model_dump(include={"started_at", "negative_notes", "influencers", "hazards"})
    return Alert(at=moment(at), change=change, severity=severity, **figures)
