"""Choosing each input of the calculator from the best evidence there is, and marking what had to be assumed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from xuanpin_contracts.base import Market
from xuanpin_contracts.decision import Competition
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Listing
from xuanpin_contracts.money import ExchangeRates, Money
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.profit import Basis, OwnRates, PriceSource, ProfitInput, ProfitPolicy
from xuanpin_pipelines.profit.calculator import Figure, Order, round_to
from xuanpin_pipelines.profit.cards import COMMISSION, ZERO, Card, Fee
from xuanpin_pipelines.profit.solver import price_behind, shelf_price

ASSUMED_FREIGHT_USD = Decimal(3)
LARGEST_AMOUNT = 10**12
_NOTHING = Figure(ZERO, "assumed")

OwnFigures = dict[str, tuple[Any, Basis]]
"""The fields of `OwnRates` that are given, each with its basis."""


class Price(NamedTuple):
    amount: Decimal
    source: PriceSource
    real: bool
    sells: bool = False
    asking: Decimal | None = None
    """The seller's own price, where it is above this one."""


class Plan(NamedTuple):
    """An order on a named card, with where its inputs came from."""

    name: str
    order: Order
    price: Price
    rivals: Competition | None
    assumed: tuple[ProfitInput, ...]


def exact(number: float) -> Decimal:
    """0.15 as it was typed, not as the nearest binary fraction."""
    return Decimal(str(number))


def reserve_share(policy: ProfitPolicy, negative_ratio: float | None, baseline_ratio: float | None = None) -> Decimal:
    """The share of the price set aside for bad word of mouth. A crisis's baseline can only lower the floor."""
    if negative_ratio is None:
        return ZERO
    floor = policy.reserve_floor if baseline_ratio is None else min(policy.reserve_floor, baseline_ratio)
    return exact(policy.reserve_rate) * max(ZERO, exact(negative_ratio) - exact(floor))


def packed_grams(product: Candidate, listing: Listing | None) -> float | None:
    return product.weight_g or (listing.package_weight_g or listing.item_weight_g if listing else None)


def packed_size(product: Candidate, listing: Listing | None) -> tuple[float, float, float] | None:
    return product.size_cm or (listing.package_size_cm if listing else None)


@dataclass(frozen=True)
class Inputs:
    """What is known of one product, whichever card it is priced on."""

    product: Candidate
    listing: Listing | None
    rates: ExchangeRates
    policy: ProfitPolicy
    reserve_share: Decimal
    own_rates: Sequence[OwnRates] = ()
    duties: Mapping[Market, Decimal] = field(default_factory=dict)
    """The duty on its kind of goods, which replaces a rate that a card only assumes."""

    @property
    def cost_currency(self) -> str:
        return self.product.cost.currency if self.product.cost else "CNY"

    @cached_property
    def _typed_prices(self) -> dict[Market, Money]:
        return self.product.prices

    def convert(self, money: Money, currency: str) -> Decimal:
        if not 0 <= money.amount <= LARGEST_AMOUNT:
            raise BadInput("terms.out_of_range", money=str(money))
        return self.rates.convert(money, currency).amount

    def test_budget(self, currency: str) -> Decimal:
        return exact(self.policy.test_budget_cny) * self.rates.rate(currency)

    def plan(self, name: str, card: Card, competition: Competition | None) -> Plan | None:
        """None when there is no price of any kind."""
        own = self._own_figures(name)
        price = self._price(card, competition, own)
        if price is None or price.amount <= 0:
            return None
        per_cny, grams, cost = self.rates.rate(card.currency), self._grams(card), self.product.cost

        def figure(line: str, usual: Figure) -> Figure:
            if line not in own:
                return usual
            value, basis = own[line]
            return Figure(self.convert(value, card.currency) if isinstance(value, Money) else exact(value), basis)

        order = Order(
            card=card,
            price=price.amount,
            fees=_fees(card, own),
            goods=Figure(self.convert(cost, card.currency), "quoted") if cost else _NOTHING,
            handling=self._setting("handling_cny").times(per_cny),
            grams=grams,
            flat_freight=figure("freight", Figure(ASSUMED_FREIGHT_USD / self.rates.rate("USD") * per_cny, "assumed")),
            duty_rate=self._duty_rate(card),
            voucher_rate=figure("vouchers", _NOTHING),
            affiliate_rate=figure("affiliates", Figure(card.affiliate_rate, "assumed")),
            ad_rate=figure("ads", self._setting("ad_rate")),
            lost_order_rate=figure("lost_orders", self._setting("lost_order_rate")),
            withdrawal_rate=self._setting("withdrawal_rate"),
            reserve_share=self.reserve_share,
        )
        unknown: dict[ProfitInput, bool] = {
            "price": not price.real,
            "cost": cost is None,
            "freight": grams is None and "freight" not in own,
            "card": card.stands_in and own.keys().isdisjoint({"commission", "fees"}),
        }
        return Plan(name, order, price, competition, tuple(what for what, assumed in unknown.items() if assumed))

    def _own_figures(self, card: str) -> OwnFigures:
        product = self.product
        typed = {
            "ads": product.ad_rate,
            "lost_orders": product.return_rate,
            "affiliates": product.affiliate_rate,
            "vouchers": product.voucher_rate,
        }
        given = sorted((rates for rates in self.own_rates if rates.card == card), key=lambda r: r.basis == "measured")

        def of(scope: str) -> OwnFigures:
            return {line: (n, r.basis) for r in given if r.scope == scope for line, n in r if n is not None}

        return of("shop") | {line: (n, "quoted") for line, n in typed.items() if n is not None} | of("product")

    def _duty_rate(self, card: Card) -> Figure | None:
        if self.product.duty_rate is not None:
            return Figure(exact(self.product.duty_rate), "quoted")
        guessed = any(tax.name == "duty" and (tax.basis or card.basis) == "assumed" for tax in card.taxes)
        return Figure(self.duties[card.market], "reported") if guessed and card.market in self.duties else None

    def _price(self, card: Card, rivals: Competition | None, own: OwnFigures) -> Price | None:
        """The price that sells. The seller's stands up to what their own sales, or else the rivals', bear out."""

        def local(money: Money) -> Decimal:
            return round_to(self.convert(money, card.currency), card.unit)

        duty, typed = self._duty_rate(card), self._typed_prices.get(card.market)
        asked = local(typed) if typed else None
        if "price" in own:
            settled = local(own["price"][0])
            if asked and asked < settled:
                return Price(asked, "seller", real=True, sells=True)
            return Price(settled, "sales", real=True, sells=True, asking=None if asked == settled else asked)
        if rivals and rivals.usable and (sales := rivals.sales) and sales.price and sales.price_range:
            if asked and shelf_price(card, asked, duty) <= sales.price_range[1].amount:
                return Price(asked, "seller", real=True, sells=True)
            theirs = price_behind(card, sales.price.amount, duty)
            return Price(theirs, "competitors", real=True, sells=True, asking=asked)
        if asked is not None:
            return Price(asked, "seller", real=True)
        if rivals:
            return Price(price_behind(card, rivals.quartiles[1].amount, duty), "competitors", real=False)
        if self.listing and self.listing.price and has_rate(self.rates, self.listing.price):
            return Price(local(self.listing.price), "amazon", real=False)
        return None

    def _grams(self, card: Card) -> Decimal | None:
        grams, tariff = packed_grams(self.product, self.listing), card.freight
        if tariff is None:
            return None
        if grams is None:
            # A tariff with no steps costs the same at any weight.
            return ZERO if tariff.step_g is None else None
        return tariff.chargeable(exact(grams), packed_size(self.product, self.listing))

    def _setting(self, name: str) -> Figure:
        """A default is our assumption; any other value is the seller's own figure."""
        value = getattr(self.policy, name)
        return Figure(exact(value), "assumed" if value == _DEFAULTS[name] else "quoted")


def _fees(card: Card, own: OwnFigures) -> tuple[Fee, ...]:
    def fee(name: str) -> Fee:
        rate, basis = own[name]
        return Fee.model_construct(name=name, rate=exact(rate), basis=basis)

    if "fees" in own:
        return (fee("fees"),)
    if COMMISSION in own:
        return (fee(COMMISSION), *(other for other in card.fees if other.name != COMMISSION))
    return card.fees


def has_rate(rates: ExchangeRates, money: Money) -> bool:
    return money.currency == "CNY" or money.currency in rates.per_cny


_DEFAULTS = {name: info.default for name, info in ProfitPolicy.model_fields.items()}
