"""Keeping the list of products."""

from xuanpin.infra.context import AppContext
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
    return known.product_id if (known := _known(ctx, text, text)) else text


def _known(ctx: AppContext, product_id: str, name: str) -> Candidate | None:
    with ctx.database.read() as connection:
        found = products.find(connection, product_id)
        found = found if found and not found.absent else products.called(connection, name)
    return found.sheet if found else None


def identify(ctx: AppContext, text: str) -> Candidate:
    """The product that goes by this id, ASIN, SKU, name or URL. One that an ASIN or a URL names need not be stored."""
    asin, site = parse_asin(text) or (None, None)
    product = _known(ctx, text, asin or text) or (Candidate(product_id=asin, asin=asin) if asin else None)
    if product is None:
        raise BadInput("error.unknown_target", text=text)
    return product.model_copy(update={"site": site}) if site else product


def list_entries(ctx: AppContext, after: str, limit: int) -> list[ProductEntry]:
    with ctx.database.read() as connection:
        return products.page(connection, after, limit)


def get_entry(ctx: AppContext, product_id: str) -> ProductEntry:
    product = get_product(ctx, product_id)
    return ProductEntry(id=product_id, sheet=product.sheet, watched=product.watched, archived=product.archived)
