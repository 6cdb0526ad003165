"""Notes and comments: one row each however often they are imported, found by the keywords that they mention."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from functools import reduce

from ahocorasick_rs import AhoCorasick
from sqlalchemy import Connection, bindparam, case, delete, func, select, update

from xuanpin.evidence import tables
from xuanpin.evidence.store import records
from xuanpin.evidence.tables import coverage, keywords, record_tags, relevance
from xuanpin.infra.database import take_turns, upsert
from xuanpin.infra.digest import digest
from xuanpin.products import tags
from xuanpin.products.tables import product_tags
from xuanpin_contracts.evidence import Note, Scope, fold
from xuanpin_contracts.sentiment import LabelledNote

Span = tuple[datetime, datetime]
_SCAN = 5000
_notes = tables.records
_OF_PRODUCT = records.OF_PRODUCT.add_columns(relevance.c.off_topic).outerjoin(
    relevance, (relevance.c.record_id == _notes.c.id) & (relevance.c.product_id == bindparam("product_id"))
)


def key_of(note: Note) -> str:
    """Xiaohongshu's ids are unique. A seller's own (1, 2, 3) repeat from file to file, so the text tells them apart."""
    if re.fullmatch("[0-9a-f]{24}", note.id):
        return note.id
    return digest(note.kind, note.id, note.author or "", fold(note.text))


def by_key(connection: Connection, keys: Collection[str]) -> dict[str, LabelledNote]:
    rows = connection.execute(select(_notes.c.key, _notes.c.body).where(_notes.c.key.in_(keys)))
    return {key: LabelledNote.model_validate_json(body) for key, body in rows}


def put(connection: Connection, notes: Sequence[LabelledNote], seen_at: datetime) -> dict[str, int]:
    """Adds notes or replaces their stored form, and gives the id of each key. `seen_at` dates the undated."""
    rows = [
        {
            "key": key_of(note),
            "kind": "notes",
            "origin": note.origin or "",
            "observed_at": note.published_at or seen_at,
            "body": note.model_dump_json(exclude_defaults=True),
            "note_id": note.id if note.kind == "note" else None,
            "reply_to": note.note_id if note.kind == "comment" else None,
            "folded_text": fold(note.text),
        }
        for note in notes
    ]
    insert = upsert(connection, _notes)
    newer = {name: insert.excluded[name] for name in ("observed_at", "body", "reply_to", "folded_text")}
    connection.execute(insert.on_conflict_do_update(index_elements=["key"], set_=newer), rows)
    return records.ids_of(connection, [key_of(note) for note in notes])


def overwrite(connection: Connection, notes: Sequence[LabelledNote]) -> None:
    rows = [{"note": key_of(note), "new": _shared(note).model_dump_json(exclude_defaults=True)} for note in notes]
    if rows:
        connection.execute(update(_notes).where(_notes.c.key == bindparam("note")).values(body=bindparam("new")), rows)


def relabel(connection: Connection, changes: Sequence[tuple[LabelledNote, LabelledNote]]) -> None:
    """Replaces each note that is still as it was read, so that a correction made meanwhile is never undone."""
    take_turns(connection, "evidence")
    for start in range(0, len(changes), _SCAN):
        page = changes[start : start + _SCAN]
        stored = by_key(connection, [key_of(before) for before, _ in page])
        overwrite(connection, [after for before, after in page if stored.get(key_of(before)) == _shared(before)])


def _shared(note: LabelledNote) -> LabelledNote:
    """The note as all its products have it. Whether it is off topic is each product's own matter."""
    return note.model_copy(update={"off_topic": False}) if note.off_topic else note


def link(connection: Connection, record_ids: Collection[int]) -> None:
    """Tags notes with the keywords that they mention, and comments with whatever their note has."""
    texts = select(_notes.c.id, _notes.c.folded_text).where(_notes.c.id.in_(record_ids))
    _tag_mentions(connection, list(connection.scalars(select(keywords.c.word))), connection.execute(texts).all())
    share_with_comments(connection, record_ids)


def learn_keywords(connection: Connection, words: Iterable[str]) -> None:
    """Searches every stored note for the keywords that are new."""
    new = sorted(set(map(fold, words)) - set(connection.scalars(select(keywords.c.word))))
    if not new:
        return
    connection.execute(upsert(connection, keywords).on_conflict_do_nothing(), [{"word": word} for word in new])
    texts = select(_notes.c.id, _notes.c.folded_text).where(_notes.c.kind == "notes").order_by(_notes.c.id).limit(_SCAN)
    last = 0
    while page := connection.execute(texts.where(_notes.c.id > last)).all():
        share_with_comments(connection, _tag_mentions(connection, new, page))
        last = page[-1][0]


def _tag_mentions(connection: Connection, words: list[str], texts: Sequence[tuple[int, str]]) -> set[int]:
    finder = AhoCorasick(words)
    found = {
        (word, record_id)
        for record_id, text in texts
        for word in finder.find_matches_as_strings(text, overlapping=True)
    }
    records.tag(connection, "notes", ((tags.mention(word), record_id) for word, record_id in found))
    return {record_id for _, record_id in found}


def share_with_comments(connection: Connection, record_ids: Collection[int]) -> None:
    note, comment = _notes.alias(), _notes.alias()
    inherited = (
        select(record_tags.c.tag, comment.c.id)
        .join_from(note, comment, comment.c.reply_to == note.c.note_id)
        .join(record_tags, record_tags.c.record_id == note.c.id)
        .where(~record_tags.c.tag.startswith(tags.FILE))
    )
    for side in (note, comment):
        records.tag(connection, "notes", connection.execute(inherited.where(side.c.id.in_(record_ids))))


def of_product(
    connection: Connection,
    product_id: str,
    scope: Scope = "product",
    *,
    since: datetime | None = None,
    until: datetime | None = None,
) -> list[LabelledNote]:
    """Its own notes or, with the scope `group`, those that only speak for its kind. Oldest first."""
    query = _OF_PRODUCT
    if since:
        query = query.where(_notes.c.observed_at >= since)
    if until:
        query = query.where(_notes.c.observed_at <= until)
    rows = connection.execute(query, {"product_id": product_id, "kind": "notes", "widest": scope})
    return [_for_product(row.body, row.off_topic) for row in rows if row.scope == scope]


def read_by_another(connection: Connection, product_id: str, classifier: str) -> list[LabelledNote]:
    """The notes that serve the product, and were last read by another version of the classifier."""
    query = records.OF_PRODUCT.where(~_notes.c.body.contains(f'"classifier":"{classifier}"', autoescape=True))
    rows = connection.execute(query, {"product_id": product_id, "kind": "notes", "widest": "group"})
    return [LabelledNote.model_validate_json(row.body) for row in rows]


def _for_product(body: str, off_topic: bool | None) -> LabelledNote:
    """A model's "off topic" gives way to a hazard, and to a label from the seller or a file."""
    note = LabelledNote.model_validate_json(body)
    stands = off_topic and not note.hazards and note.labelled_by in ("classifier", "model")
    return note.model_copy(update={"off_topic": True}) if stands else note


def cover(connection: Connection, tag: str, span: Span) -> None:
    """Records that a file or a poll saw this stretch of time. Stretches that meet become one row."""
    meeting = (coverage.c.tag == tag, coverage.c.ends_at >= span[0], coverage.c.starts_at <= span[1])
    met = connection.execute(delete(coverage).where(*meeting).returning(coverage.c.starts_at, coverage.c.ends_at))
    starts, ends = zip(span, *met, strict=True)
    row = {"tag": tag, "starts_at": min(starts), "ends_at": max(ends)}
    connection.execute(upsert(connection, coverage).on_conflict_do_nothing(), row)


def covered(connection: Connection, product_id: str, since: datetime) -> list[Span]:
    """The spans, which may overlap, of the product's polls and of every file that holds a note of its own."""
    own = (product_tags.c.product_id == product_id) & (product_tags.c.scope == "product")
    held = record_tags.alias()
    its_files = (
        select(held.c.tag)
        .join_from(product_tags, record_tags, product_tags.c.tag == record_tags.c.tag)
        .join(held, held.c.record_id == record_tags.c.record_id)
        .where(own, record_tags.c.kind == "notes", held.c.tag.startswith(tags.FILE))
    )
    its_tags = its_files.union(select(product_tags.c.tag).where(own))
    rows = connection.execute(select(coverage).where(coverage.c.tag.in_(its_tags), coverage.c.ends_at >= since))
    spans: list[Span] = []
    by_keyword: dict[str, list[Span]] = {}
    for row in rows:
        among = by_keyword.setdefault(row.tag, []) if row.tag.startswith(tags.MENTION) else spans
        among.append((row.starts_at, row.ends_at))
    # While the poll of one keyword fails, those of the others do not make the time a quiet one.
    return sorted(spans + (reduce(_in_both, by_keyword.values()) if by_keyword else []))


def _in_both(some: list[Span], others: list[Span]) -> list[Span]:
    overlaps = ((max(one[0], other[0]), min(one[1], other[1])) for one in some for other in others)
    return [(start, end) for start, end in overlaps if start <= end]


def complained_of(
    connection: Connection, product_ids: Collection[str], since: datetime, *, notes: int, with_hazards: int
) -> set[str]:
    """Those of the products with so many negative notes of their own since a time, or so many that name a hazard."""
    hazardous = case((_notes.c.body.contains('"hazards":["'), _notes.c.id))
    query = (
        select(product_tags.c.product_id)
        .join_from(product_tags, record_tags, product_tags.c.tag == record_tags.c.tag)
        .join(_notes, _notes.c.id == record_tags.c.record_id)
        .where(
            product_tags.c.product_id.in_(product_ids),
            product_tags.c.scope == "product",
            record_tags.c.kind == "notes",
            _notes.c.observed_at >= since,
            _notes.c.body.contains('"label":"negative"'),
        )
        .group_by(product_tags.c.product_id)
        .having((func.count(_notes.c.id.distinct()) >= notes) | (func.count(hazardous.distinct()) >= with_hazards))
    )
    return set(connection.scalars(query))
