"""The way in for files, pushes and fetched notes.

Records are staged in short transactions, unseen, and one last transaction makes them live. So an import that is
killed leaves nothing that counts, and a large one keeps no crisis waiting for the database.
"""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection

from xuanpin.evidence import lists, switching
from xuanpin.evidence.delivery import Delivery as Delivery
from xuanpin.evidence.delivery import Owner as Owner
from xuanpin.evidence.store import files, layouts, notes, reach, records, statements
from xuanpin.evidence.store.files import Import, State
from xuanpin.infra.batches import batches
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.products import history, tags
from xuanpin.products import store as products
from xuanpin_contracts.base import Contract, remark
from xuanpin_contracts.detection import Span
from xuanpin_contracts.evidence import EvidenceKind, Listing, Note, Problem, Reading, Record
from xuanpin_contracts.product import Candidate
from xuanpin_pipelines.files.packed import Packed
from xuanpin_pipelines.files.readers.reviews import as_named
from xuanpin_pipelines.sentiment.labelling import label_notes

SORTED_AT_ONCE = 20_000
ABANDONED_AFTER = timedelta(days=1)


class Ingested(Contract):
    id: int
    file: str
    kind: EvidenceKind
    format: str
    records: int
    unmatched: int
    products: tuple[str, ...]
    problems: tuple[Problem, ...]
    duplicate_of: str | None = None


@dataclass
class _Seen:
    """All that is kept of a file while its records pass through."""

    count: int = 0
    span: Span | None = None
    future: list[str] = field(default_factory=list)
    rows: list[Listing | Candidate] = field(default_factory=list)

    def passing(self, given: Iterable[Record]) -> Iterator[Record]:
        tomorrow = datetime.now(UTC) + timedelta(days=1)
        for record in given:
            self.count += 1
            if isinstance(record, Listing | Candidate):
                self.rows.append(record)
            elif isinstance(record, Note) and (at := record.published_at):
                if at > tomorrow:  # Windows end at the newest note, so one mistyped year would empty them.
                    self.future.append(record.id)
                    yield record.model_copy(update={"published_at": None})
                    continue
                self.span = (min(self.span[0], at), max(self.span[1], at)) if self.span else (at, at)
            yield record

    @property
    def lone(self) -> Listing | None:
        return self.rows[0] if len(self.rows) == 1 and isinstance(self.rows[0], Listing) else None

    def problems(self) -> list[Problem]:
        if not self.future:
            return []
        return [Problem(message=remark("read.future_dates", count=len(self.future), example=min(self.future)))]


def ingest(ctx: AppContext, reading: Reading, delivery: Delivery) -> Ingested:
    """Stores all of it or none, and marks the products that it serves as outdated."""
    reading = as_named(reading, "/".join(delivery.owner.folders))
    with ctx.database.write() as connection:
        new = files.begin(
            connection,
            reading,
            key=delivery.key,
            name=delivery.name,
            automatic=delivery.automatic,
            content=delivery.content_digest,
            read_as=delivery.read_as,
        )
    seen, mentions = _Seen(), notes.Mentions()
    for batch in _keyed_batches(seen.passing(reading.records), reading.kind, delivery):
        _stage(ctx, new, batch, delivery, mentions)
    with ctx.database.read() as connection:  # For a large file this takes long, so no writer waits for it.
        served = set(reach.of_imports(connection, [new.id, *_replaced(connection, new, delivery)]))
    spent = _publish(ctx, new, reading.problems, delivery, seen, served)
    ingested = describe(ctx, new.file_id, [new.id])
    if meanwhile := set(ingested.products) - served:
        with ctx.database.write() as connection:
            take_turns(connection, "evidence")
            products.mark_outdated(connection, meanwhile)
    _discard(ctx, spent)
    return ingested


def _keyed_batches(given: Iterable[Record], kind: EvidenceKind, delivery: Delivery) -> Iterator[dict[str, Record]]:
    """Within a batch, and so in any small file, the file's own order is kept."""
    keyed: Iterable[tuple[str, int, Record]] = ((delivery.key_of(one), place, one) for place, one in enumerate(given))
    if kind == "notes":  # Their ids are random. In order, a batch rewrites a few pages of each index and not all.
        keyed = heapq.merge(*map(Packed, map(sorted, batches(keyed, SORTED_AT_ONCE))))
    for batch in batches(keyed):
        yield {key: record for key, _, record in sorted(batch, key=itemgetter(1))}


def _stage(
    ctx: AppContext, new: Import, batch: Mapping[str, Record], delivery: Delivery, mentions: notes.Mentions
) -> None:
    """What is stored already, by another file or by an import that was killed, is not labelled again."""
    with ctx.database.read() as connection:
        known = records.ids_of(connection, batch)
    rows = _rows(ctx, new, {key: record for key, record in batch.items() if key not in known}, delivery)
    with ctx.database.write() as connection:
        take_turns(connection, "evidence")
        held = records.ids_of(connection, known)
        rows += _rows(ctx, new, {key: batch[key] for key in known if key not in held}, delivery)
        added = records.add(connection, rows)
        records.hold(connection, new.id, (held | added).values())
        records.tag(connection, new.kind, ((t, id_) for key, id_ in added.items() for t in tags.of_record(batch[key])))
        if new.kind == "notes":
            mentions.refresh(connection)
            mentions.tag(connection, ((added[row["key"]], row["folded_text"]) for row in rows))


def _rows(ctx: AppContext, new: Import, batch: Mapping[str, Record], delivery: Delivery) -> list[dict[str, Any]]:
    if new.kind != "notes":
        return [delivery.row_of(new.kind, key, record) for key, record in batch.items()]
    labelled = label_notes([note for note in batch.values() if isinstance(note, Note)], ctx.settings)
    return [
        delivery.row_of("notes", key, note.model_copy(update={"origin": delivery.name})) | notes.columns_of(note)
        for key, note in zip(batch, labelled, strict=True)
    ]


def _replaced(connection: Connection, new: Import, delivery: Delivery) -> list[int]:
    """Whatever its kind, a file that is only read anew replaces itself."""
    from xuanpin_pipelines.files.kinds import KINDS  # With every reader, which an edit does not need.

    whole = delivery.supersedes or KINDS[new.kind].replaces_itself
    return files.live_imports(connection, new.file_id, None if whole else new.content_digest)


def _publish(
    ctx: AppContext, new: Import, problems: Sequence[Problem], delivery: Delivery, seen: _Seen, served: set[str]
) -> list[int]:
    """Adds the products that it brings to `served`, and gives the imports that nobody can want back."""

    def states_of(connection: Connection) -> switching.States:
        states: dict[int, State] = dict.fromkeys(_replaced(connection, new, delivery), "replaced")
        return {new.id: "live", **states}

    def merge(connection: Connection, _: switching.States) -> lists.Merged:
        if not seen.rows or (seen.lone and lists.describes_another(connection, seen.lone, delivery.owner)):
            return lists.Merged()
        return lists.take_in(connection, seen.rows, delivery)

    with switching.prepared(ctx, states_of, merge) as (connection, switch):
        _record_coverage(connection, new, delivery, seen.span)
        known = bool(files.live_imports(connection, new.file_id))
        if known and delivery.searched and not seen.count:  # A quiet poll adds no row.
            return [new.id]
        made = switch.make(connection)
        if not known:  # Otherwise it may have been moved since.
            # In a list of products each row speaks for itself, whoever the file is said to belong to.
            owned = set() if seen.rows and not seen.lone else delivery.owner.tags()
            made += files.set_owner(connection, new.file_id, owned)
            served |= reach.of_tags(connection, owned) if seen.count else set()
        made += [change for layout in delivery.layouts.items() for change in layouts.put(connection, *layout)]
        files.summarise(connection, new.id, seen.count, [*switch.clashes, *problems, *seen.problems()])
        products.mark_outdated(connection, served)
        served |= {change.name for change in made if change.subject == "product"}
        if delivery.automatic:
            return [one for one in switch.states if one != new.id]
        served |= statements.served(connection, [new.id])
        about = f"{delivery.name} ({delivery.as_typed})" if delivery.as_typed else delivery.name
        history.record(connection, "import", made, concerns=served, about=about, import_id=new.id)
        return files.abandoned(connection, datetime.now(UTC) - ABANDONED_AFTER)


def _record_coverage(connection: Connection, new: Import, delivery: Delivery, span: Span | None) -> None:
    if delivery.searched:
        if delivery.covers:
            notes.cover(connection, tags.mention(delivery.searched), delivery.covers)
    elif delivery.covers and delivery.owner.product:
        notes.cover(connection, tags.file(new.file_id), delivery.covers)
    elif span:
        notes.cover(connection, tags.import_(new.id), span)


def _discard(ctx: AppContext, import_ids: Iterable[int]) -> None:
    for import_id in import_ids:
        more = True
        while more:
            with ctx.database.write() as connection:
                take_turns(connection, "evidence")
                more = records.discard_some(connection, import_id)


def describe(ctx: AppContext, file_id: int, import_ids: Sequence[int] = ()) -> Ingested:
    """The file as it last came. Its products are those of these imports, or else of all that are live."""
    with ctx.database.read() as connection:
        last = files.get(connection, file_id)
        archived = reach.of_imports(connection, import_ids or files.live_imports(connection, file_id))
        return Ingested(
            id=file_id,
            file=last.name,
            kind=last.kind,
            format=last.format,
            records=last.records,
            unmatched=reach.count_unmatched(connection, last.id),
            products=tuple(sorted(name for name in archived if not archived[name])),
            problems=last.problems,
            duplicate_of=files.same_content(connection, last),
        )
