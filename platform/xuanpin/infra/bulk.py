"""Many rows, bound to their statement before the transaction that writes them. Binding takes as long as writing."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Delete, Dialect, Insert, Update


class Bulk:
    """Each row gives every parameter, since a column's default in Python is not applied."""

    def __init__(
        self, dialect: Dialect, statement: Insert | Update | Delete, rows: Sequence[Mapping[str, Any]]
    ) -> None:
        self._sql, self._rows = "", list[Any]()
        if not rows:
            return
        compiled = statement.compile(dialect=dialect, column_keys=list(rows[0]))
        names = compiled.positiontup or list(compiled.params)
        binders = [compiled.binds[name].type.dialect_impl(dialect).bind_processor(dialect) for name in names]
        self._sql = compiled.string
        for row in rows:
            values = tuple(bind(row[name]) if bind else row[name] for name, bind in zip(names, binders, strict=True))
            self._rows.append(values if compiled.positional else dict(zip(names, values, strict=True)))

    def write(self, connection: Connection) -> None:
        if self._rows:
            connection.exec_driver_sql(self._sql, self._rows)
