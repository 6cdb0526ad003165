"""Keeping the list of products."""

from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.products import history
from xuanpin.products import store as products
from xuanpin.products.store import Product
from xuanpin.products.store import ProductEntry as ProductEntry
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.product import Candidate
from xuanpin_pipelines.files.values.amounts import parse_asin


def product_ids(ctx: AppContext) -> list[str]:
    """All but the archived."""
    with ctx.database.read() as connection:
        return products.active_ids(connection)


def get_product(ctx: AppContext, product_id: str) -> Product:
    with ctx.database.read() as connection:
        return products.get(connection, product_id)


def id_of(ctx: AppContext, text: str) -> str:
    """The id of the product with this id, ASIN, SKU or name. If there is none, the text as it is."""
    with ctx.database.read() as connection:
        found = products.find(connection, text) or products.called(connection, text)
    return found.sheet.product_id if found else text


def identify(ctx: AppContext, text: str) -> Candidate:
    """The product that an id, an ASIN or a product URL names, stored or not."""
    with ctx.database.read() as connection:
        if (known := products.find(connection, text)) and not known.absent:
            return known.sheet
    if not (found := parse_asin(text)):
        raise BadInput("error.unknown_target", text=text)
    asin, site = found
    named = Candidate(product_id=asin, asin=asin)
    return named.model_copy(update={"site": site}) if site else named


def set_watched(ctx: AppContext, product_id: str, watched: bool) -> None:
    """A watched product's keywords are polled on Xiaohongshu while the server runs."""
    _set(ctx, product_id, watched=watched)


def set_archived(ctx: AppContext, product_id: str, archived: bool) -> None:
    """An archived product is left out of runs and rankings. Its evidence and reports are kept."""
    _set(ctx, product_id, standing="archived" if archived else "active")


def _set(ctx: AppContext, product_id: str, **fields: object) -> None:
    with ctx.database.write() as connection:
        take_turns(connection, "evidence")
        products.get(connection, product_id)
        history.record(connection, "edit", products.revise(connection, {product_id: fields}))


def list_entries(ctx: AppContext, after: str, limit: int) -> list[ProductEntry]:
    with ctx.database.read() as connection:
        return products.page(connection, after, limit)


def get_entry(ctx: AppContext, product_id: str) -> ProductEntry:
    product = get_product(ctx, product_id)
    return ProductEntry(id=product_id, sheet=product.sheet, watched=product.watched, archived=product.archived)
