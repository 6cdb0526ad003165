"""Runs a file of past notes, or of counts, through the crisis detector. Stores nothing."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from xuanpin.infra.settings import Settings
from xuanpin_contracts.base import remark
from xuanpin_contracts.detection import Replay
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Note, Problem
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers.counts import read_counts
from xuanpin_risk.detector.episodes import alerts, moment
from xuanpin_risk.detector.traffic import Traffic, from_counts, from_notes

_WANTED = remark("replay.wanted")


def replay_file(name: str, data: bytes, options: ReadOptions, settings: Settings) -> Replay:
    """All the notes of a file are taken as one product's own. Times come back in the seller's zone."""
    counts = read_counts(data, options)
    traffic, problems = (from_counts(counts), counts.problems) if counts else _read_notes(name, data, options, settings)
    zone = ZoneInfo(options.timezone)

    def local(at: float) -> datetime:
        return moment(at).astimezone(zone)

    return Replay(
        alerts=tuple(
            alert.model_copy(update={"at": alert.at.astimezone(zone), "started_at": alert.started_at.astimezone(zone)})
            for alert in alerts(traffic, settings)
        ),
        first_at=local(traffic.covered[0][0]),
        last_at=local(traffic.covered[-1][1]),
        negative_notes=round(sum(beat.notes for beat in traffic.beats)),
        gaps=tuple((local(start), local(end)) for start, end in traffic.gaps),
        problems=problems,
    )


def _read_notes(
    name: str, data: bytes, options: ReadOptions, settings: Settings
) -> tuple[Traffic, tuple[Problem, ...]]:
    # A table of counts needs neither the other readers nor the classifier, which are slow to load.
    from xuanpin_pipelines.files.read import Unrecognised, read_file
    from xuanpin_pipelines.sentiment.labelling import label_notes

    try:
        reading = read_file(name, data, options)
    except Unrecognised:
        raise BadInput(_WANTED) from None
    except BadInput as error:
        raise BadInput("replay.unreadable", cause=error.remark, wanted=_WANTED) from error
    if reading.kind != "notes":
        raise BadInput(_WANTED)
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    dated = [r for r in reading.records if isinstance(r, Note) and r.published_at and r.published_at <= tomorrow]
    times = [note.published_at for note in dated if note.published_at]
    if not times:
        raise BadInput("replay.no_times")
    labelled = label_notes(dated, settings)
    problems = list(reading.problems)
    if undated := len(reading.records) - len(dated):
        problems.append(Problem(message=remark("replay.undated", count=undated)))
    if unread := sum(note.label is None for note in labelled):
        problems.append(Problem(message=remark("replay.unread", count=unread)))
    return from_notes(labelled, [(min(times), max(times))]), tuple(problems)
