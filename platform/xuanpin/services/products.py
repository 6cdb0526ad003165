"""Keeping the list of products."""

from collections.abc import Mapping

from xuanpin.services.ingest import Ingested, Owner, batches, describe
from xuanpin.services.watch import watch
from xuanpin.shop import Shop
from xuanpin.store import files, notes, products, records
from xuanpin.store.database import take_turns
from xuanpin.store.products import Product
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.product import Candidate
from xuanpin_pipelines.sources.candidates import edit_candidate
from xuanpin_pipelines.sources.values import parse_asin


def product_ids(shop: Shop) -> list[str]:
    """All but the archived."""
    with shop.database.read() as connection:
        return products.active_ids(connection)


def get_product(shop: Shop, product_id: str) -> Product:
    with shop.database.read() as connection:
        return products.get(connection, product_id)


def identify(shop: Shop, text: str) -> Candidate:
    """The product that an id, an ASIN or a product URL names, stored or not."""
    with shop.database.read() as connection:
        if known := products.find(connection, text):
            return known.sheet
    if not (found := parse_asin(text)):
        raise BadInput("error.unknown_target", text=text)
    asin, site = found
    named = Candidate(product_id=asin, asin=asin)
    return named.model_copy(update={"site": site}) if site else named


def add_product(shop: Shop, product: Candidate) -> None:
    """Asking for an archived product by name brings it back. Stored figures stay as they are."""
    identity = product.model_dump(include={"product_id", "asin", "site"}, exclude_none=True)
    with shop.database.write() as connection:
        take_turns(connection, "evidence")
        products.put(connection, Candidate(**identity))
        products.set_flags(connection, product.product_id, archived=False)


def edit_product(shop: Shop, product_id: str, cells: Mapping[str, str]) -> Candidate:
    """`cells` are typed as in the candidates sheet; a blank one clears its figure."""
    with shop.database.write() as connection:
        take_turns(connection, "evidence")
        edited = edit_candidate(products.get(connection, product_id, lock=True).sheet, cells)
        if edited.product_id != product_id:
            raise BadInput("error.id_is_fixed")
        product = products.put(connection, Candidate(**dict(edited)))
        notes.learn_keywords(connection, product.keywords)
    watch(shop, [product_id])
    return product


def set_watched(shop: Shop, product_id: str, watched: bool) -> None:
    """A watched product's keywords are polled on Xiaohongshu while the server runs."""
    with shop.database.write() as connection:
        products.set_flags(connection, product_id, watched=watched)


def set_archived(shop: Shop, product_id: str, archived: bool) -> None:
    """An archived product is left out of runs and rankings. Its evidence and reports are kept."""
    with shop.database.write() as connection:
        products.set_flags(connection, product_id, archived=archived)


def unmatched_files(shop: Shop) -> list[Ingested]:
    """Files with records that serve no product, newest first."""
    with shop.database.read() as connection:
        ids = files.with_unmatched(connection)
    return [describe(shop, file_id) for file_id in ids]


def assign_file(shop: Shop, file_id: int, *, product: str | None = None, group: str | None = None) -> Ingested:
    """Says whose a stored file is, as `--product` or `--group` would have at its import."""
    if bool(product) == bool(group):
        raise BadInput("error.product_or_group")
    with shop.database.write() as connection:
        take_turns(connection, "evidence")
        file = files.get(connection, file_id)
        if file.kind == "candidates" or (file.kind == "listings" and file.records > 1):
            raise BadInput("error.list_not_assignable", name=file.name)
        if product:
            products.get(connection, product)
        owner = Owner(product=product, group=group).tags()
        for ids in batches(records.in_file(connection, file_id)):
            records.tag(connection, file.kind, ((tag, record_id) for tag in owner for record_id in ids))
            notes.share_with_comments(connection, ids)
            products.note_new_evidence(connection, ids)
    assigned = describe(shop, file_id)
    watch(shop, assigned.products)
    return assigned
