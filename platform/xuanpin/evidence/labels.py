"""Whose label a note keeps: the seller's, then the file's, then a model's, then the classifier's."""

from collections.abc import Sequence
from typing import Any

from xuanpin.evidence.store import notes, records, relevance
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.products import store as products
from xuanpin_contracts.errors import NotFound
from xuanpin_contracts.evidence import Label, Note, Scope
from xuanpin_contracts.sentiment import LabelledNote
from xuanpin_pipelines.llm.second_reading import Reading
from xuanpin_pipelines.sentiment.labelling import classifier_version, label_notes

_AUTHORITY = {"classifier": 0, "model": 1, "file": 2, "seller": 3}


def merge_notes(stored: LabelledNote, again: LabelledNote) -> LabelledNote:
    """One note from two sightings, such as a search card and its full page, in either order."""
    fuller, other = (again, stored) if len(again.text) > len(stored.text) else (stored, again)
    gaps = {
        name: getattr(other, name)
        for name in ("note_id", "published_at", "author", "keyword")
        if getattr(fuller, name) is None
    }
    counts = {
        name: max((n for n in (getattr(stored, name), getattr(again, name)) if n is not None), default=None)
        for name in ("likes", "followers")
    }
    judge = max(again, stored, key=lambda note: _AUTHORITY[note.labelled_by])
    # A model that read only the start of a note has not judged the whole.
    outgrown = judge.labelled_by == "model" and fuller.text != judge.text
    ruling = {} if judge.labelled_by == "classifier" or outgrown else _ruling(judge)
    return fuller.model_copy(update=gaps | counts | ruling | {"origin": stored.origin})


def _ruling(note: LabelledNote) -> dict[str, Any]:
    return {name: getattr(note, name) for name in ("label", "labelled_by", "confidence")}


def _read_again(ctx: AppContext, stored: Sequence[LabelledNote]) -> list[LabelledNote]:
    """Hazards and topics are found afresh; only the classifier's own labels change."""
    plain = [
        Note(
            **{name: getattr(note, name) for name in Note.model_fields}
            | ({"label": None} if note.labelled_by == "classifier" else {})
        )
        for note in stored
    ]
    return [
        fresh.model_copy(
            update={"origin": old.origin, "off_topic": old.off_topic and not fresh.hazards}
            | ({} if old.labelled_by == "classifier" else _ruling(old))
        )
        for old, fresh in zip(stored, label_notes(plain, ctx.settings), strict=True)
    ]


def renew_labels(ctx: AppContext, product_id: str) -> None:
    """Reads again, and stores, those of the product's notes that an older classifier read."""
    with ctx.database.read() as connection:
        stale = notes.read_by_another(connection, product_id, classifier_version(ctx.settings))
    if stale:
        fresh = _read_again(ctx, stale)
        with ctx.database.write() as connection:
            notes.relabel(connection, list(zip(stale, fresh, strict=True)))


def product_notes(ctx: AppContext, product_id: str) -> tuple[Scope, Sequence[LabelledNote]]:
    """The product's own notes or, when it has none, those of its kind. Oldest first."""
    with ctx.database.read() as connection:
        products.get(connection, product_id)
        own = notes.of_product(connection, product_id)
        found = own or notes.of_product(connection, product_id, "group")
    return "product" if own else "group", found


def overrule_label(ctx: AppContext, product_id: str, note_id: str, label: Label) -> None:
    """The seller's word on a note. It outlasts new imports and new classifiers."""

    wrong = [note for note in product_notes(ctx, product_id)[1] if note_id in (note.id, notes.key_of(note))]
    if not wrong:
        raise NotFound("error.no_note", product_id=product_id, note_id=note_id)
    ruling = {"label": label, "labelled_by": "seller", "confidence": None, "off_topic": False}
    right = _read_again(ctx, [note.model_copy(update=ruling) for note in wrong])
    with ctx.database.write() as connection:
        notes.overwrite(connection, right)
        ids = records.ids_of(connection, [notes.key_of(note) for note in right])
        records.mark_products_outdated(connection, ids.values())


def unread_by_model(ctx: AppContext, product_id: str, heard: Sequence[LabelledNote]) -> list[LabelledNote]:
    """Those of the notes, as they now stand, that a model may yet read for the product."""
    if not (keys := [notes.key_of(note) for note in heard if note.labelled_by == "classifier"]):
        return []
    with ctx.database.read() as connection:
        stored = notes.by_key(connection, relevance.open_to_reading(connection, product_id, keys))
    return [stored[key] for key in keys if key in stored and stored[key].labelled_by == "classifier"]


def keep_readings(ctx: AppContext, product_id: str, readings: Sequence[Reading]) -> None:
    """Stores a model's labels for all, and its "off topic" for this product alone."""
    by_key = {notes.key_of(reading.note): reading for reading in readings}
    with ctx.database.write() as connection:
        take_turns(connection, "evidence")
        # A crisis may have opened while the model was reading.
        kept = [by_key[key] for key in relevance.open_to_reading(connection, product_id, by_key)]
        notes.relabel(connection, [(note, _by_model(note, label)) for note, label, _ in kept if label])
        relevance.add(connection, product_id, {notes.key_of(note): off_topic for note, _, off_topic in kept})
        records.mark_products_outdated(connection, records.ids_of(connection, by_key).values())


def _by_model(note: LabelledNote, label: Label) -> LabelledNote:
    """`confidence` stays the classifier's: it is what made the note doubtful."""
    advert = note.advert and label != "negative"
    return note.model_copy(update={"label": label, "labelled_by": "model", "advert": advert})
