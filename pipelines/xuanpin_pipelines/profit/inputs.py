"""Choosing each input of the calculator from the best evidence there is, and marking what had to be assumed."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple

from xuanpin_contracts.decision import Competition
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Listing
from xuanpin_contracts.money import ExchangeRates, Money
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.profit import ProfitInput, ProfitPolicy
from xuanpin_pipelines.profit.calculator import Figure, Order, round_to
from xuanpin_pipelines.profit.cards import ZERO, Card
from xuanpin_pipelines.profit.solver import price_behind

ASSUMED_COST_SHARE = Decimal("0.6")
ASSUMED_FREIGHT_USD = Decimal(3)
LARGEST_AMOUNT = 10**12


class Price(NamedTuple):
    amount: Decimal
    source: Literal["seller", "competitors", "amazon"]
    real: bool


class Plan(NamedTuple):
    """An order on a named card, with where its inputs came from."""

    name: str
    order: Order
    price: Price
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

    @property
    def cost_currency(self) -> str:
        return self.product.cost.currency if self.product.cost else "CNY"

    def convert(self, money: Money, currency: str) -> Decimal:
        if not 0 <= money.amount <= LARGEST_AMOUNT:
            raise BadInput("terms.out_of_range", money=str(money))
        return self.rates.convert(money, currency).amount

    def plan(self, name: str, card: Card, competition: Competition | None) -> Plan | None:
        """None when there is no price of any kind."""
        price = self._price(card, competition)
        if price is None or price.amount <= 0:
            return None
        per_cny, grams = self.rates.rate(card.currency), self._grams(card)
        order = Order(
            card=card,
            price=price.amount,
            goods=self._goods(card, price.amount),
            handling=self._setting("handling_cny").times(per_cny),
            grams=grams,
            flat_freight=Figure(ASSUMED_FREIGHT_USD / self.rates.rate("USD") * per_cny, "assumed"),
            duty_rate=self._duty_rate,
            ad_rate=self._setting("ad_rate"),
            lost_order_rate=self._setting("lost_order_rate"),
            withdrawal_rate=self._setting("withdrawal_rate"),
            reserve_share=self.reserve_share,
        )
        unknown: dict[ProfitInput, bool] = {
            "price": not price.real,
            "cost": self.product.cost is None,
            "freight": order.freight.basis == "assumed",
            "card": card.basis == "assumed",
        }
        return Plan(name, order, price, tuple(what for what, assumed in unknown.items() if assumed))

    @property
    def _duty_rate(self) -> Decimal | None:
        return None if self.product.duty_rate is None else exact(self.product.duty_rate)

    def _price(self, card: Card, competition: Competition | None) -> Price | None:
        if own := self.product.prices.get(card.market):
            return Price(round_to(self.convert(own, card.currency), card.unit), "seller", real=True)
        if competition:
            median = competition.quartiles[1].amount
            return Price(price_behind(card, median, self._duty_rate), "competitors", real=competition.usable)
        if self.listing and self.listing.price and has_rate(self.rates, self.listing.price):
            return Price(round_to(self.convert(self.listing.price, card.currency), card.unit), "amazon", real=False)
        return None

    def _goods(self, card: Card, price: Decimal) -> Figure:
        if self.product.cost is None:
            return Figure(ASSUMED_COST_SHARE * price, "assumed")
        return Figure(self.convert(self.product.cost, card.currency), "quoted")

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


def has_rate(rates: ExchangeRates, money: Money) -> bool:
    return money.currency == "CNY" or money.currency in rates.per_cny


_DEFAULTS = {name: field.default for name, field in ProfitPolicy.model_fields.items()}
