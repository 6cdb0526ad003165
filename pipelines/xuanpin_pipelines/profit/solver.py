"""Working backwards to a price. Taxes jump at thresholds and fees bend at caps, so each stretch is solved apart."""

from collections.abc import Callable, Iterable, Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from itertools import pairwise
from math import prod

from xuanpin_pipelines.profit.calculator import Figure, Order, Statement, round_to, settle, settle_exactly, tax_rate
from xuanpin_pipelines.profit.cards import ZERO, Card

HIGHEST_PRICE = Decimal(10) ** 15
# Below this, a rise in price adds so little that rounding would decide the answer.
_LEAST_GAIN = Decimal("0.001")
_STEP = Decimal(1000)


def crossing(surplus: Callable[[Decimal], Decimal], start: Decimal, step: Decimal) -> tuple[Decimal, Decimal] | None:
    """Where a surplus that runs straight through `start` and one step on reaches zero, and its slope. None if level.

    It is read off the calculator at those two points, so that there is no second formula.
    """
    here = surplus(start)
    slope = (surplus(start + step) - here) / step if step else ZERO
    return (start - here / slope, slope) if slope else None


def lowest_prices(order: Order, *margins: Decimal) -> list[Decimal | None]:
    """The lowest price that earns each margin, to within the rounding of the fees. None if no price does."""
    ranges = list(_price_ranges(order.card, [*order.card.thresholds, *_cap_prices(order)]))
    known: dict[Decimal, Statement] = {}

    def exactly(price: Decimal) -> Statement:
        return known.get(price) or known.setdefault(price, settle_exactly(order, price))

    return [_lowest_price(order, margin, ranges, exactly) for margin in margins]


def _lowest_price(
    order: Order, margin: Decimal, ranges: Iterable[tuple[Decimal, Decimal]], exactly: Callable[[Decimal], Statement]
) -> Decimal | None:
    unit = order.card.unit
    for first, last in ranges:
        found = crossing(lambda price: exactly(price).over(margin), first, min(last - first, _STEP))
        if found is None or found[1] < _LEAST_GAIN:
            if settle(order, first).over(margin) >= 0:
                return first
            continue
        even, gain = found
        price = max(first, round_to(even, unit, ROUND_CEILING))
        while price <= last:
            shortfall = -settle(order, price).over(margin)
            if shortfall <= 0:
                return price
            price += round_to(shortfall / gain, unit, ROUND_CEILING)
    return None


def shelf_price(card: Card, price: Decimal, duty_rate: Figure | None) -> Decimal:
    """What the buyer sees, import taxes added."""
    return round_to(price * _markup(card, price, duty_rate), card.unit)


def price_behind(card: Card, shelf: Decimal, duty_rate: Figure | None) -> Decimal:
    """The seller's price for a shelf price. Where two prices give it, the one under the threshold."""
    for first, last in _price_ranges(card, card.thresholds):
        price = round_to(shelf / _markup(card, first, duty_rate), card.unit)
        if price <= last:
            # No price gives a shelf price inside the jump at a threshold: stay at the threshold.
            return max(price, first - card.unit)
    return shelf


def _markup(card: Card, price: Decimal, duty_rate: Figure | None) -> Decimal:
    due = (tax for tax in card.taxes if tax.payer == "buyer" and tax.applies(price))
    return prod((1 + tax_rate(tax, card, duty_rate).value for tax in due), start=Decimal(1))


def _cap_prices(order: Order) -> Iterator[Decimal]:
    for fee in order.fees:
        if fee.cap is not None and fee.rate and order.voucher_rate.value < 1:
            paid = (fee.cap - fee.fixed) / fee.rate - (order.buyer_freight if fee.base == "order" else 0)
            yield paid / (1 - order.voucher_rate.value)


def _price_ranges(card: Card, edges: Iterable[Decimal]) -> Iterator[tuple[Decimal, Decimal]]:
    """The first and last price of each range. An edge belongs to the range below it, as in "up to RM 500"."""
    inner = {round_to(edge, card.unit, ROUND_FLOOR) for edge in edges if 0 < edge < HIGHEST_PRICE}
    for low, high in pairwise(sorted({ZERO, *inner, HIGHEST_PRICE})):
        yield low + card.unit, high
