"""Looking through the stored files and notes."""

from datetime import datetime

from pydantic import Field
from sqlalchemy import Connection

from xuanpin.evidence.labels import product_notes
from xuanpin.evidence.past import owner_names
from xuanpin.evidence.store import files, notes, reach, records
from xuanpin.evidence.store.files import Import
from xuanpin.infra.context import AppContext
from xuanpin.infra.paging import Paged, paged
from xuanpin.products import tags
from xuanpin_contracts.base import Contract
from xuanpin_contracts.evidence import EvidenceKind, Scope, fold
from xuanpin_contracts.product import SheetRow
from xuanpin_contracts.sentiment import LabelledNote
from xuanpin_pipelines.files.kinds import KINDS


def search_notes(
    ctx: AppContext, product_id: str, kind: str, text: str, number: int | None
) -> tuple[Scope, Paged[tuple[str, LabelledNote]]]:
    """Newest first, each with the key that `correct_label` takes. `kind` is a label, `hazard`, or empty for all."""
    scope, every = product_notes(ctx, product_id)
    found = [note for note in reversed(every) if kind in ("", note.label) or (kind == "hazard" and note.hazards)]
    for word in map(fold, text.split()):
        found = [note for note in found if word in fold(f"{note.text}|{note.author or ''}")]
    return scope, paged(len(found), number, lambda start, stop: [(notes.key_of(n), n) for n in found[start:stop]])


class StoredFile(Contract):
    id: int
    name: str
    kind: EvidenceKind
    records: int
    problems: int
    imported_at: datetime
    owners: tuple[str, ...] = Field(description="The products and groups that it was given to")
    cursor: int = Field(exclude=True)


def list_files(
    ctx: AppContext, before: int | None = None, limit: int = 50, *, automatic: bool = False
) -> list[StoredFile]:
    """Newest first. `before` is a file's cursor, and `automatic` adds fetches and pushes."""
    with ctx.database.read() as connection:
        return [_stored(connection, last) for last in files.newest(connection, before, limit, automatic=automatic)]


def stored_file(ctx: AppContext, file_id: int) -> StoredFile:
    with ctx.database.read() as connection:
        return _stored(connection, files.get(connection, file_id))


def _stored(connection: Connection, last: Import) -> StoredFile:
    owner = files.owner_tags(connection, last.file_id)
    # A folder that is named after a product is shown as that product.
    by_folder = reach.of_tags(connection, [tag for tag in owner if tag.startswith(tags.folder(""))])
    names = {fold(name): name for name in (*owner_names(owner), *sorted(by_folder))}
    return StoredFile(
        id=last.file_id,
        name=last.name,
        kind=last.kind,
        records=last.records,
        problems=len(last.problems),
        imported_at=last.imported_at,
        owners=tuple(names.values()),
        cursor=last.id,
    )


def first_records(ctx: AppContext, file_id: int, limit: int) -> list[Contract]:
    with ctx.database.read() as connection:
        last = files.get(connection, file_id)
        model = SheetRow if last.kind == "candidates" else KINDS[last.kind].record
        return [model.model_validate_json(body) for body in records.first_held(connection, last.id, limit)]
