"""Reorder, reprice, quit or wait: the first rule that fits decides."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import ROUND_CEILING, Decimal
from math import ceil

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.money import Money
from xuanpin_contracts.results import Decision
from xuanpin_pipelines.profit.calculator import round_to
from xuanpin_pipelines.profit.cards import smallest_unit
from xuanpin_pipelines.results.comparison import Lines, Outlay
from xuanpin_pipelines.results.rates import FEW_ORDERS
from xuanpin_pipelines.results.tally import ENOUGH_ORDERS

LEAST_MARGIN = Decimal("0.05")
CLEAR_LOSS = Decimal("-0.1")
COVER_DAYS, SAFETY_DAYS, USUAL_LEAD_DAYS, NOTICE_DAYS = 30, 7, 15, 14
FAIR_TRIAL_DAYS, STALE_DAYS, DEAD_STOCK_DAYS = 60, 45, 365


@dataclass(frozen=True)
class Standing:
    """One product in one shop. `stock` is this shop's part of it; `ceiling`, the most that buyers are seen to pay."""

    lines: Lines
    outlay: Outlay
    orders: int
    daily_units: float
    days_on_sale: int
    last_day: date
    stock: float | None
    lead_days: int | None
    ceiling: Decimal
    target: Decimal
    today: date

    @property
    def margin(self) -> Decimal:
        return self.lines["profit"] / self.lines["price"]

    def price_for(self, margin: Decimal, *, clearing: bool = False) -> Decimal | None:
        """Fees, ads and returns go with the price. In a clearance the goods are already paid for, and no ads run."""
        lines = self.lines
        with_price = lines["fees"] + lines["returns"] + (0 if clearing else lines["ads"])
        per_unit = lines["freight"] + (self.outlay.handling if clearing else lines["goods"])
        left = 1 - with_price / lines["price"] - margin
        return round_to(per_unit / left, smallest_unit(self.outlay.currency), ROUND_CEILING) if left > 0 else None


@dataclass(frozen=True)
class Advice:
    decision: Decision
    reasons: tuple[Remark, ...]
    units: int | None = None
    by: date | None = None
    price: Money | None = None


def decide(standing: Standing) -> Advice:
    if not standing.lines:
        return Advice("wait", (remark("result.nothing_settled"),))
    if "profit" not in standing.lines:
        return Advice("wait", (remark("result.needs_cost"),))
    orders, margin, stock = standing.orders, standing.margin, standing.stock
    if orders < ENOUGH_ORDERS and (orders < FEW_ORDERS or margin > CLEAR_LOSS):
        if standing.days_on_sale >= FAIR_TRIAL_DAYS and stock and stock > standing.daily_units * DEAD_STOCK_DAYS:
            slow = remark("result.too_slow", orders=orders, days=standing.days_on_sale)
            return Advice("quit", (slow, _clearance(standing)))
        return Advice("wait", (remark("result.more_orders", orders=orders, more=ENOUGH_ORDERS - orders),))
    figures = {"margin": float(margin), "target": float(standing.target)}
    if margin >= standing.target:
        return _restock(standing, remark("result.earns", **figures))
    poor = (remark("result.under_target" if margin >= 0 else "result.loses", **figures), *_without_ads(standing))
    needed, least = standing.price_for(standing.target), standing.price_for(min(LEAST_MARGIN, standing.target))
    if needed and needed <= standing.ceiling:
        price = standing.outlay.money(needed)
        return Advice("reprice", (remark("result.reprice", price=price), *poor), price=price)
    ceiling = standing.outlay.money(standing.ceiling)
    if margin >= LEAST_MARGIN:
        return _restock(standing, *poor, remark("result.no_room", ceiling=ceiling))
    if least and least <= standing.ceiling:
        return Advice("reprice", (remark("result.reprice_to_ceiling", price=ceiling), *poor), price=ceiling)
    return Advice("quit", (remark("result.no_price_works", ceiling=ceiling), *poor, _clearance(standing)))


def _without_ads(standing: Standing) -> tuple[Remark, ...]:
    """When ads alone keep it from the target, the most that they may cost."""
    lines = standing.lines
    room = lines["profit"] + lines["ads"] - standing.target * lines["price"]
    return (remark("result.cut_ads", limit=standing.outlay.money(room)),) if room > 0 else ()


def _clearance(standing: Standing) -> Remark:
    floor = standing.price_for(Decimal(0), clearing=True)
    if floor is None or floor > standing.lines["price"]:
        return remark("result.clear_at_home")
    return remark("result.clear_down_to", price=standing.outlay.money(floor))


def _restock(standing: Standing, *why: Remark) -> Advice:
    """A month's sales, to arrive while a week's are left. Days are counted from the shop's newest order."""
    pace, stock = standing.daily_units, standing.stock
    lead = USUAL_LEAD_DAYS if standing.lead_days is None else standing.lead_days
    if (standing.today - standing.last_day).days > STALE_DAYS:
        return Advice("wait", (remark("result.stale", day=standing.last_day), *why))
    if not pace:
        return Advice("wait", (remark("result.sales_stopped"), *why))
    lasts = (stock or 0) / pace
    by = standing.last_day + timedelta(days=int(min(max(lasts - lead - SAFETY_DAYS, 0), 10 * DEAD_STOCK_DAYS)))
    if standing.lead_days is None:
        why += (remark("result.lead_assumed", days=lead),)
    if (by - standing.today).days > NOTICE_DAYS:
        return Advice("wait", (remark("result.stocked", days=int(lasts), by=by), *why), by=by)
    basis = "result.stock_unknown" if stock is None else "result.pace"
    spare = min(max(lasts - lead, 0), SAFETY_DAYS)
    units = ceil(round(pace * (COVER_DAYS + SAFETY_DAYS - spare), 6))
    return Advice("reorder", (remark(basis, pace=pace, days=int(lasts), lead=lead), *why), units, by)
