"""Looking through the stored files and notes."""

from xuanpin.evidence.labels import product_notes
from xuanpin.evidence.store import files, notes
from xuanpin.evidence.store.files import File
from xuanpin.infra.context import AppContext
from xuanpin.infra.paging import Paged, paged
from xuanpin_contracts.base import Contract
from xuanpin_contracts.evidence import Scope, fold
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


def newest_files(ctx: AppContext, limit: int) -> list[File]:
    with ctx.database.read() as connection:
        return [files.get(connection, file_id) for file_id in files.newest_files(connection, limit)]


def first_records(ctx: AppContext, file_id: int, limit: int) -> list[Contract]:
    with ctx.database.read() as connection:
        model = KINDS[files.get(connection, file_id).kind].record
        return [model.model_validate_json(body) for body in files.first_records(connection, file_id, limit)]
