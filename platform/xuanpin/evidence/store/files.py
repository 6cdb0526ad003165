"""The files, pushes and fetches that evidence came in."""

from dataclasses import dataclass
from datetime import UTC, datetime

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, exists, func, select, update

from xuanpin.evidence.tables import files, record_tags, records
from xuanpin.infra.database import upsert
from xuanpin.products import tags
from xuanpin.products.tables import product_tags, products
from xuanpin_contracts.errors import NotFound
from xuanpin_contracts.evidence import EvidenceKind, Problem, Reading

_PROBLEMS = TypeAdapter(tuple[Problem, ...])
_held = record_tags.alias()
_SERVES = exists().where(record_tags.c.record_id == _held.c.record_id, product_tags.c.tag == record_tags.c.tag)


@dataclass(frozen=True)
class File:
    id: int
    key: str
    name: str
    kind: EvidenceKind
    format: str
    records: int
    problems: tuple[Problem, ...]
    imported_at: datetime
    content_digest: str | None
    options_digest: str | None


def _select(connection: Connection, *where: ColumnElement[bool]) -> list[File]:
    rows = connection.execute(select(files).where(*where).order_by(files.c.id.desc())).mappings()
    return [File(**{**row, "problems": _PROBLEMS.validate_json(row["problems"])}) for row in rows]


def find(connection: Connection, key: str) -> File | None:
    return next(iter(_select(connection, files.c.key == key)), None)


def get(connection: Connection, file_id: int) -> File:
    if 0 < file_id < 2**63 and (found := _select(connection, files.c.id == file_id)):
        return found[0]
    raise NotFound("error.no_stored_file", file_id=file_id)


def begin(connection: Connection, key: str, name: str, reading: Reading) -> int:
    values = {
        "name": name,
        "kind": reading.kind,
        "format": reading.format,
        "records": len(reading.records),
        "problems": _PROBLEMS.dump_json(reading.problems).decode(),
        "imported_at": datetime.now(UTC),
        "options_digest": None,
    }
    insert = (
        upsert(connection, files).values(key=key, **values).on_conflict_do_update(index_elements=["key"], set_=values)
    )
    return int(connection.execute(insert.returning(files.c.id)).scalar_one())


def finish(connection: Connection, file_id: int, content_digest: str, options_digest: str) -> None:
    connection.execute(
        update(files).where(files.c.id == file_id).values(content_digest=content_digest, options_digest=options_digest)
    )


def products_served(connection: Connection, file_id: int) -> list[str]:
    """The active products that the file is evidence for."""
    its_tags = (
        select(record_tags.c.tag)
        .join_from(_held, record_tags, _held.c.record_id == record_tags.c.record_id)
        .where(_held.c.tag == tags.file(file_id))
    )
    served = (
        select(products.c.id)
        .join_from(product_tags, products)
        .where(product_tags.c.tag.in_(its_tags), ~products.c.archived)
    )
    return sorted(set(connection.scalars(served)))


def count_unmatched(connection: Connection, file_id: int) -> int:
    """The file's records that serve no product."""
    unmatched = select(func.count()).select_from(_held).where(_held.c.tag == tags.file(file_id), ~_SERVES)
    return connection.execute(unmatched).scalar_one()


def with_unmatched(connection: Connection) -> list[int]:
    """Newest first."""
    found = connection.scalars(select(_held.c.tag).where(_held.c.tag.startswith(tags.FILE), ~_SERVES).distinct())
    return sorted((int(tag.removeprefix(tags.FILE)) for tag in found), reverse=True)


def newest_files(connection: Connection, limit: int) -> list[int]:
    return list(connection.scalars(select(files.c.id).order_by(files.c.imported_at.desc()).limit(limit)))


def first_records(connection: Connection, file_id: int, limit: int) -> list[str]:
    """Their JSON."""
    held = select(records.c.body).join_from(record_tags, records).where(record_tags.c.tag == tags.file(file_id))
    return list(connection.scalars(held.order_by(record_tags.c.record_id).limit(limit)))
