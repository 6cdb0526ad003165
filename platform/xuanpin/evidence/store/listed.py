"""What the stored sheets and Amazon exports say of products."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, select

from xuanpin.evidence.tables import files, holdings, imports, live_with, record_tags, records
from xuanpin.infra.batches import batches
from xuanpin.products import tags

LISTS = ("candidates", "listings")
"""The kinds of file that bring products."""


class Listed(NamedTuple):
    tag: str
    import_id: int
    file: str
    kind: str
    key: str
    body: str


_LISTED = (
    select(record_tags.c.tag, imports.c.id, files.c.name, record_tags.c.kind, records.c.key, records.c.body)
    .join_from(record_tags, records)
    .join(holdings)
    .join(imports)
    .join(files)
    .where(record_tags.c.kind.in_(LISTS), ~files.c.automatic)
    .order_by(imports.c.id)
)


def live(connection: Connection, names: Collection[str], states: Mapping[int, str]) -> dict[str, list[Listed]]:
    """Once these imports have these states. By the id or ASIN under which each is listed, oldest first."""
    by_tag = {tags.product(name): name for name in names}
    found: dict[str, list[Listed]] = {name: [] for name in names}
    for some in batches(by_tag):
        for row in connection.execute(_LISTED.where(record_tags.c.tag.in_(some), live_with(states))):
            found[by_tag[row.tag]].append(Listed(*row))
    return found


def in_imports(connection: Connection, import_ids: Collection[int]) -> Iterator[Listed]:
    for some in batches(import_ids):
        yield from (Listed(*row) for row in connection.execute(_LISTED.where(imports.c.id.in_(some))).all())
