"""What a product's notes show now. It is worked out anew each time, so a note that is taken away leaves no trace."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from xuanpin_contracts.crisis import Crisis, CrisisEvent, CrisisPolicy
from xuanpin_contracts.sentiment import HazardKind, LabelledNote
from xuanpin_risk.assessment.audit import author_of
from xuanpin_risk.assessment.harm import authors_needed
from xuanpin_risk.assessment.totals import is_worse, settled_by
from xuanpin_risk.detector.bursts import CALM_HOURS, Detector, Episode
from xuanpin_risk.detector.episodes import Figures, moment, turning_points
from xuanpin_risk.detector.traffic import DAY, HOUR, Said, Traffic, hour_of

HISTORY = timedelta(days=60)
RECENT = timedelta(days=7)
FEWEST_RECENT_NOTES = 12
"""Fewer negative notes than this within `RECENT` cannot open an episode."""


def recent_since(now: datetime, policy: CrisisPolicy) -> datetime:
    """Only notes from then on can open a crisis."""
    return now - max(RECENT, timedelta(days=policy.crisis_note_days))


def worth_watching(notes: Sequence[LabelledNote], now: datetime, policy: CrisisPolicy) -> bool:
    """False where `Watch` would find nothing new, which is far quicker to tell. It spares notes in hand a query."""
    since = recent_since(now, policy)
    recent = [note for note in notes if note.published_at and note.published_at >= since]
    harms = Counter(kind for note in recent for kind in note.sure_hazards)
    negative = sum(note.label == "negative" for note in recent)
    return negative >= FEWEST_RECENT_NOTES or max(harms.values(), default=0) >= policy.stop_sale_authors


class Watch:
    """One product's notes, against its closed crises. `since` is when its open crisis opened, or else now."""

    def __init__(self, traffic: Traffic, closed: Sequence[Crisis], since: datetime, policy: CrisisPolicy) -> None:
        self._traffic, self._policy = traffic, policy
        self._settled = [event for crisis in closed for event in settled_by(crisis)]
        self._fresh = since.timestamp() - CALM_HOURS * HOUR
        self._episodes = [
            episode
            for episode in Detector(traffic).episodes
            if episode.end >= self._fresh and (episode.calmed_at is None or episode.calmed_at > since.timestamp())
        ]
        bursts = [event for episode in self._episodes for event in self._burst(episode)]
        named = {kind for event in bursts for kind in event.hazards}
        self.found = [*bursts, *(event for event in self._hazards() if event.hazards[0] not in named)]

    def is_calm(self, now: datetime) -> bool:
        """Whether enough covered hours have been normal since all that was found."""
        if not self.found or any(episode.calmed_at is None for episode in self._episodes):
            return False
        hours = range(hour_of(max(map(_end_of, self.found))) + 1, hour_of(now.timestamp()) + 1)
        return sum(map(self._traffic.covers, hours)) >= CALM_HOURS

    def _burst(self, episode: Episode) -> Iterator[CrisisEvent]:
        """One that a closed crisis dealt with counts again only if it has relapsed, or is worse than was known."""
        event = Figures(self._traffic, episode, self._policy).until(turning_points(self._traffic, episode)[-1])
        known = [earlier for earlier in self._settled if _end_of(earlier) >= episode.start]
        known_until = max(map(_end_of, known), default=0) + 1
        if any(surge and at > known_until for at, surge in episode.moments) or is_worse(event, known, self._policy):
            yield event

    def _hazards(self) -> Iterator[CrisisEvent]:
        naming: dict[HazardKind, list[Said]] = defaultdict(list)
        for said in self._traffic.harms:
            for kind in said.note.sure_hazards:
                naming[kind].append(said)
        for kind, notes in sorted(naming.items()):
            if lately := self._first_cluster(kind, notes):
                yield CrisisEvent(
                    source="detected",
                    at=moment(lately[-1].at),
                    started_at=moment(lately[0].at),
                    negative_notes=_authors(lately),
                    window_hours=max(lately[-1].at - lately[0].at, 60) / HOUR,
                    hazards=(kind,),
                )

    def _first_cluster(self, kind: HazardKind, notes: list[Said]) -> list[Said]:
        """Enough authors within a few days, burst or no burst. One named more often before is the product's normal."""
        settled = max((_end_of(event) + 1 for event in self._settled if kind in event.hazards), default=0)
        notes = [said for said in notes if said.at >= settled]
        for last, said in enumerate(notes):
            if said.at < self._fresh:
                continue
            start = said.at - self._policy.crisis_note_days * DAY
            first = bisect_left(notes, start, key=lambda each: each.at)
            needed = authors_needed(kind, self._traffic.texts_in(start, said.at), self._policy)
            if _authors(notes[first : last + 1]) >= max(needed, _authors(notes[:first])):
                return notes[first:]
        return []


def _authors(notes: Sequence[Said]) -> int:
    return len({author_of(said.note) for said in notes})


def _end_of(event: CrisisEvent) -> float:
    return event.at.timestamp() if event.at else 0
