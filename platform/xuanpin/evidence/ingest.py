"""Labels and stores: the one way in for files, pushes and fetches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from sqlalchemy import Connection

from xuanpin import __version__
from xuanpin.evidence.labels import merge_notes
from xuanpin.evidence.store import files, notes, records
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.infra.digest import digest
from xuanpin.products import store as products
from xuanpin.products import tags
from xuanpin_contracts.base import Contract, remark
from xuanpin_contracts.evidence import EvidenceKind, Listing, Note, Problem, Reading, Record, TrendSeries
from xuanpin_contracts.product import Candidate
from xuanpin_pipelines.sentiment.labelling import label_notes

T = TypeVar("T")

BATCH = 2000
"""Records to a transaction: a large import must not keep a crisis waiting for the database."""


@dataclass(frozen=True)
class Owner:
    """Whose evidence is, beyond what its content says."""

    product: str | None = None
    group: str | None = None
    folder: str | None = None
    """The folder that was given, or that the file lies in. It counts only if it is named after a product."""
    sub_folders: tuple[str, ...] = ()
    """Outermost first. Each is a product's id or a group."""

    @property
    def folders(self) -> list[str]:
        return [name for name in (self.folder, *self.sub_folders) if name]

    def tags(self) -> set[str]:
        groups = [name for name in (self.group, *self.sub_folders) if name]
        own = {tags.product(self.product)} if self.product else set()
        return own | set(map(tags.folder, self.folders)) | set(map(tags.group, groups))


@dataclass(frozen=True)
class Delivery:
    """A file, a push or a reply. One that comes again from the same `place` for the same owner is the same file."""

    name: str
    place: str
    content_digest: str
    owner: Owner = Owner()
    options_digest: str = ""
    dated: datetime = field(default_factory=lambda: datetime.now(UTC))
    covers: notes.Span | None = None
    """The time that a poll saw. Otherwise notes cover the time from their first to their last."""
    searched: str | None = None
    """What a fetch of notes asked for. It covers no time but `covers`, and that for whoever has this keyword."""
    supersedes: bool = False
    """It takes the place of what last came from the same `place`, rather than adding to it."""

    @property
    def key(self) -> str:
        return digest(self.place, *sorted(self.owner.tags()))

    @property
    def read_as(self) -> str:
        return digest(self.options_digest, __version__)


class Ingested(Contract):
    id: int
    file: str
    kind: EvidenceKind
    format: str
    records: int
    unmatched: int
    products: tuple[str, ...]
    problems: tuple[Problem, ...]


def ingest(ctx: AppContext, reading: Reading, delivery: Delivery) -> Ingested:
    """Marks the products that it serves as outdated."""
    reading = _without_future_dates(reading)
    with ctx.database.write() as connection:
        before = files.find(connection, delivery.key)
        file_id = files.begin(connection, delivery.key, delivery.name, reading)
    kept: set[int] = set()
    for batch in batches(reading.records):
        if reading.kind == "notes":
            kept |= _store_notes(ctx, [note for note in batch if isinstance(note, Note)], delivery, file_id)
        else:
            kept |= _store_records(ctx, reading, batch, delivery, file_id)
    with ctx.database.write() as connection:
        # Notes and snapshots pile up. A sheet or a search result that was edited, or a file read anew, replaces itself.
        read_anew = before and before.content_digest == delivery.content_digest
        replaces = read_anew or delivery.supersedes or reading.kind in ("offers", "candidates")
        if before and reading.kind != "notes" and replaces:
            for batch_of_ids in batches([id_ for id_ in records.in_file(connection, file_id) if id_ not in kept]):
                records.withdraw(connection, file_id, batch_of_ids)
        _record_coverage(connection, reading, delivery, file_id)
        files.finish(connection, file_id, delivery.content_digest, delivery.read_as)
    return describe(ctx, file_id)


def already_ingested(ctx: AppContext, delivery: Delivery) -> Ingested | None:
    with ctx.database.read() as connection:
        file = files.find(connection, delivery.key)
    unchanged = file and (file.content_digest, file.options_digest) == (delivery.content_digest, delivery.read_as)
    return describe(ctx, file.id) if file and unchanged else None


def describe(ctx: AppContext, file_id: int) -> Ingested:
    with ctx.database.read() as connection:
        file = files.get(connection, file_id)
        return Ingested(
            id=file.id,
            file=file.name,
            kind=file.kind,
            format=file.format,
            records=file.records,
            unmatched=files.count_unmatched(connection, file_id),
            products=tuple(sorted(files.products_served(connection, file_id))),
            problems=file.problems,
        )


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def _without_future_dates(reading: Reading) -> Reading:
    """Windows end at the newest note, so one mistyped year would empty them."""
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    future = {r.id for r in reading.records if isinstance(r, Note) and r.published_at and r.published_at > tomorrow}
    if not future:
        return reading
    undated = (
        r.model_copy(update={"published_at": None}) if isinstance(r, Note) and r.id in future else r
        for r in reading.records
    )
    message = remark("read.future_dates", count=len(future), example=min(future))
    return reading.model_copy(
        update={"records": tuple(undated), "problems": (*reading.problems, Problem(message=message))}
    )


def _record_coverage(connection: Connection, reading: Reading, delivery: Delivery, file_id: int) -> None:
    if delivery.searched:
        if delivery.covers:
            notes.cover(connection, tags.mention(delivery.searched), delivery.covers)
    elif delivery.covers and delivery.owner.product:
        notes.cover(connection, tags.product(delivery.owner.product), delivery.covers)
    elif times := [r.published_at for r in reading.records if isinstance(r, Note) and r.published_at]:
        notes.cover(connection, tags.file(file_id), (min(times), max(times)))


def _store_notes(ctx: AppContext, batch: Sequence[Note], delivery: Delivery, file_id: int) -> set[int]:
    labelled = [note.model_copy(update={"origin": delivery.name}) for note in label_notes(batch, ctx.settings)]
    with ctx.database.write() as connection:
        take_turns(connection, "evidence")
        merged = notes.by_key(connection, [notes.key_of(note) for note in labelled])
        for note in labelled:
            key = notes.key_of(note)
            merged[key] = merge_notes(merged[key], note) if key in merged else note
        ids = notes.put(connection, list(merged.values()), delivery.dated)
        shared = {tags.file(file_id), *delivery.owner.tags()}
        records.tag(connection, "notes", ((t, ids[notes.key_of(n)]) for n in batch for t in shared | tags.of_record(n)))
        notes.link(connection, ids.values())
        records.mark_products_outdated(connection, ids.values())
    return set(ids.values())


def _store_records(
    ctx: AppContext, reading: Reading, batch: Sequence[Record], delivery: Delivery, file_id: int
) -> set[int]:
    bodies = [record.model_dump_json(exclude_defaults=True) for record in batch]
    rows = [
        {
            "key": digest(delivery.content_digest, body),
            "kind": reading.kind,
            "origin": delivery.name,
            "observed_at": _own_time(record) or delivery.dated,
            "body": body,
        }
        for record, body in zip(batch, bodies, strict=True)
    ]
    with ctx.database.write() as connection:
        take_turns(connection, "evidence")
        lone_listing = reading.kind == "listings" and len(reading.records) == 1
        lists_products = reading.kind in ("listings", "candidates")
        if lists_products and not (lone_listing and _belongs_to_another(connection, batch[0], delivery.owner)):
            _add_products(connection, batch, delivery.owner)
        # In a list of products each row speaks for itself, whoever the file is said to belong to.
        shared = {tags.file(file_id)} | (set() if lists_products and not lone_listing else delivery.owner.tags())
        ids = records.add(connection, rows)
        pairs = zip(batch, (ids[str(row["key"])] for row in rows), strict=True)
        records.tag(
            connection, reading.kind, ((t, id_) for record, id_ in pairs for t in shared | tags.of_record(record))
        )
        records.mark_products_outdated(connection, ids.values())
    return set(ids.values())


def _belongs_to_another(connection: Connection, listing: Record, owner: Owner) -> bool:
    """A page saved for one of the seller's products describes that product, and is not a new one."""
    named = {owner.product} if owner.product else products.named_by_folder(connection, owner.folders)
    return any(tags.product(name.upper()) not in tags.of_record(listing) for name in named)


def _add_products(connection: Connection, batch: Sequence[Record], owner: Owner) -> None:
    product_folders = products.named_by_folder(connection, owner.folders)
    keywords: list[str] = []
    for record in batch:
        if isinstance(record, Listing):
            row = Candidate(product_id=record.asin, asin=record.asin, **({"site": record.site} if record.site else {}))
        else:
            assert isinstance(record, Candidate)
            row = record
        groups = [
            name for name in owner.sub_folders if name not in product_folders and name.upper() != row.product_id.upper()
        ]
        group = owner.group or (groups[-1] if groups else None)
        keywords += products.put(connection, row, group).keywords
    notes.learn_keywords(connection, keywords)


def _own_time(record: Record) -> datetime | None:
    if isinstance(record, TrendSeries) and record.points:
        last = record.points[-1].at
        return last if isinstance(last, datetime) else datetime(last.year, last.month, last.day, tzinfo=UTC)
    return getattr(record, "observed_at", None)
