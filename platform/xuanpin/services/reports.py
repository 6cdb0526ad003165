"""Reading stored reports."""

from collections.abc import Collection, Iterable, Iterator

from xuanpin.shop import Shop
from xuanpin.store import products, reports
from xuanpin_contracts.errors import NotFound
from xuanpin_contracts.report import RankingRow, Report


def version_count(shop: Shop, product_id: str) -> int:
    with shop.database.read() as connection:
        if latest := reports.latest(connection, product_id):
            return latest.version
        products.get(connection, product_id)
    return 0


def latest_version(shop: Shop, product_id: str) -> int:
    if version := version_count(shop, product_id):
        return version
    raise NotFound("error.no_report", product_id=product_id)


def get_report(shop: Shop, product_id: str, version: int | None = None) -> Report:
    """The latest, unless a version is named."""
    number = latest_version(shop, product_id) if version is None else version
    with shop.database.read() as connection:
        if report := reports.find(connection, product_id, number):
            return report
    newest = latest_version(shop, product_id)
    raise NotFound("error.no_version", product_id=product_id, version=version, newest=newest)


def ranking(shop: Shop, only: Collection[str] | None = None) -> list[RankingRow]:
    """Best first, without archived products and excluded brands."""
    with shop.database.read() as connection:
        rows = reports.ranked(connection, without_brands=shop.settings.excluded_brands)
    wanted = None if only is None else set(only)
    return [row for _, row in rows if wanted is None or row.product_id in wanted]


def reports_of(shop: Shop, rows: Iterable[RankingRow]) -> Iterator[Report]:
    """One at a time: a long ranking's reports do not fit in memory together."""
    return (get_report(shop, row.product_id, row.version) for row in rows)


def ranking_after(shop: Shop, rank_key: str, limit: int) -> list[tuple[str, RankingRow]]:
    """One stretch of the ranking, each row with the key from which to go on. The first starts from an empty key."""
    with shop.database.read() as connection:
        return reports.ranked(connection, without_brands=shop.settings.excluded_brands, after=rank_key, limit=limit)
