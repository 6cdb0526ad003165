"""The one profit formula: from an order's price down to what the seller keeps."""

from collections.abc import Callable
from decimal import ROUND_FLOOR, ROUND_HALF_UP, Decimal
from typing import NamedTuple

from xuanpin_contracts.profit import Basis
from xuanpin_pipelines.profit.cards import CENT, ZERO, Card, Fee, Tax

_ONE = Decimal(1)


class Figure(NamedTuple):
    """An amount or a rate, and how well it is known."""

    value: Decimal
    basis: Basis

    def times(self, factor: Decimal) -> "Figure":
        return Figure(self.value * factor, self.basis)


class Line(NamedTuple):
    name: str
    amount: Decimal
    basis: Basis


class Order(NamedTuple):
    """One unit sold on one card. Amounts are in the card's currency.

    `flat_freight` is charged when it is the seller's own figure, or else when the tariff or the weight is unknown.
    """

    card: Card
    price: Decimal
    fees: tuple[Fee, ...]
    goods: Figure
    handling: Figure
    grams: Decimal | None
    flat_freight: Figure
    duty_rate: Figure | None
    voucher_rate: Figure
    affiliate_rate: Figure
    ad_rate: Figure
    lost_order_rate: Figure
    withdrawal_rate: Figure
    reserve_share: Decimal

    @property
    def freight(self) -> Figure:
        tariff = self.card.freight
        if tariff is None or self.grams is None or self.flat_freight.basis != "assumed":
            return self.flat_freight
        return Figure(tariff.charge(self.grams), tariff.basis or self.card.basis)

    @property
    def buyer_freight(self) -> Decimal:
        return self.card.buyer_freight.charge(self.grams or ZERO) if self.card.buyer_freight else ZERO


class Statement(NamedTuple):
    """`payout` is the price less all that stands above it; `net_profit`, less all the rest as well."""

    price: Decimal
    vouchers: Decimal
    fees: list[Decimal]
    affiliates: Decimal
    freight: Decimal
    taxes: list[Line]
    payout: Decimal
    goods: Decimal
    handling: Decimal
    ads: Decimal
    lost_orders: Decimal
    withdrawal: Decimal
    reserve: Decimal
    net_profit: Decimal

    @property
    def margin(self) -> float:
        return self.share(self.net_profit)

    def share(self, amount: Decimal) -> float:
        """Of the price, rounded down so that it never passes a target. Further places only fill the database."""
        return float((amount / self.price).scaleb(6).to_integral_value(ROUND_FLOOR).scaleb(-6))

    def over(self, margin: Decimal) -> Decimal:
        """The profit beyond this margin."""
        return self.net_profit - margin * self.price


def round_to(amount: Decimal, unit: Decimal, rounding: str = ROUND_HALF_UP) -> Decimal:
    return (amount / unit).quantize(_ONE, rounding) * unit


def _as_charged(amount: Decimal, unit: Decimal) -> Decimal:
    """It runs hundreds of times a report, so cents take the short way."""
    if amount <= ZERO:
        return ZERO
    return amount.quantize(CENT, ROUND_HALF_UP) if unit is CENT else round_to(amount, unit)


def settle(order: Order, price: Decimal) -> Statement:
    """The order at this price, each line rounded as a platform's statement rounds it."""
    return _statement(order, price, _as_charged)


def settle_exactly(order: Order, price: Decimal) -> Statement:
    """The same with no rounding, which makes profit a straight line between one threshold or cap and the next."""
    return _statement(order, price, lambda amount, _unit: amount)


def cost_lines(order: Order, statement: Statement) -> list[Line]:
    """Each cost that the order bears, named and with its basis."""
    card = order.card
    fees = zip(order.fees, statement.fees, strict=True)
    lines = [
        Line("vouchers", statement.vouchers, order.voucher_rate.basis),
        *(Line(fee.name, amount, fee.basis or card.basis) for fee, amount in fees),
        Line("affiliates", statement.affiliates, order.affiliate_rate.basis),
        Line("freight", statement.freight, order.freight.basis),
        *statement.taxes,
        Line("goods", statement.goods, order.goods.basis),
        Line("handling", statement.handling, order.handling.basis),
        Line("ads", statement.ads, order.ad_rate.basis),
        Line("lost_orders", statement.lost_orders, order.lost_order_rate.basis),
        Line("withdrawal", statement.withdrawal, order.withdrawal_rate.basis),
        Line("reserve", statement.reserve, "assumed"),
    ]
    return [line for line in lines if line.amount]


def tax_rate(tax: Tax, card: Card, duty_rate: Figure | None) -> Figure:
    """The product's own duty rate replaces that of the tax named `duty`."""
    if tax.name == "duty" and duty_rate is not None:
        return duty_rate
    return Figure(tax.rate, tax.basis or card.basis)


def _statement(order: Order, price: Decimal, rounded: Callable[[Decimal, Decimal], Decimal]) -> Statement:
    card, unit = order.card, order.card.unit
    vouchers = rounded(price * order.voucher_rate.value, unit)
    paid = price - vouchers  # Platforms charge their fees on the price less the seller's own discounts.
    fees = []
    for fee in order.fees:
        base = paid + order.buyer_freight if fee.base == "order" else paid
        amount = rounded(base * fee.rate + fee.fixed, fee.round_to or unit)
        if fee.cap is not None:
            amount = min(amount, fee.cap)
        fees.append(amount + rounded(amount * fee.tax, fee.round_to or unit) if fee.tax else amount)
    taxes = []
    for tax in card.taxes:
        if tax.payer == "seller" and tax.applies(price):
            rate, basis = tax_rate(tax, card, order.duty_rate)
            taxes.append(Line(tax.name, rounded(price * rate, unit), basis))

    affiliates = rounded(paid * order.affiliate_rate.value, unit)
    after_fees = paid - sum(fees) - affiliates
    freight = rounded(order.freight.value, unit)
    payout = after_fees - freight - sum(tax.amount for tax in taxes)
    goods = rounded(order.goods.value, unit)
    handling = rounded(order.handling.value, unit)
    ads = rounded(price * order.ad_rate.value, unit)
    # A lost order forfeits its price but is spared the fees. Its goods, freight and taxes are spent all the same.
    lost = rounded(after_fees * order.lost_order_rate.value, unit)
    withdrawal = rounded(payout * order.withdrawal_rate.value, unit)
    reserve = rounded(price * order.reserve_share, unit)
    net = payout - goods - handling - ads - lost - withdrawal - reserve
    return Statement(
        price, vouchers, fees, affiliates, freight, taxes, payout, goods, handling, ads, lost, withdrawal, reserve, net
    )
