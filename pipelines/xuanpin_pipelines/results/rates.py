"""The seller's own rates, learned from settled orders, in the terms that the calculator uses."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from xuanpin_contracts.money import Money
from xuanpin_contracts.profit import OwnRates, ProfitPolicy
from xuanpin_contracts.results import Sales, ShopBook
from xuanpin_pipelines.profit.calculator import round_to
from xuanpin_pipelines.profit.cards import ZERO, Card, smallest_unit
from xuanpin_pipelines.results.tally import ENOUGH_ORDERS, Tally, by_day, recent

FEW_ORDERS = 10
"""Enough to show a price and its freight, which hardly vary from order to order."""


class Rates(NamedTuple):
    fees: float
    taxes: float
    vouchers: float
    affiliates: float
    ads: float
    lost_orders: float


def rates_of(tally: Tally, digits: int = 4) -> Rates:
    """Fees are shares of what was paid and not refunded, as the platforms charge them."""

    def part(amount: Decimal, whole: Decimal) -> float:
        return round(min(max(float(amount / whole), 0), 1), digits) if whole > 0 else 0

    paid = tally.price + tally["voucher"]
    kept = paid + tally["refund"]
    refused = paid * tally["refused"] / tally["settled"] if tally["settled"] else ZERO
    return Rates(
        fees=part(-tally["fee"] - tally["overhead"], kept),
        taxes=part(-tally["tax"], kept),
        vouchers=part(-tally["voucher"], tally.price),
        affiliates=part(-tally["affiliate"], kept),
        ads=part(tally.ads, tally.price),
        lost_orders=part(refused - tally["refund"], paid + refused),
    )


def shop_rates(shop: ShopBook) -> Rates | None:
    """To a tenth of a point, so that a day's orders do not change every candidate's report."""
    tally = Tally(shop.recent)
    return rates_of(tally, 3) if tally["orders"] >= ENOUGH_ORDERS else None


def ads_known(tally: Tally, shop: ShopBook, policy: ProfitPolicy) -> bool:
    """Without its exports, what is seen of the ads is only the least that they cost."""
    return shop.ads_known or tally["exported"] > 0 or rates_of(tally).ads > policy.ad_rate


def learned_rates(sales: Sales, cards: Mapping[str, Card], policy: ProfitPolicy) -> Iterator[OwnRates]:
    for name, shop in sales.shops.items():
        if card := cards.get(name):
            if rates := shop_rates(shop):
                yield _for_the_shop(name, rates, card, policy)
            tally = recent(by_day(account.days for account in sales.accounts if account.shop == name))
            if tally["orders"] >= FEW_ORDERS and tally.price > 0:
                yield _for_the_product(shop, tally, card, policy)


def _for_the_shop(name: str, rates: Rates, card: Card, policy: ProfitPolicy) -> OwnRates:
    """Its fees hold for any product. Its other rates depend on the goods, so they count only when they are worse."""
    usual = {
        "vouchers": 0.0,
        "affiliates": float(card.affiliate_rate),
        "ads": policy.ad_rate,
        "lost_orders": policy.lost_order_rate,
    }
    worse = {field: rate for field, rate in rates._asdict().items() if field in usual and rate > usual[field]}
    return OwnRates(card=name, basis="measured", fees=_fees(rates, card), **worse)


def _for_the_product(shop: ShopBook, tally: Tally, card: Card, policy: ProfitPolicy) -> OwnRates:
    def each(amount: Decimal) -> Money:
        per_unit = round_to(max(amount, ZERO) / tally["settled"], smallest_unit(shop.currency))
        return Money(amount=per_unit, currency=shop.currency)

    rates = rates_of(tally)
    enough = tally["orders"] >= ENOUGH_ORDERS
    return OwnRates(
        card=shop.shop,
        basis="measured",
        scope="product",
        price=each(tally.price),
        freight=each(-tally["freight"]),
        fees=_fees(rates, card) if enough or not shop_rates(shop) else None,
        vouchers=rates.vouchers if enough else None,
        affiliates=rates.affiliates if enough else None,
        lost_orders=rates.lost_orders if enough else None,
        ads=rates.ads if enough and ads_known(tally, shop, policy) else None,
    )


def _fees(rates: Rates, card: Card) -> float:
    """With the taxes that were withheld, unless the card charges the seller's taxes itself."""
    taxed = any(tax.payer == "seller" and not tax.above for tax in card.taxes)
    return min(round(rates.fees + (0 if taxed else rates.taxes), 4), 1)
