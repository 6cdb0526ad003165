"""Adding and changing products by hand. It makes no report."""

from collections.abc import Mapping, Sequence

from xuanpin.evidence import lists
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.products import history
from xuanpin.products import store as products
from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import BadInput, Stale
from xuanpin_contracts.product import Candidate


def add_products(ctx: AppContext, named: Sequence[Candidate]) -> None:
    """Asking for an archived product by name brings it back. Stored figures stay as they are."""
    with ctx.database.write() as connection:
        take_turns(connection, "evidence")
        stored, wanted = products.find_all(connection, [product.product_id for product in named]), {}
        for product in named:
            cells = {name: value for name, value in products.given(product).items() if value}
            if (known := stored.get(product.product_id)) and not known.absent:
                cells = {name: cells[name] for name in cells.keys() & {"asin", "site"}}
            wanted[product.product_id] = cells | {"standing": "active"}
        history.record(connection, "add", lists.revise(connection, wanted))


def store_change(
    ctx: AppContext,
    product_id: str,
    cells: Mapping[str, str] = {},
    shown: Mapping[str, str] = {},
    *,
    watched: bool | None = None,
    archived: bool | None = None,
) -> None:
    """`cells` are typed as in the candidates sheet; a blank one clears its figure.

    `shown` is those cells as the editor saw them. If someone else has changed one of the same cells since, nothing is
    stored, and the error gives both values.
    """
    fields: lists.Fields = {} if watched is None else {"watched": watched}
    if archived is not None:
        fields["standing"] = "archived" if archived else "active"
    with ctx.database.write() as connection:
        take_turns(connection, "evidence")
        stored = products.get(connection, product_id, lock=True).sheet
        fields |= dict(_edited(stored, cells, shown)) if cells else {}
        history.record(connection, "edit", lists.revise(connection, {product_id: fields}))


def _edited(stored: Candidate, cells: Mapping[str, str], shown: Mapping[str, str]) -> Candidate:
    from xuanpin_pipelines.files.readers.candidates import candidate_cells, edit_candidate  # Slow to import.

    edited = edit_candidate(stored, cells)
    if edited.product_id != stored.product_id:
        raise BadInput("error.id_is_fixed")
    now, typed = candidate_cells(stored), candidate_cells(edited)
    seen = candidate_cells(edit_candidate(stored, shown)) if shown else now
    if clashes := [
        remark("history.edit_clash", column=column, stored=now[column] or None, typed=typed[column] or None)
        for column in now
        # A form may give a list's items in another order.
        if now[column] != typed[column] and set(now[column].split("; ")) != set(seen[column].split("; "))
    ]:
        raise Stale("error.several", causes=clashes)
    return edited
