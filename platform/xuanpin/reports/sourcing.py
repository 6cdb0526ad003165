"""From a name to a verdict with no file: a new product, its suppliers' quotes and its rivals, each typed in."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Literal

from xuanpin.evidence.editing import add_products
from xuanpin.evidence.filing import TYPED
from xuanpin.evidence.ingest import Delivery, Owner, ingest
from xuanpin.evidence.snapshot import stored
from xuanpin.infra.context import AppContext
from xuanpin.infra.digest import digest
from xuanpin.products import store as products
from xuanpin.products.service import get_product, identify
from xuanpin.reports.edits import edit_product
from xuanpin.reports.update import current_report
from xuanpin_contracts.base import Contract, Market
from xuanpin_contracts.errors import BadInput, NotFound
from xuanpin_contracts.evidence import Offer, Reading, Sourced, fold
from xuanpin_contracts.money import MARKET_CURRENCY
from xuanpin_contracts.product import Candidate, Quote
from xuanpin_contracts.report import Report
from xuanpin_pipelines.files.readers.candidates import edit_candidate
from xuanpin_pipelines.files.readers.offers import typed_offer
from xuanpin_pipelines.plan.suppliers import TERMS, latest_quotes

LONGEST_NAME = 100
MOST_RIVALS = 50


class StoredQuote(Quote):
    origin: str
    observed_at: datetime
    typed: bool


class Rival(Contract):
    """As it is typed: the price that the buyer sees, and the units sold."""

    price: str
    sold: str


def start_product(ctx: AppContext, name: str, cells: Mapping[str, str] | None = None) -> Report:
    """`name` may also be an ASIN or a product's URL. One that is known already gives that product."""
    ctx.terms()
    product = _named(ctx, " ".join(name.split()))
    if cells:
        edit_candidate(product, cells)  # A mistake is told before anything is stored.
    add_products(ctx, [product])
    return edit_product(ctx, product.product_id, cells) if cells else current_report(ctx, product.product_id)


def _named(ctx: AppContext, name: str) -> Candidate:
    with suppress(BadInput):
        return identify(ctx, name)
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable() or "://" in name or not name.strip("."):
        raise BadInput("sourcing.bad_name", most=LONGEST_NAME)
    # A name such as 挂脖风扇 is that of a kind, so notes found by it are not taken for this product's own.
    return Candidate(product_id=name, sku=name, name=name, group=name)


def set_quote(ctx: AppContext, product_id: str, supplier: str, cells: Mapping[str, str]) -> Report:
    """`cells` are the cost, least order and lead time, typed as in the sheet. They replace this supplier's last."""
    ctx.terms()
    sheet, supplier = get_product(ctx, product_id).sheet, " ".join(supplier.split())
    cells, as_typed = {**cells, "supplier": supplier}, "; ".join(filter(None, cells.values()))
    terms = edit_candidate(Candidate(product_id=product_id), cells)
    if not (terms.supplier and terms.cost):
        raise BadInput("sourcing.supplier_and_price")
    ctx.terms().rates.rate(terms.cost.currency)
    if sheet.cost and fold(sheet.supplier or "") == fold(supplier):
        return edit_product(ctx, product_id, cells)
    quote = Quote(product=product_id, **terms.model_dump(include=TERMS))
    return _store(ctx, product_id, "quotes", supplier, [quote], as_typed)


def remove_quote(ctx: AppContext, product_id: str, supplier: str) -> Report:
    quote = next((each for each in quotes_of(ctx, product_id) if fold(each.supplier or "") == fold(supplier)), None)
    if quote is None:
        raise NotFound("sourcing.no_quote", supplier=supplier)
    if not quote.typed:
        raise BadInput("sourcing.quote_in_file", file=quote.origin)
    return _store(ctx, product_id, "quotes", supplier, [], "")


def quotes_of(ctx: AppContext, product_id: str) -> list[StoredQuote]:
    """Each supplier's newest. The cost in the product's own figures is not among them."""
    with ctx.database.read() as connection:
        product = products.get(connection, product_id).sheet
        latest = latest_quotes(product, stored(connection, product_id, "quotes", Quote))
    return [_with_origin(latest[name], product_id) for name in sorted(latest)]


def _with_origin(quote: Sourced[Quote], product_id: str) -> StoredQuote:
    typed = quote.origin.startswith(_origin(product_id, ""))
    return StoredQuote(**dict(quote.record), origin=quote.origin, observed_at=quote.observed_at, typed=typed)


def set_rivals(ctx: AppContext, product_id: str, market: Market, rivals: Sequence[Rival], *, monthly: bool) -> Report:
    """They replace those typed for this market before. With `monthly` the units are a month's, not a lifetime's."""
    ctx.terms()
    sheet, currency = get_product(ctx, product_id).sheet, MARKET_CURRENCY[market]
    if len(rivals) > MOST_RIVALS:
        raise BadInput("sourcing.too_many_rivals", most=MOST_RIVALS)
    offers = []
    for number, rival in enumerate(rivals, 1):
        if not (rival.price.strip() and rival.sold.strip()):
            raise BadInput("sourcing.price_and_sold", n=number)
        offer = typed_offer(f"{sheet.name or product_id} #{number}", rival.price, rival.sold, currency, monthly=monthly)
        if offer.price.currency != currency:
            raise BadInput("sourcing.local_price", n=number, currency=currency)
        offers.append(offer)
    return _store(ctx, product_id, "offers", market, offers, " ".join(f"{one.price}/{one.sold}" for one in rivals))


def typed_rivals(ctx: AppContext, product_id: str, market: Market) -> list[Offer]:
    with ctx.database.read() as connection:
        offers = stored(connection, product_id, "offers", Offer)
    return [offer.record for offer in offers if offer.record.typed and offer.origin == _origin(product_id, market)]


def _origin(product_id: str, about: str) -> str:
    return f"{product_id} · {about}"


def _store(
    ctx: AppContext,
    product_id: str,
    kind: Literal["quotes", "offers"],
    about: str,
    records: Sequence[Quote | Offer],
    as_typed: str,
) -> Report:
    """As a file of its own, so that it is listed, removed and taken back like any other."""
    place, now = f"typed:{kind}:{product_id}:{fold(about)}", datetime.now(UTC)
    name, content = _origin(product_id, about), digest(place, now.isoformat())
    delivery = Delivery(
        name,
        place,
        content,
        Owner(product=product_id),
        dated=now,
        supersedes=True,
        as_typed=" ".join(as_typed.split()) or "—",
    )
    ingest(ctx, Reading(kind=kind, format=TYPED, records=tuple(records)), delivery)
    return current_report(ctx, product_id)
