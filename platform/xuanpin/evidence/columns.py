"""What the seller says that a column is. It is remembered for every later file with the same headers."""

from collections.abc import Iterable, Sequence

from xuanpin.evidence.store import layouts
from xuanpin.infra.context import AppContext
from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.columns import Column
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.tables.layouts import header_key, header_set, told_fields


def with_remembered(ctx: AppContext, options: ReadOptions) -> ReadOptions:
    with ctx.database.read() as connection:
        return options.model_copy(update={"remembered": layouts.every(connection)})


def to_remember(tables: Iterable[Sequence[Column]], options: ReadOptions) -> dict[str, dict[str, str]]:
    every = ([column.header for column in table] for table in tables if options.columns)
    return {header_set(headers): told_fields(headers, options) for headers in every}


def absent_headers(tables: Sequence[Sequence[Column]], options: ReadOptions) -> dict[str, Remark]:
    """Those that the seller named and no table has: most likely mistyped."""
    found = {header_key(column.header) for table in tables for column in table}
    absent = (header for header in options.columns if tables and header_key(header) not in found)
    return {header: remark("read.no_such_header", header=header) for header in absent}


def told_of(columns: Sequence[Column], options: ReadOptions) -> dict[str, str]:
    told = told_fields([column.header for column in columns], options)
    return {column.header: told[key] for column in columns if (key := header_key(column.header)) in told}
