"""Notes and comments. Each different sighting is a record, so that any file can be taken back; reading merges them."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import reduce
from typing import Any

from ahocorasick_rs import AhoCorasick
from sqlalchemy import (
    ColumnElement,
    Connection,
    Subquery,
    Text,
    bindparam,
    case,
    cast,
    delete,
    exists,
    func,
    literal,
    select,
    union,
    union_all,
    update,
)

from xuanpin.evidence import tables
from xuanpin.evidence.sightings import merge_notes
from xuanpin.evidence.store import dismissals, records
from xuanpin.evidence.tables import LIVE, coverage, file_tags, holdings, imports, keywords, relevance, rulings
from xuanpin.infra.batches import BATCH, batches
from xuanpin.infra.columns import Instant
from xuanpin.infra.database import unless_there
from xuanpin.infra.digest import digest
from xuanpin.products import tags
from xuanpin.products.history import Change
from xuanpin.products.tables import product_tags
from xuanpin_contracts.detection import Span
from xuanpin_contracts.evidence import Label, Note, Scope, fold
from xuanpin_contracts.sentiment import LabelledNote

_notes = tables.records
_EVER = datetime.min.replace(tzinfo=UTC)


def key_of(note: Note) -> str:
    """Xiaohongshu's ids are unique. A seller's own (1, 2, 3) repeat from file to file, so the text tells them apart."""
    if re.fullmatch("[0-9a-f]{24}", note.id):
        return note.id
    return digest(note.kind, note.id, note.author or "", fold(note.text) or str(note.rating))


def columns_of(note: LabelledNote) -> dict[str, Any]:
    """What a note's row has beside any record's."""
    return {
        "note_key": key_of(note),
        "note_id": note.id if note.kind == "note" else None,
        "reply_to": note.note_id if note.kind == "comment" else None,
        # A review is of one listing, whatever it mentions.
        "folded_text": fold(note.text) if note.kind != "review" else "",
    }


def serving(*whose: ColumnElement[bool]) -> Subquery:
    """Product, scope, key and time of each sighting that these tags of products reach, and of the comments on it."""
    reached = records.reached(["notes"], *whose).cte()
    note, comment = _notes.alias(), _notes.alias()
    found = select(reached.c.product_id, reached.c.scope).join_from(reached, note, note.c.id == reached.c.record_id)
    comments = found.join(comment, comment.c.reply_to == note.c.note_id).where(records.is_live(comment.c.id))
    return union_all(
        found.add_columns(note.c.note_key, note.c.observed_at),
        comments.add_columns(comment.c.note_key, comment.c.observed_at),
    ).subquery()


_SERVING = serving(product_tags.c.product_id == bindparam("product_id"), product_tags.c.scope >= bindparam("widest"))
# "product" sorts after "group", so a note that reaches a product both ways is its own.
_KEYS = (
    select(_SERVING.c.note_key, func.max(_SERVING.c.scope).label("scope"))
    .where(_SERVING.c.observed_at >= bindparam("since", type_=Instant))
    .group_by(_SERVING.c.note_key)
    .subquery()
)
_SIGHTINGS = select(_notes.c.id, _notes.c.body).join_from(_KEYS, _notes, _notes.c.note_key == _KEYS.c.note_key)
_JUDGED = (
    _SIGHTINGS.add_columns(
        _notes.c.note_key,
        _notes.c.observed_at,
        records.origin_of(_notes.c.id),
        relevance.c.off_topic,
        rulings.c.label,
    )
    .outerjoin(
        relevance, (relevance.c.note_key == _KEYS.c.note_key) & (relevance.c.product_id == bindparam("product_id"))
    )
    .outerjoin(rulings, rulings.c.note_key == _KEYS.c.note_key)
    .order_by(_notes.c.id)
)
_IS_RIVALS = (_KEYS.c.scope == "group") | _notes.c.body.contains('"own":false')
_IS_RIVALS_REVIEW = _IS_RIVALS & _notes.c.body.contains('"kind":"review"')
_IS_OWN = _KEYS.c.scope == "product"
_OF_SCOPE = {"product": _JUDGED, "group": _JUDGED.where(_IS_RIVALS)}
_WITH_REVIEWS = _JUDGED.add_columns(_IS_OWN, _IS_RIVALS_REVIEW).where(_IS_OWN | _IS_RIVALS_REVIEW)
_READ_BY_ANOTHER = _SIGHTINGS.where(func.replace(_notes.c.body, bindparam("mark"), "") == _notes.c.body)


def of_product(
    connection: Connection,
    product_id: str,
    scope: Scope = "product",
    *,
    since: datetime | None = None,
    until: datetime | None = None,
    read_anew: Mapping[int, LabelledNote] | None = None,
) -> list[LabelledNote]:
    """Its own notes or, with the scope `group`, those on its kind, rivals' reviews among them. Oldest first.

    It is one statement, so an import that ends meanwhile is seen whole or not at all. The sightings in
    `read_anew` stand in for the stored ones.
    """
    rows = connection.execute(_OF_SCOPE[scope], {"product_id": product_id, "widest": scope, "since": since or _EVER})
    found = _merged(connection, product_id, rows.all(), read_anew, since, until)
    return [note for note in found if note.own or scope == "group"]


def own_and_reviews(
    connection: Connection, product_id: str, until: datetime | None, read_anew: Mapping[int, LabelledNote] | None
) -> tuple[list[LabelledNote], list[LabelledNote]]:
    """What most reports need, in one statement: its own notes, and the reviews among those on its kind."""
    rows = connection.execute(_WITH_REVIEWS, {"product_id": product_id, "widest": "group", "since": _EVER}).all()
    own, reviews = (
        _merged(connection, product_id, [row[:-2] for row in rows if row[chosen]], read_anew, None, until)
        for chosen in (-2, -1)
    )
    return [note for note in own if note.own], reviews


def _merged(
    connection: Connection,
    product_id: str,
    rows: Iterable[Sequence[Any]],
    read_anew: Mapping[int, LabelledNote] | None,
    since: datetime | None,
    until: datetime | None,
) -> list[LabelledNote]:
    merged: dict[str, tuple[datetime, LabelledNote]] = {}
    rulings: dict[str, tuple[Label | None, bool | None]] = {}
    for id_, body, key, seen_at, origin, off_topic, label in rows:
        if origin is None:  # No live import holds it.
            continue
        note = read_anew[id_] if read_anew and id_ in read_anew else LabelledNote.model_validate_json(body)
        if key in merged:
            note = merge_notes(merged[key][1], note)
        elif note.origin != origin:
            note = note.model_copy(update={"origin": origin})
        merged[key] = note.published_at or (merged[key][0] if key in merged else seen_at), note
        if label or off_topic:
            rulings[key] = label, off_topic
    if any(note.hazards for _, note in merged.values()):
        for key, kind in dismissals.of_product(connection, product_id):
            if key in merged:
                at, note = merged[key]
                merged[key] = at, note.model_copy(update={"hazards": tuple(one for one in note.hazards if one != kind)})
    return [
        _as_ruled(note, *rulings[key]) if key in rulings else note
        for key, (at, note) in sorted(merged.items(), key=lambda item: item[1][0])
        if (since or at) <= at <= (until or at)
    ]


def _as_ruled(note: LabelledNote, label: Label | None, off_topic: bool | None) -> LabelledNote:
    """A model's "off topic" gives way to a hazard, and to a label from the seller or a file."""
    if label:
        advert = note.advert and label != "negative"
        return note.model_copy(update={"label": label, "labelled_by": "seller", "confidence": None, "advert": advert})
    stands = off_topic and not note.hazards and note.labelled_by in ("classifier", "model")
    return note.model_copy(update={"off_topic": True}) if stands else note


def ruling(connection: Connection, key: str) -> Label | None:
    label: Label | None = connection.scalar(select(rulings.c.label).where(rulings.c.note_key == key))
    return label


def rule(connection: Connection, key: str, label: Label | None) -> list[Change]:
    """The seller's label is a row of its own, which no import, classifier or model writes to."""
    if (was := ruling(connection, key)) == label:
        return []
    connection.execute(delete(rulings).where(rulings.c.note_key == key))
    if label:
        connection.execute(rulings.insert(), {"note_key": key, "label": label})
    return [Change("label", key, {"label": was}, {"label": label})]


def sightings(connection: Connection, keys: Collection[str]) -> dict[int, LabelledNote]:
    rows = connection.execute(select(_notes.c.id, _notes.c.body).where(_notes.c.note_key.in_(keys)))
    return {record_id: LabelledNote.model_validate_json(body) for record_id, body in rows}


def read_by_another(connection: Connection, product_id: str, classifier: str) -> dict[int, LabelledNote]:
    """The sightings that serve the product, and were last read by another version of the classifier."""
    given = {"product_id": product_id, "widest": "group", "since": _EVER, "mark": f'"classifier":"{classifier}"'}
    return {id_: LabelledNote.model_validate_json(body) for id_, body in connection.execute(_READ_BY_ANOTHER, given)}


def relabel(connection: Connection, changes: Sequence[tuple[int, LabelledNote, LabelledNote]]) -> None:
    """Replaces each sighting that is still as it was read, so that a reading made meanwhile is never undone."""
    now = sightings(connection, [key_of(before) for _, before, _ in changes])
    rows = [
        {"sighting": id_, "new": after.model_dump_json(exclude_defaults=True)}
        for id_, before, after in changes
        if now.get(id_) == before
    ]
    if rows:
        connection.execute(
            update(_notes).where(_notes.c.id == bindparam("sighting")).values(body=bindparam("new")), rows
        )


_TEXTS = (
    select(_notes.c.id, _notes.c.folded_text)
    .where(_notes.c.kind == "notes", _notes.c.id > bindparam("after"))
    .order_by(_notes.c.id)
    .limit(BATCH)
)


class Mentions:
    """Tags new notes with the keywords that they mention. The search is built again only when one was learnt."""

    def __init__(self, words: Sequence[str] = ()) -> None:
        self._known, self._finder = len(words), AhoCorasick(words)

    def refresh(self, connection: Connection) -> None:
        if connection.scalar(select(func.count()).select_from(keywords)) != self._known:
            words = list(connection.scalars(select(keywords.c.word)))
            self._known, self._finder = len(words), AhoCorasick(words)

    def tag(self, connection: Connection, texts: Iterable[tuple[int, str]]) -> None:
        find = self._finder.find_matches_as_strings
        found = ((tags.mention(word), id_) for id_, text in texts for word in find(text, overlapping=True))
        records.tag(connection, "notes", found)


class Search:
    """Searches the stored notes for keywords, a batch at a time. One that is broken off is made again by the next."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = sorted(set(map(fold, words)))
        self._mentions: Mentions | None = None
        self._last = 0

    @property
    def is_done(self) -> bool:
        return not self._words

    def go_on(self, connection: Connection) -> None:
        if self._mentions is None:
            searched = set(connection.scalars(select(keywords.c.word).where(keywords.c.searched)))
            self._words = [word for word in self._words if word not in searched]
            self._mentions = Mentions(self._words)
            for some in batches(self._words):  # From now on, each note is searched for them as it comes.
                connection.execute(unless_there(connection, keywords), [{"word": w, "searched": False} for w in some])
        elif page := connection.execute(_TEXTS, {"after": self._last}).all():
            self._mentions.tag(connection, page)
            self._last = page[-1][0]
        else:
            for some in batches(self._words):
                connection.execute(update(keywords).where(keywords.c.word.in_(some)).values(searched=True))
            self._words = []


def learn_keywords(connection: Connection, words: Iterable[str]) -> None:
    search = Search(words)
    while not search.is_done:
        search.go_on(connection)


def cover(connection: Connection, tag: str, span: Span) -> None:
    """Records that an import or a poll saw this stretch of time. Stretches that meet become one row."""
    meeting = (coverage.c.tag == tag, coverage.c.ends_at >= span[0], coverage.c.starts_at <= span[1])
    met = connection.execute(delete(coverage).where(*meeting).returning(coverage.c.starts_at, coverage.c.ends_at))
    starts, ends = zip(span, *met, strict=True)
    row = {"tag": tag, "starts_at": min(starts), "ends_at": max(ends)}
    connection.execute(unless_there(connection, coverage), row)


_OWN = (product_tags.c.product_id == bindparam("product_id")) & (product_tags.c.scope == "product")
# As joins, SQLite would start from the live imports, and read every note in the shop.
_ITS_SIGHTINGS = select(_notes.c.id).where(_notes.c.note_key.in_(select(serving(_OWN).c.note_key)))
_ITS_IMPORTS = select(literal(tags.IMPORT) + cast(holdings.c.import_id, Text)).where(
    holdings.c.record_id.in_(_ITS_SIGHTINGS), exists().where(imports.c.id == holdings.c.import_id, LIVE)
)
_ITS_PUSHES = select(literal(tags.FILE) + cast(file_tags.c.file_id, Text)).where(
    file_tags.c.tag.in_(select(product_tags.c.tag).where(_OWN)),
    exists().where(imports.c.file_id == file_tags.c.file_id, LIVE),
)
_COVERED = select(coverage).where(
    coverage.c.tag.in_(union(select(product_tags.c.tag).where(_OWN), _ITS_IMPORTS, _ITS_PUSHES)),
    coverage.c.ends_at >= bindparam("since"),
)


def covered(connection: Connection, product_id: str, since: datetime) -> list[Span]:
    """The spans, which may overlap, of the product's polls and pushes, and of each import with a note of its own."""
    rows = connection.execute(_COVERED, {"product_id": product_id, "since": since})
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


_HEARD = serving(product_tags.c.product_id.in_(bindparam("ids", expanding=True)), product_tags.c.scope == "product")
_NEGATIVE = case((_notes.c.body.contains('"label":"negative"') | (rulings.c.label == "negative"), _HEARD.c.note_key))
_HAZARDOUS = case((_notes.c.body.contains('"hazards":["'), _HEARD.c.note_key))
_COMPLAINED_OF = (
    select(_HEARD.c.product_id)
    .join_from(_HEARD, _notes, _notes.c.note_key == _HEARD.c.note_key)
    .outerjoin(rulings, rulings.c.note_key == _HEARD.c.note_key)
    .where(_HEARD.c.observed_at >= bindparam("since", type_=Instant))
    .group_by(_HEARD.c.product_id)
    .having(
        (func.count(_NEGATIVE.distinct()) >= bindparam("notes"))
        | (func.count(_HAZARDOUS.distinct()) >= bindparam("with_hazards"))
    )
)


def complained_of(
    connection: Connection, product_ids: Collection[str], since: datetime, *, notes: int, with_hazards: int
) -> set[str]:
    """The products that may have so many negative notes of their own since a time, or so many that name a hazard."""
    asked = {"ids": list(product_ids), "since": since, "notes": notes, "with_hazards": with_hazards}
    return set(connection.scalars(_COMPLAINED_OF, asked))
