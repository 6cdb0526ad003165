"""A product's field as a person reads it."""

from typing import Any

from xuanpin_contracts.product import Candidate


def shown(column: str, value: Any) -> str | None:
    """As its cell in the candidates sheet. None when it is blank."""
    from xuanpin_pipelines.files.readers.candidates import candidate_cells

    if value in (None, ()):
        return None
    cells = candidate_cells(Candidate(product_id="-").model_copy(update={column: value}))
    return cells.get(column) or str(value)
