"""One note from every sighting of it. A label is the seller's, then a file's, a model's, the classifier's."""

from typing import Any

from xuanpin_contracts.evidence import Note
from xuanpin_contracts.sentiment import LabelledNote

_AUTHORITY = {"classifier": 0, "model": 1, "file": 2, "seller": 3}
_COUNTS = ("likes", "followers")


def merge_notes(stored: LabelledNote, again: LabelledNote) -> LabelledNote:
    """One note from two sightings, such as a search card and its full page, in either order."""
    fuller, other = (again, stored) if len(again.text) > len(stored.text) else (stored, again)
    gaps = {
        name: getattr(other, name) for name in Note.model_fields if name != "label" and getattr(fuller, name) is None
    }
    counts = {
        name: max((n for n in (getattr(stored, name), getattr(again, name)) if n is not None), default=None)
        for name in _COUNTS
    }
    judge = max(again, stored, key=lambda note: _AUTHORITY.get(note.labelled_by, _AUTHORITY["file"]))
    # A model that read only the start of a note has not judged the whole.
    outgrown = judge.labelled_by == "model" and fuller.text != judge.text
    ruling = {} if judge.labelled_by == "classifier" or outgrown else ruling_of(judge)
    whose = {"own": stored.own and again.own, "rival": stored.rival or again.rival}
    read_by = stored.classifier if stored.classifier == again.classifier else ""  # So that both are read again.
    return fuller.model_copy(update=gaps | counts | ruling | whose | {"origin": stored.origin, "classifier": read_by})


def ruling_of(note: LabelledNote) -> dict[str, Any]:
    return {name: getattr(note, name) for name in ("label", "labelled_by", "confidence")}
