"""The shops' books, and whose each account is."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from sqlalchemy import ColumnElement, Connection, Select, Table, bindparam, delete, insert, select, tuple_, union

from xuanpin.infra.bulk import Bulk
from xuanpin.products import history, tags
from xuanpin.products.tables import product_tags, products
from xuanpin.results.tables import account_tags, accounts, forecasts, mapped_skus, shop_books
from xuanpin_contracts.results import Account, Forecast, Sales, ShopBook

Key = tuple[str, int]
"""An account's shop and number."""

_KEY = tuple_(accounts.c.shop, accounts.c.number)
_ABSENT = select(products.c.id).where(products.c.absent)
_SHOPS = select(shop_books).order_by(shop_books.c.shop)
_ITS_NAMES = union(
    *(select(table.c.tag).where(table.c.product_id == bindparam("product")) for table in (product_tags, mapped_skus))
)


def shops(connection: Connection) -> dict[str, ShopBook]:
    return {shop: ShopBook.model_validate_json(body) for shop, body in connection.execute(_SHOPS)}


@dataclass(frozen=True)
class Books:
    """A platform's, ready to be written."""

    platform: str
    writes: Sequence[Bulk]


def as_rows(connection: Connection, platform: str, books: Iterable[tuple[ShopBook, Sequence[Account]]]) -> Books:
    rows: dict[Table, list[dict[str, object]]] = defaultdict(list)
    for book, its_accounts in books:
        rows[shop_books].append({"shop": book.shop, "body": book.model_dump_json()})
        for number, account in enumerate(its_accounts):
            key = {"shop": book.shop, "number": number}
            rows[accounts].append({**key, "body": account.model_dump_json()})
            for place, name in enumerate(account.goods.names):
                rows[account_tags].append({**key, "place": place, "tag": tags.name(name)})
    return Books(platform, [Bulk(connection.dialect, insert(table), rows[table]) for table in rows])


def replace_books(connection: Connection, books: Books) -> None:
    connection.execute(delete(shop_books).where(shop_books.c.shop.startswith(books.platform)))
    for bulk in books.writes:
        bulk.write(connection)


def owners(connection: Connection, *where: ColumnElement[bool]) -> dict[Key, str]:
    """Each account's product. A name is of the product that it was mapped to, that alone has it, or whose id it is."""
    query = (
        select(account_tags, mapped_skus.c.product_id.label("mapped"), product_tags.c.product_id)
        .outerjoin_from(
            account_tags,
            mapped_skus,
            (mapped_skus.c.tag == account_tags.c.tag) & mapped_skus.c.product_id.not_in(_ABSENT),
        )
        .outerjoin(product_tags, product_tags.c.tag == account_tags.c.tag)
        .where(*where)
    )
    claims: dict[tuple[Key, int, str], set[str]] = defaultdict(set)
    for row in connection.execute(query):
        if product_id := row.mapped or row.product_id:
            claims[(row.shop, row.number), row.place, row.tag].add(product_id)
    found: dict[Key, str] = {}
    for (key, _, tag), claimants in sorted(claims.items()):
        named = claimants if len(claimants) == 1 else {each for each in claimants if tags.name(each) == tag}
        if len(named) == 1:
            found.setdefault(key, named.pop())
    return found


def sellers_on(connection: Connection, shop: str) -> set[str]:
    """The products that a shop sells or, given only a platform, that any of its shops do."""
    return set(owners(connection, account_tags.c.shop.startswith(shop)).values())


def owners_by_name(connection: Connection, names: Sequence[str] | Select[str]) -> dict[Key, str]:
    """Of the accounts that have one of these tags."""
    named = account_tags.alias()
    keys = select(named.c.shop, named.c.number).where(named.c.tag.in_(names))
    return owners(connection, tuple_(account_tags.c.shop, account_tags.c.number).in_(keys))


def unowned(connection: Connection, owned: Iterable[Key]) -> Iterator[Account]:
    taken = set(owned)
    for shop, number, body in connection.execute(select(accounts).order_by(accounts.c.shop, accounts.c.number)):
        if (shop, number) not in taken:
            yield Account.model_validate_json(body)


def sales_of(connection: Connection, product_id: str, until: date | None = None) -> Sales:
    """Orders later than `until` are left out, and so is what a shop has learned if it has any."""
    if not (books := shops(connection)):
        return Sales()
    names = list(connection.scalars(_ITS_NAMES, {"product": product_id}))
    keys = [key for key, owner in owners_by_name(connection, names).items() if owner == product_id]
    bodies = connection.scalars(select(accounts.c.body).where(_KEY.in_(keys))) if keys else ()
    its = [Account.model_validate_json(body) for body in bodies]
    planned = select(forecasts.c.body).where(forecasts.c.product_id == product_id).order_by(forecasts.c.plan_id)
    kept = [Forecast.model_validate_json(body) for body in connection.scalars(planned)] if its else []
    if until:
        then = {"last_day": until, "recent": {}}
        books = {name: book.model_copy(update=then) if book.last_day > until else book for name, book in books.items()}
        its = [a.model_copy(update={"days": {d: t for d, t in a.days.items() if d <= until}}) for a in its]
        kept = [forecast for forecast in kept if forecast.kept_on and forecast.kept_on <= until]
    its = [account for account in its if account.days]
    counted_at = {
        change.after["stock"]: entry.at
        for entry, change in history.of_products(connection, [product_id] if its else [])
        if "stock" in change.after and not entry.undone and entry.action not in ("undo", "remove")
    }
    return Sales(books, its, kept, counted_at)


def keep_forecast(connection: Connection, plan_id: int, product_id: str, forecast: Forecast) -> None:
    connection.execute(
        insert(forecasts).values(plan_id=plan_id, product_id=product_id, body=forecast.model_dump_json())
    )


def drop_forecasts(connection: Connection, plan_id: int) -> list[str]:
    """Gives their products."""
    dropped = delete(forecasts).where(forecasts.c.plan_id == plan_id).returning(forecasts.c.product_id)
    return list(connection.scalars(dropped))


def mapped(connection: Connection) -> dict[str, str]:
    query = select(mapped_skus.c.sku, mapped_skus.c.product_id).order_by(mapped_skus.c.tag)
    return dict(connection.execute(query).all())


def mapped_to(connection: Connection, sku: str) -> str | None:
    return connection.scalars(select(mapped_skus.c.product_id).where(mapped_skus.c.tag == tags.name(sku))).first()


def map_sku(connection: Connection, sku: str, product_id: str | None) -> None:
    connection.execute(delete(mapped_skus).where(mapped_skus.c.tag == tags.name(sku)))
    if product_id:
        connection.execute(insert(mapped_skus).values(tag=tags.name(sku), sku=sku, product_id=product_id))


def is_sold(connection: Connection, sku: str) -> bool:
    return connection.scalar(select(account_tags.c.tag).where(account_tags.c.tag == tags.name(sku))) is not None
