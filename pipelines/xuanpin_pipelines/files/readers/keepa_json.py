"""Keepa's product objects, from a saved reply or a live one. Field meanings follow keepacom/api_backend."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Listing, Problem, Reading
from xuanpin_contracts.money import Money
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.values.spelling import unescaped
from xuanpin_pipelines.files.values.units import SITE_CURRENCY

EPOCH = datetime(2011, 1, 1, tzinfo=UTC)
MONTH_IN_MINUTES = 30 * 24 * 60
RATINGS_HOLD_MONTHS = 3
AMAZON_PRICE, NEW_PRICE, SALES_RANK, RATING, REVIEW_COUNT, BUY_BOX = 0, 1, 3, 16, 17, 18
NO_DATA_TYPES = {3, 4}
"""Keepa's INACCESSIBLE and INVALID product types."""
SITE_OF_DOMAIN = {
    1: "amazon.com",
    2: "amazon.co.uk",
    3: "amazon.de",
    4: "amazon.fr",
    5: "amazon.co.jp",
    6: "amazon.ca",
    8: "amazon.it",
    9: "amazon.es",
    10: "amazon.in",
    11: "amazon.com.mx",
    12: "amazon.com.br",
}


class _Category(BaseModel):
    name: str | None = None


class _Stats(BaseModel):
    current: list[int | None] | None = None


class _Product(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    asin: str
    domain_id: int
    product_type: int | None = None
    parent_asin: str | None = None
    title: str | None = None
    brand: str | None = None
    category_tree: list[_Category] | None = None
    last_update: Annotated[int, Field(le=10**8)] | None = None
    last_rating_update: int | None = None
    last_sold_update: int | None = None
    csv: list[list[int] | None] | None = None
    stats: _Stats | None = None
    monthly_sold: int | None = None
    item_weight: int | None = None
    package_weight: int | None = None
    package_length: int | None = None
    package_width: int | None = None
    package_height: int | None = None

    def history(self, kind: int) -> list[tuple[int, int]]:
        """Pairs of Keepa minute and value. The Buy Box adds a third number, the shipping."""
        flat = (self.csv[kind] if self.csv and kind < len(self.csv) else None) or []
        width = 3 if kind == BUY_BOX else 2
        return list(zip(flat[::width], flat[1::width], strict=False))

    def is_stale(self, updated: int | None, months: int = 1) -> bool:
        """Ratings and sales are refreshed apart from the product, and a listing has only the product's date."""
        return (self.last_update or 0) - (_known(updated) or self.last_update or 0) >= months * MONTH_IN_MINUTES

    def current(self, kind: int) -> int | None:
        if history := self.history(kind):
            value: int | None = history[-1][1]
        else:
            stats = (self.stats and self.stats.current) or []
            value = stats[kind] if kind < len(stats) else None
        return value if value is not None and value >= 0 else None


def read_keepa(document: object, options: ReadOptions) -> Reading | None:
    """A whole reply, its list of products, or one product. None if the JSON is not Keepa's."""
    products = _products(document)
    if products is None:
        return None
    listings, problems = [], []
    for number, product in enumerate(products, start=1):
        try:
            listings.append(_listing(_Product.model_validate(product)))
        except ValidationError as error:
            field = ".".join(map(str, error.errors()[0]["loc"][:1])) or "product"
            message = remark("read.keepa_damaged", field=field)
            problems.append(Problem(row=number, message=message))
        except BadInput as error:
            problems.append(Problem(row=number, message=error.remark))
    if not listings:
        cause = problems[0].message if problems else remark("read.keepa_empty")
        raise BadInput(cause)
    return Reading(kind="listings", format="keepa-json", records=tuple(listings), problems=tuple(problems))


def _products(document: object) -> list[Any] | None:
    if isinstance(document, dict) and "tokensLeft" in document:
        products = document.get("products")
        return products if isinstance(products, list) else []
    found = document.get("products", document) if isinstance(document, dict) else document
    found = found if isinstance(found, list) else [found]
    return found if any(isinstance(each, dict) and {"asin", "domainId"} <= each.keys() for each in found) else None


def _listing(product: _Product) -> Listing:
    asin, site = product.asin, SITE_OF_DOMAIN.get(product.domain_id)
    if product.product_type in NO_DATA_TYPES or not (product.title or any(product.csv or ())):
        raise BadInput("read.keepa_no_data", asin=asin)
    if site is None:
        raise BadInput("read.keepa_domain", asin=asin, domain_id=product.domain_id)
    old_ratings = product.is_stale(product.last_rating_update, RATINGS_HOLD_MONTHS)
    rating, reviews = (None if old_ratings else product.current(kind) for kind in (RATING, REVIEW_COUNT))
    sides = [_known(side) for side in (product.package_length, product.package_width, product.package_height)]
    updated = _known(product.last_update)
    return Listing.model_validate(
        {
            "asin": asin,
            "site": site,
            "parent_asin": product.parent_asin,
            "brand": product.brand,
            "title": product.title and unescaped(product.title),
            "category": product.category_tree[0].name if product.category_tree else None,
            "price": _price(product, SITE_CURRENCY[site]),
            "rating": rating / 10 if rating else None,
            "review_count": reviews,
            "recent_review_growth": _review_growth(product),
            "best_seller_rank": product.current(SALES_RANK) or None,
            "monthly_sales": None if product.is_stale(product.last_sold_update) else _known(product.monthly_sold),
            "item_weight_g": _known(product.item_weight),
            "package_weight_g": _known(product.package_weight),
            "package_size_cm": [side / 10 for side in sides if side] if all(sides) else None,
            "observed_at": EPOCH + timedelta(minutes=updated) if updated else None,
        }
    )


def _known(value: int | None) -> int | None:
    """Keepa writes both 0 and -1 for unknown."""
    return value if value and value > 0 else None


def _price(product: _Product, currency: str) -> Money | None:
    price = product.current(BUY_BOX) or product.current(AMAZON_PRICE) or product.current(NEW_PRICE)
    # Prices are whole numbers of the smallest unit, and the yen has none below it.
    return Money(amount=Decimal(price).scaleb(0 if currency == "JPY" else -2), currency=currency) if price else None


def _review_growth(product: _Product) -> int | None:
    history = [(minute, count) for minute, count in product.history(REVIEW_COUNT) if count >= 0]
    if not history or not product.last_update or product.is_stale(product.last_rating_update):
        return None
    month_ago = product.last_update - MONTH_IN_MINUTES
    earlier = [count for minute, count in history if minute <= month_ago]
    return history[-1][1] - earlier[-1] if earlier else None
