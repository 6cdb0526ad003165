"""What a crisis's events and notes come to, once some notes are struck.

Events often tell of the same notes, so the largest count stands unless one says that its notes are further ones. What
an earlier negotiation found is a floor: nothing later lowers the grade or the count, or drops a hazard.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import CrisisEvent, CrisisPolicy, RatioBasis, Severity
from xuanpin_contracts.handoff import Case
from xuanpin_contracts.sentiment import HazardKind, LabelledNote
from xuanpin_risk.assessment.audit import author_of
from xuanpin_risk.assessment.findings import Strike, Weighing
from xuanpin_risk.assessment.grading import grade, gravest


def weigh(case: Case, strikes: Sequence[Strike], policy: CrisisPolicy, max_rise: float = 1) -> Weighing:
    """`max_rise` bounds what notes that were reported, but are not stored, may add to the negative share.

    A model's strikes lower the count and the share, but never the grade or the hazards.
    """
    by_rule = [strike for strike in strikes if not strike.by_model]
    claims, earlier = _claims(case), case.crisis.adjustment
    seen = _stored_events(case, by_rule, policy)
    hazards = [kind for event in claims for kind in event.hazards]
    hazards += [kind for kind, authors in _named(case, by_rule).items() if len(authors) >= policy.stop_sale_authors]
    hazards += earlier.hazards if earlier else ()
    influencers = _largest(event.influencers for event in (*claims, *seen))
    together = {"influencers": influencers, "hazards": tuple(hazards)}
    grades: list[Severity] = [grade(event.model_copy(update=together), policy) for event in (*claims, *seen)]
    counted = (*claims, *_stored_events(case, strikes, policy))
    ratio, basis = _negative_ratio(case, strikes, max_rise)
    return Weighing(
        severity=gravest(*grades, earlier.severity if earlier else "minor"),
        negative_notes=_largest(
            (*(event.negative_notes for event in counted), earlier.negative_notes if earlier else None)
        ),
        influencers=influencers,
        hazards=tuple(dict.fromkeys(hazards)),
        negative_ratio=ratio,
        ratio_basis=basis,
    )


def describe_hazards(case: Case, strikes: Sequence[Strike], policy: CrisisPolicy) -> Iterator[Remark]:
    """Each hazard in the notes, with one author's own words."""
    for kind, notes in _named(case, [strike for strike in strikes if not strike.by_model]).items():
        code = "crisis.hazard_named" if len(notes) >= policy.stop_sale_authors else "crisis.hazard_warning"
        first = next(iter(notes.values()))
        quote = first.quotes.get(kind) or first.text[:60]
        yield remark(code, hazard=kind, authors=len(notes), needed=policy.stop_sale_authors, quote=quote)


def _largest(figures: Iterable[int | None]) -> int | None:
    return max((figure for figure in figures if figure is not None), default=None)


def _claims(case: Case) -> list[CrisisEvent]:
    """The events taken on trust. The detector's are not, while the notes behind them can be counted again."""
    claims: list[CrisisEvent] = []
    so_far = 0

    def hours_since(start: datetime | None) -> int | None:
        return max(1, round((case.now - start) / timedelta(hours=1))) if start else None

    for event in case.crisis.events:
        if event.source == "reported" or not case.notes:
            hours = event.window_hours or hours_since(event.started_at)
            claims.append(event.model_copy(update={"window_hours": hours}))
        if event.further and so_far:
            so_far += event.negative_notes or 0
            claims.append(CrisisEvent(negative_notes=so_far, window_hours=hours_since(case.crisis.started_at)))
        so_far = max(so_far, event.negative_notes or 0)
    return claims


def standing(case: Case, strikes: Iterable[Strike]) -> list[LabelledNote]:
    struck = {strike.note_id for strike in strikes}
    return [note for note in case.notes if note.id not in struck]


def _stored_events(case: Case, strikes: Sequence[Strike], policy: CrisisPolicy) -> list[CrisisEvent]:
    """The stored notes as events: their busiest hour, their busiest day, and all of them.

    Only the detector can tell a burst from a popular product's usual complaints, so without it there are none.
    """
    if not case.notes or all(event.source != "detected" for event in case.crisis.events):
        return []
    notes = [note for note in standing(case, strikes) if note.label == "negative"]
    followers = {author_of(note): note.followers for note in notes if note.followers is not None}
    influencers = sum(count >= policy.influencer_followers for count in followers.values()) if followers else None
    times = sorted(note.published_at or case.crisis.started_at for note in notes)
    whole = max(24, (times[-1] - times[0]) / timedelta(hours=1)) if times else 24
    counts = ((_busiest(times, hours=1), 1), (_busiest(times, hours=24), 24), (len(notes), whole))
    return [CrisisEvent(negative_notes=count, window_hours=hours, influencers=influencers) for count, hours in counts]


def _busiest(times: Sequence[datetime], hours: int) -> int:
    return max((bisect_right(times, at + timedelta(hours=hours)) - i for i, at in enumerate(times)), default=0)


def _named(case: Case, strikes: Sequence[Strike]) -> dict[HazardKind, dict[str, LabelledNote]]:
    """Who names each hazard. An author's second note adds nothing to the count, but may be the one that names it."""
    named: dict[HazardKind, dict[str, LabelledNote]] = defaultdict(dict)
    for note in standing(case, (strike for strike in strikes if strike.reason != "repeat")):
        for kind in note.hazards:
            named[kind].setdefault(author_of(note), note)
    return named


def _negative_ratio(case: Case, strikes: Sequence[Strike], max_rise: float) -> tuple[float | None, RatioBasis]:
    """The seller's latest figure stands, unless the detector has since found the notes to be worse."""
    events = case.crisis.events
    stored, pooled = _shares(case, strikes)
    for position in reversed(range(len(events))):
        if (given := events[position].negative_ratio) is not None and events[position].source == "reported":
            detected_since = any(event.source == "detected" for event in events[position:])
            return (stored, "notes") if detected_since and stored and stored > given else (given, "seller")
    if stored is None or pooled is None:
        return None, "unknown"
    bounded = min(pooled, stored + max_rise)
    return bounded, "assumed" if bounded > stored else "notes"


def _shares(case: Case, strikes: Sequence[Strike]) -> tuple[float | None, float | None]:
    """The negative share of the sample, alone and pooled with the reported notes that it does not hold."""
    complaints = [note for note in case.notes if note.label == "negative"]
    # The backbone has already left out repeats, copies and adverts, and an old note is still word of mouth.
    struck = {strike.note_id for strike in strikes if strike.by_model or strike.reason == "other_model"}
    originals = {note.wording or note.id: note for note in complaints if note.id in struck}.values()
    misplaced = min(len({author_of(note) for note in originals}), case.negative)
    negative, counted = case.negative - misplaced, case.counted - misplaced
    if counted <= 0:
        return None, None
    unseen = max(0, (_largest(event.negative_notes for event in _claims(case)) or 0) - len(complaints))
    return negative / counted, (negative + unseen) / (counted + unseen)
