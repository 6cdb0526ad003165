"""Keeping the books, and saying whose goods are. Each marks the products whose reports it changes as outdated."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.products import history
from xuanpin.products import store as products
from xuanpin.products.history import Change
from xuanpin.results import store
from xuanpin_contracts.errors import NotFound
from xuanpin_pipelines.results.rates import shop_rates


def rebook(connection: Connection, books: store.Books) -> None:
    """Call it in the transaction that changes the rows from which they were kept."""

    def learned() -> dict[str, object]:
        return {name: rates for name, book in store.shops(connection).items() if (rates := shop_rates(book))}

    sellers, rates = store.sellers_on(connection, books.platform), learned()
    store.replace_books(connection, books)
    sellers |= store.sellers_on(connection, books.platform)
    products.mark_outdated(connection, products.EVERY if learned() != rates else sellers)


@contextmanager
def following_owners(connection: Connection) -> Iterator[set[str]]:
    """Marks the products that gain or lose an account within it. Afterwards the set holds them."""
    before, moved = store.owners(connection).items(), set[str]()
    yield moved
    moved.update(product_id for _, product_id in before ^ store.owners(connection).items())
    products.mark_outdated(connection, moved)


def map_sku(ctx: AppContext, sku: str, product_id: str | None) -> list[str]:
    """Gives all that is sold under that name to the product or, with None, takes that back. Gives those it affects."""
    with ctx.database.write() as connection:
        take_turns(connection, "evidence")
        if product_id is not None:
            products.get(connection, product_id)
            if not store.is_sold(connection, sku):
                raise NotFound("result.no_such_sku", sku=sku[:100])
        made, affected = set_owner(connection, sku, product_id)
        if product_id is None and not made:
            raise NotFound("result.not_mapped", sku=sku[:100])
        history.record(connection, "map", made, concerns=affected, about=sku)
    return sorted(affected)


def set_owner(connection: Connection, sku: str, product_id: str | None) -> tuple[list[Change], set[str]]:
    before = store.mapped_to(connection, sku)
    with following_owners(connection) as affected:
        store.map_sku(connection, sku, product_id)
    made = [Change("sku", sku, {"product": before}, {"product": product_id})] if before != product_id else []
    return made, affected
