"""What a crisis's events and notes come to, once some notes are struck.

It follows from the events that stand and the notes stored now, in whatever order they came.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import get_args

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import CrisisEvent, CrisisPolicy, RatioBasis, gravest_first
from xuanpin_contracts.handoff import Case
from xuanpin_contracts.sentiment import HazardKind, LabelledNote
from xuanpin_risk.assessment.audit import author_of
from xuanpin_risk.assessment.findings import Strike, Weighing
from xuanpin_risk.assessment.grading import grade, gravest
from xuanpin_risk.assessment.totals import in_time, with_totals


def weigh(case: Case, strikes: Sequence[Strike], policy: CrisisPolicy) -> Weighing:
    """A model's strikes lower the count and the share, but never the grade or the hazards."""
    by_rule = [strike for strike in strikes if not strike.by_model]
    claims, seen = _claims(case, by_rule), _stored_events(case, by_rule, policy)
    hazards = {kind for event in claims for kind in event.hazards} | _hazards_met(case, by_rule, policy)
    influencers = _largest(event.influencers for event in (*claims, *seen))
    events = [event.but(influencers=influencers, hazards=tuple(hazards)) for event in (*claims, *seen)]
    ratio, basis = _negative_ratio(case, strikes, policy)
    if len(by_rule) < len(strikes) and ratio is not None:
        # No model may leave the product better off than it would be without the crisis.
        ratio = max(ratio, min(_negative_ratio(case, by_rule, policy)[0] or 0, case.usual_ratio or 0))
    rates = [(event.orders, (event.returns or 0) / event.orders) for event in claims if event.orders]
    return Weighing(
        severity=gravest(*(grade(event, policy) for event in events)),
        kinds=gravest_first({kind for event in events for kind in event.kinds}),
        negative_notes=_largest(event.negative_notes for event in (*claims, *_stored_events(case, strikes, policy))),
        influencers=influencers,
        hazards=tuple(kind for kind in get_args(HazardKind) if kind in hazards),
        negative_ratio=ratio,
        ratio_basis=basis,
        return_rate=min(1, max(rates)[1]) if rates else None,
    )


def _hazards_met(case: Case, strikes: Sequence[Strike], policy: CrisisPolicy) -> set[HazardKind]:
    """Those that the detector found, if enough of their authors pass the audit."""
    found = {kind for event in _detected(case) for kind in event.hazards}
    return {kind for kind in found if len(_named(case, strikes)[kind]) >= policy.stop_sale_authors}


def _detected(case: Case) -> list[CrisisEvent]:
    return [event for event in case.crisis.events if event.source == "detected"]


def describe_hazards(case: Case, strikes: Sequence[Strike], policy: CrisisPolicy) -> Iterator[Remark]:
    """Each hazard in the notes, with one author's own words."""
    by_rule = [strike for strike in strikes if not strike.by_model]
    met = _hazards_met(case, by_rule, policy)
    for kind, notes in _named(case, by_rule).items():
        code = "crisis.hazard_named" if kind in met else "crisis.hazard_warning"
        first = next(iter(notes.values()))
        quote = first.quotes.get(kind) or first.text[:60]
        yield remark(code, hazard=kind, authors=len(notes), quote=quote)


def _largest(figures: Iterable[int | None]) -> int | None:
    return max((figure for figure in figures if figure is not None), default=None)


def _claims(case: Case, strikes: Sequence[Strike]) -> list[CrisisEvent]:
    """The events taken on trust. The detector's are not, since the notes behind them are counted again."""
    reported = [event for event in case.crisis.standing if event.source == "reported"]
    return with_totals(reported, _times(case, _complaints(case, strikes)))


def _complaints(case: Case, strikes: Sequence[Strike]) -> list[LabelledNote]:
    """Only the detector can tell a burst from a popular product's usual complaints, so without it there are none."""
    return [note for note in standing(case, strikes) if note.label == "negative"] if _detected(case) else []


def _times(case: Case, notes: Iterable[LabelledNote]) -> list[datetime]:
    return sorted(note.published_at or case.crisis.started_at for note in notes)


def standing(case: Case, strikes: Iterable[Strike]) -> list[LabelledNote]:
    struck = {strike.note_id for strike in strikes}
    return [note for note in case.notes if note.id not in struck]


def _stored_events(case: Case, strikes: Sequence[Strike], policy: CrisisPolicy) -> list[CrisisEvent]:
    """The stored notes as events: their busiest hour, their busiest day, and all of them."""
    if not _detected(case):
        return []
    notes = _complaints(case, strikes)
    followers = {author_of(note): note.followers for note in notes if note.followers is not None}
    influencers = sum(count >= policy.influencer_followers for count in followers.values()) if followers else None
    times = _times(case, notes)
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


def _negative_ratio(case: Case, strikes: Sequence[Strike], policy: CrisisPolicy) -> tuple[float | None, RatioBasis]:
    """The seller's latest figure stands, unless the detector has since found the notes to be worse."""
    stored, pooled = _shares(case, strikes)
    detected_since = False
    for event in reversed(in_time(case.crisis.standing)):
        detected_since |= event.source == "detected"
        if (given := event.negative_ratio) is not None:
            return (stored, "notes") if detected_since and stored and stored > given else (given, "seller")
    if stored is None or pooled is None:
        return None, "unknown"
    bounded = min(pooled, stored + policy.max_assumed_rise)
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
    claimed = _largest(event.negative_notes for event in _claims(case, strikes))
    unseen = max(0, (claimed or 0) - len(complaints))
    return negative / counted, (negative + unseen) / (counted + unseen)
