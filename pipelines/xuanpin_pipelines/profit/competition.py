"""What rivals charge and sell in one market, once accessories and stray prices are set aside."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import accumulate, pairwise
from statistics import median, median_high, quantiles
from typing import NamedTuple

from xuanpin_contracts.base import Market, Remark, remark
from xuanpin_contracts.decision import Competition
from xuanpin_contracts.evidence import Offer, Source, Sourced
from xuanpin_contracts.money import MARKET_CURRENCY, Money
from xuanpin_pipelines.profit.accessories import accessory_kinds, own_kinds
from xuanpin_pipelines.profit.calculator import round_to
from xuanpin_pipelines.profit.cards import smallest_unit
from xuanpin_pipelines.profit.local_sales import SELLING_RANGE, Captures, local_sales
from xuanpin_pipelines.profit.titles import holds_name

MIN_SELLING_OFFERS = 10
MIN_TYPED_OFFERS = 5
MIN_SHOPS = 3
MIN_NAMED_OFFERS = 3
MAX_AGE_DAYS = 90
ACCESSORY_FACTOR = 3
OUTLIER_FACTOR = 4
MAX_OUTLIER_SHARE = 1 / 3
WIDE_SPREAD = 3
SPLIT_FACTOR = 2
CROWDED_OUT = 0.7

Identity = tuple[str, str | None]


class Survey(NamedTuple):
    """`doubt` says why the offers give no real price; `cautions`, what to bear in mind even if it is."""

    competition: Competition
    doubt: Remark | None
    cautions: list[Remark]
    sources: list[Source]


def survey_market(market: Market, offers: Sequence[Sourced[Offer]], names: list[str], today: date) -> Survey | None:
    """`names` are the product's own. None when the market has no offers."""
    currency = MARKET_CURRENCY[market]
    local = [offer for offer in offers if offer.record.price.currency == currency and offer.record.price.amount > 0]
    if not local:
        return None
    current, earlier = _current(local, today)
    goods = _without_accessories([offer.record for offer in current], names)
    named = _naming_the_product(goods, names)
    matching = _without_outliers(named)
    low, middle, high = _quartiles(matching, currency)
    unsound = _unsound(market, len(matching), len(named) - len(matching), current[-1].observed_at, today)
    doubt = unsound or _too_few(market, matching) or _split(market, matching)
    counted = {id(offer) for offer in matching if offer.sold is not None}
    captures: list[Captures] = [
        [*earlier.get(_identity(offer), ()), offer] for offer in current if id(offer.record) in counted
    ]
    sales, newcomer = local_sales(captures) if not unsound and len(captures) >= _needed(matching) else (None, None)
    competition = Competition(
        market=market,
        offers=len(matching),
        accessories=len(current) - len(goods),
        outliers=len(goods) - len(matching),
        quartiles=(low, middle, high),
        sold=sum(offer.sold or 0 for offer in matching) if counted else None,
        shops=len({offer.shop for offer in matching if offer.shop}) or None,
        top_three_share=_top_three_share(matching),
        usable=doubt is None,
        sales=sales,
        newcomer=newcomer,
    )
    cautions = []
    if current[0].scope == "group":
        cautions.append(remark("profit.offers_of_its_kind", market=market))
    if high.amount > WIDE_SPREAD * low.amount:
        cautions.append(remark("profit.offers_spread", market=market, low=low, high=high))
    if doubt is None and (share := competition.top_three_share) and share > CROWDED_OUT:
        cautions.append(remark("profit.offers_concentrated", market=market, share=share))
    seen = {offer.origin: offer.observed_at for offer in current}
    sources = [Source(kind="offers", origin=origin, observed_at=at) for origin, at in seen.items()]
    return Survey(competition, doubt, cautions, sources)


def _is_fresh(seen: datetime, today: date) -> bool:
    return (today - seen.date()).days < MAX_AGE_DAYS


def _identity(offer: Sourced[Offer]) -> Identity:
    return offer.record.title, offer.record.shop


def _current(offers: list[Sourced[Offer]], today: date) -> tuple[Captures, dict[Identity, list[Sourced[Offer]]]]:
    """Fresh offers before old, the product's own before its kind's, each as it was last seen; and as it was before.

    Oldest first. Namesakes in one search cannot be told apart, so they have no past.
    """
    offers = sorted(offers, key=lambda offer: (offer.observed_at, offer.origin))
    chosen = [offer for offer in offers if _is_fresh(offer.observed_at, today)] or offers
    chosen = [offer for offer in chosen if offer.scope == "product"] or chosen
    last_seen = {_identity(offer): (offer.observed_at, offer.origin) for offer in chosen}
    current = [offer for offer in chosen if last_seen[_identity(offer)] == (offer.observed_at, offer.origin)]
    namesakes = Counter(map(_identity, current))
    earlier: dict[Identity, list[Sourced[Offer]]] = {}
    for offer in offers:
        if namesakes[identity := _identity(offer)] == 1 and offer.observed_at < last_seen[identity][0]:
            earlier.setdefault(identity, []).append(offer)
    return current, earlier


def _without_accessories(offers: list[Offer], names: list[str]) -> list[Offer]:
    """An accessory is named like one and priced like one: "monitor with stand" stays."""
    own = own_kinds(names)
    unsuspected = [offer.price.amount for offer in offers if accessory_kinds(offer.title) <= own]
    if not unsuspected:
        return offers
    ceiling = median(unsuspected) / ACCESSORY_FACTOR
    return [offer for offer in offers if offer.price.amount >= ceiling or accessory_kinds(offer.title) <= own]


def _naming_the_product(offers: list[Offer], names: list[str]) -> list[Offer]:
    """Searches pad their results with look-alikes. The offers that hold a name of the product stand alone when there
    are enough of them, or when the padding would turn them into outliers."""
    named = [offer for offer in offers if any(holds_name(offer.title, name) for name in names)]
    if len(named) >= MIN_SELLING_OFFERS:
        return named
    if len(named) >= MIN_NAMED_OFFERS and not _is_near(_middle_price(named), _middle_price(offers)):
        return named
    return offers


def _without_outliers(offers: list[Offer]) -> list[Offer]:
    middle = _middle_price(offers)
    return [offer for offer in offers if _is_near(offer.price.amount, middle)]


def _middle_price(offers: list[Offer]) -> Decimal:
    """Always one of the prices, so that at least one offer is near it."""
    return median_high(offer.price.amount for offer in offers)


def _is_near(price: Decimal, middle: Decimal) -> bool:
    return middle / OUTLIER_FACTOR <= price <= middle * OUTLIER_FACTOR


def _quartiles(offers: list[Offer], currency: str) -> list[Money]:
    prices = [offer.price.amount for offer in offers]
    cuts = quantiles(prices, method="inclusive") if len(prices) > 1 else prices * 3
    return [Money(amount=round_to(cut, smallest_unit(currency)), currency=currency) for cut in cuts]


def _top_three_share(offers: list[Offer]) -> float | None:
    """Of the sales whose shop is known."""
    sales: Counter[str] = Counter()
    for offer in offers:
        if offer.shop and offer.sold:
            sales[offer.shop] += offer.sold
    return sum(sold for _, sold in sales.most_common(3)) / sales.total() if sales else None


def _unsound(market: Market, offers: int, strays: int, newest: datetime, today: date) -> Remark | None:
    if not _is_fresh(newest, today):
        return remark("profit.offers_old", market=market, seen=newest, days=MAX_AGE_DAYS)
    if strays > MAX_OUTLIER_SHARE * (strays + offers):
        return remark("profit.offers_mixed", market=market, count=strays)
    return None


def _too_few(market: Market, offers: list[Offer]) -> Remark | None:
    selling = [offer for offer in offers if offer.sold]
    shops = {offer.shop for offer in selling if offer.shop}
    unnamed = sum(not offer.shop for offer in selling)
    if len(selling) < (needed := _needed(offers)):
        return remark("profit.offers_few", market=market, count=len(selling), needed=needed)
    if len(shops) + unnamed < MIN_SHOPS:
        return remark("profit.offers_few_shops", market=market, count=len(shops), needed=MIN_SHOPS)
    return None


def _split(market: Market, offers: list[Offer]) -> Remark | None:
    """A gap within the range that sells parts two kinds of goods, and a few sales would tip the median across it."""
    selling = sorted((offer for offer in offers if offer.sold), key=lambda offer: offer.price.amount)
    *below, total = accumulate(offer.sold or 0 for offer in selling)
    for (low, high), sold in zip(pairwise(offer.price for offer in selling), below, strict=True):
        if high.amount >= SPLIT_FACTOR * low.amount and SELLING_RANGE[0] <= sold / total < SELLING_RANGE[1]:
            return remark("profit.offers_split", market=market, low=low, high=high)
    return None


def _needed(offers: list[Offer]) -> int:
    """Rivals that the seller picked and typed in are known to match, so fewer will do."""
    return MIN_TYPED_OFFERS if sum(offer.typed for offer in offers) >= MIN_TYPED_OFFERS else MIN_SELLING_OFFERS
