"""The files, pushes and fetches that evidence came in. Each has an owner, and an import for each time that it came."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Literal

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, Insert, bindparam, delete, exists, insert, select, update

from xuanpin.evidence.tables import LIVE, file_tags, files, imports
from xuanpin.infra.database import upsert_in
from xuanpin.products.history import Change
from xuanpin_contracts.errors import NotFound
from xuanpin_contracts.evidence import EvidenceKind, Problem, Reading

State = Literal["staged", "live", "replaced", "removed"]
_PROBLEMS = TypeAdapter(tuple[Problem, ...])
_ADD_IMPORT = insert(imports).returning(imports.c.id)
_LIVE_IMPORTS = select(imports.c.id).where(imports.c.file_id == bindparam("file"), LIVE)
_later = imports.alias()
IS_LATEST = LIVE & ~exists().where(
    _later.c.file_id == imports.c.file_id, _later.c.id > imports.c.id, _later.c.state == "live"
)


@dataclass(frozen=True)
class Import:
    id: int
    file_id: int
    state: State
    kind: EvidenceKind
    format: str
    records: int
    problems: tuple[Problem, ...]
    imported_at: datetime
    content_digest: str
    options_digest: str
    name: str


def _select(connection: Connection, *where: ColumnElement[bool], limit: int | None = None) -> list[Import]:
    """Newest first."""
    query = select(imports, files.c.name).join(files).where(*where).order_by(imports.c.id.desc()).limit(limit)
    rows = connection.execute(query).mappings()
    return [Import(**{**row, "problems": _PROBLEMS.validate_json(row["problems"])}) for row in rows]


def last_import(connection: Connection, key: str) -> Import | None:
    """The file's latest live import or, when it has none, the last that was removed."""
    for state in ("live", "removed"):
        if found := _select(connection, files.c.key == key, imports.c.state == state, limit=1):
            return found[0]
    return None


def get(connection: Connection, file_id: int) -> Import:
    """The file's latest import."""
    if 0 < file_id < 2**63 and (found := _select(connection, imports.c.file_id == file_id, LIVE, limit=1)):
        return found[0]
    raise NotFound("error.no_stored_file", file_id=file_id)


def live_imports(connection: Connection, file_id: int, content_digest: str | None = None) -> list[int]:
    """With a digest, only those of that content and those that hold nothing."""
    query = _LIVE_IMPORTS
    if content_digest:
        query = query.where((imports.c.content_digest == content_digest) | (imports.c.records == 0))
    return list(connection.scalars(query, {"file": file_id}))


def standing_imports(connection: Connection, file_id: int) -> list[int]:
    standing = imports.c.state.in_(("live", "replaced"))
    return list(connection.scalars(select(imports.c.id).where(imports.c.file_id == file_id, standing)))


def states_beside(connection: Connection, import_id: int) -> dict[int, State]:
    """Of each finished import of the same file."""
    file_id = select(_later.c.file_id).where(_later.c.id == import_id).scalar_subquery()
    query = select(imports.c.id, imports.c.state).where(imports.c.file_id == file_id, imports.c.state != "staged")
    return dict(connection.execute(query).all())


def newest(connection: Connection, before: int | None, limit: int, *, automatic: bool) -> list[Import]:
    """Each file's latest import. `before` is an import's id."""
    where = [imports.c.id < before] if before else []
    return _select(connection, IS_LATEST, *where, *([] if automatic else [~files.c.automatic]), limit=limit)


def same_content(connection: Connection, of: Import) -> str | None:
    """The name of another file that came earlier with the very same bytes."""
    same = (imports.c.content_digest == of.content_digest, imports.c.file_id != of.file_id, imports.c.id < of.id)
    return next((found.name for found in _select(connection, LIVE, ~files.c.automatic, *same, limit=1)), None)


def begin(
    connection: Connection, reading: Reading, *, key: str, name: str, automatic: bool, content: str, read_as: str
) -> Import:
    """Nothing that a staged import holds is seen."""
    file_id = name_file(connection, key=key, name=name, automatic=automatic)
    import_id = add_import(connection, file_id, reading.kind, reading.format, content, read_as)
    return _select(connection, imports.c.id == import_id)[0]


def name_file(connection: Connection, *, key: str, name: str, automatic: bool) -> int:
    """Its id, whether it is new or not. Others who bring it wait until this transaction ends."""
    values = {"key": key, "name": name, "automatic": automatic}
    file_id: int = connection.execute(_naming(connection.dialect.name), values).scalar_one()
    return file_id


@cache
def _naming(dialect: str) -> Insert:
    new = upsert_in(dialect, files)
    return new.on_conflict_do_update(index_elements=["key"], set_={"name": new.excluded.name}).returning(files.c.id)


def add_import(
    connection: Connection, file_id: int, kind: EvidenceKind, format: str, content: str, read_as: str, live: int = 0
) -> int:
    """It is staged, unless the number of its records that are `live` at once is given."""
    values: dict[str, object] = {
        "file_id": file_id,
        "state": "live" if live else "staged",
        "kind": kind,
        "format": format,
        "records": live,
    }
    values |= {"problems": "[]", "imported_at": datetime.now(UTC), "content_digest": content, "options_digest": read_as}
    import_id: int = connection.execute(_ADD_IMPORT, values).scalar_one()
    return import_id


def summarise(connection: Connection, import_id: int, records: int, problems: Iterable[Problem]) -> None:
    values = {"records": records, "problems": _PROBLEMS.dump_json(tuple(problems)).decode()}
    connection.execute(update(imports).where(imports.c.id == import_id).values(values))


def set_states(connection: Connection, wanted: Mapping[int, State]) -> list[Change]:
    """One row an import, however many records it holds: that is what makes it all or none. See `switching`."""
    made = []
    for import_id, state in wanted.items():
        this = imports.c.id == import_id
        was = connection.scalar(select(imports.c.state).where(this))
        connection.execute(update(imports).where(this).values(state=state))
        made.append(
            Change("import", str(import_id), {"state": "removed" if was == "staged" else was}, {"state": state})
        )
    return made


def removed_imports(connection: Connection) -> set[int]:
    return set(connection.scalars(select(imports.c.id).where(imports.c.state == "removed")))


def abandoned(connection: Connection, before: datetime) -> list[int]:
    return list(
        connection.scalars(select(imports.c.id).where(imports.c.state == "staged", imports.c.imported_at < before))
    )


def owner_tags(connection: Connection, file_id: int) -> list[str]:
    return sorted(connection.scalars(select(file_tags.c.tag).where(file_tags.c.file_id == file_id)))


def set_owner(connection: Connection, file_id: int, owner: Collection[str]) -> list[Change]:
    if (was := owner_tags(connection, file_id)) == sorted(owner):
        return []
    connection.execute(delete(file_tags).where(file_tags.c.file_id == file_id))
    if owner:
        connection.execute(insert(file_tags), [{"file_id": file_id, "tag": tag} for tag in owner])
    return [Change("file", str(file_id), {"owner": was}, {"owner": sorted(owner)})]
