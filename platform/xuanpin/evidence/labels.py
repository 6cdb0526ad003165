"""Labels that change after the import: by a newer classifier, a model or the seller."""

from collections.abc import Sequence

from xuanpin.evidence.sightings import ruling_of
from xuanpin.evidence.store import notes, reach, relevance
from xuanpin.infra.batches import batches
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.products import history
from xuanpin.products import store as products
from xuanpin.render.text import shorten
from xuanpin_contracts.errors import NotFound
from xuanpin_contracts.evidence import Label, Note, Scope
from xuanpin_contracts.sentiment import LabelledNote
from xuanpin_pipelines.llm.second_reading import Reading
from xuanpin_pipelines.sentiment.labelling import classifier_version, label_notes

_QUOTED = 40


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
        fresh.model_copy(update={"origin": old.origin} | ({} if old.labelled_by == "classifier" else ruling_of(old)))
        for old, fresh in zip(stored, label_notes(plain, ctx.settings), strict=True)
    ]


def labels_today(ctx: AppContext, product_id: str) -> dict[int, LabelledNote]:
    """What `renew_labels` would store, by sighting."""
    with ctx.database.read() as connection:
        stale = notes.read_by_another(connection, product_id, classifier_version(ctx.settings))
    return dict(zip(stale, _read_again(ctx, list(stale.values())), strict=True)) if stale else {}


def renew_labels(ctx: AppContext, product_id: str) -> None:
    """Reads again, and stores, those of the product's notes that an older classifier read."""
    with ctx.database.read() as connection:
        stale = notes.read_by_another(connection, product_id, classifier_version(ctx.settings))
    for ids in batches(stale):
        old = [stale[id_] for id_ in ids]
        changes = list(zip(ids, old, _read_again(ctx, old), strict=True))
        with ctx.database.write() as connection:
            take_turns(connection, "evidence")
            notes.relabel(connection, changes)
            products.mark_outdated(connection, reach.of_notes(connection, set(map(notes.key_of, old))))


def product_notes(ctx: AppContext, product_id: str) -> tuple[Scope, Sequence[LabelledNote]]:
    """The notes that its report rests on: its own or, when it has none, those of its kind. Oldest first."""
    with ctx.database.read() as connection:
        products.get(connection, product_id)
        own = notes.of_product(connection, product_id)
        found = own or notes.of_product(connection, product_id, "group")
    return "product" if own else "group", found


def overrule_label(ctx: AppContext, product_id: str, note_id: str, label: Label) -> None:
    """The seller's word on a note. It outlasts new imports and new classifiers."""
    with ctx.database.write() as connection:
        take_turns(connection, "evidence")
        products.get(connection, product_id)
        for scope in ("product", "group"):
            heard = notes.of_product(connection, product_id, scope)
            if wrong := {key: note for note in heard if note_id in (note.id, key := notes.key_of(note))}:
                break
        else:
            raise NotFound("error.no_note", product_id=product_id, note_id=note_id)
        # `read_as` shows the label that a first correction replaced, which is no ruling.
        made = [
            change._replace(before=change.before | {"read_as": note.label})
            for key, note in wrong.items()
            for change in notes.rule(connection, key, label)
        ]
        products.mark_outdated(connection, served := reach.of_notes(connection, wrong))
        about = shorten(next(iter(wrong.values())).text, _QUOTED)
        history.record(connection, "label", made, concerns=served, about=about)


def unread_by_model(ctx: AppContext, product_id: str, heard: Sequence[LabelledNote]) -> list[LabelledNote]:
    """Those of the notes that a model may yet read for the product."""
    if not (by_key := {notes.key_of(note): note for note in heard if note.labelled_by == "classifier"}):
        return []
    with ctx.database.read() as connection:
        still_open = relevance.open_to_reading(connection, product_id, by_key)
        stored = notes.sightings(connection, still_open).values()
    read = {(notes.key_of(note), note.text) for note in stored if note.labelled_by == "model"}
    return [note for key, note in by_key.items() if key in still_open and (key, note.text) not in read]


def keep_readings(ctx: AppContext, product_id: str, readings: Sequence[Reading]) -> None:
    """Stores a model's labels for all, and its "off topic" for this product alone."""
    by_key = {notes.key_of(reading.note): reading for reading in readings}
    with ctx.database.write() as connection:
        take_turns(connection, "evidence")
        # A crisis may have opened while the model was reading.
        kept = relevance.open_to_reading(connection, product_id, by_key)
        changes = []
        for id_, sighting in notes.sightings(connection, kept).items():
            note, label, _ = by_key[notes.key_of(sighting)]
            if label and sighting.labelled_by == "classifier" and sighting.text == note.text:
                changes.append((id_, sighting, _by_model(sighting, label)))
        notes.relabel(connection, changes)
        relevance.add(connection, product_id, {key: by_key[key].off_topic for key in kept})
        products.mark_outdated(connection, reach.of_notes(connection, by_key))


def _by_model(note: LabelledNote, label: Label) -> LabelledNote:
    """`confidence` stays the classifier's: it is what made the note doubtful."""
    advert = note.advert and label != "negative"
    return note.model_copy(update={"label": label, "labelled_by": "model", "advert": advert})
