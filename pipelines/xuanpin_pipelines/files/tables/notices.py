"""Says which columns were not read, where that could have changed the advice."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.columns import Column
from xuanpin_pipelines.files.tables.layouts import Layout, header_key
from xuanpin_pipelines.files.tables.synonyms import COST, HINTS
from xuanpin_pipelines.files.values.spelling import shorten

_MOST_NAMED = 12
_VITAL = ("author", "published_at", "sold")
"""Without these no crisis is found and no demand is measured, so any column that was passed over may be the one."""


def notices(layout: Layout, columns: Sequence[Column]) -> Iterator[Remark]:
    """In a table that the seller types, every column is meant to be read. An export has many that do not matter."""
    unread = [column for column in columns if column.field is None]
    if layout.typed:
        yield from (_unknown(layout, column) for column in unread)
        return
    found = {column.field for column in columns}
    unread = [column for column in unread if column.samples and column.header]
    for fields, hint in HINTS.items():
        if fields[0] in layout.columns and found.isdisjoint(fields):
            likely = [column for column in unread if hint.search(header_key(column.header))]
            if names := [shorten(column.header) for column in likely or unread * (fields[0] in _VITAL)]:
                yield remark("read.field_not_found", field=fields[0], names=names[:_MOST_NAMED])
    costs = [shorten(column.header) for column in unread if COST.search(header_key(column.header))]
    if costs and layout.kind in ("listings", "offers"):
        yield remark("read.seller_columns_ignored", names=", ".join(costs[:_MOST_NAMED]))


def _unknown(layout: Layout, column: Column) -> Remark:
    if not column.header:
        return remark("read.no_header_cell", number=column.number)
    key, name = header_key(column.header[:100]), shorten(column.header)
    close = get_close_matches(key, layout.fields_by_key, n=1, cutoff=0.7)
    field = "price_th" if key in ("price", "售价", "价格") else layout.fields_by_key[close[0]][0] if close else ""
    if field in layout.columns:
        chinese = next((name for name in layout.columns[field].split("|") if not name.isascii()), field)
        return remark("read.misspelt_column", name=name, field=field, chinese_field=chinese)
    return remark("read.unknown_column", name=name)
