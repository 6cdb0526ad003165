"""A table's columns, and what each was read as."""

from xuanpin_contracts.base import Contract

IGNORE = "ignore"
"""In place of a field: the seller says that the column is not to be read."""


class Column(Contract):
    """`number` counts from 1. `field` is None for a column that was not understood."""

    number: int
    header: str
    field: str | None = None
    samples: tuple[str, ...] = ()
