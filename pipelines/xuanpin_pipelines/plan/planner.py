"""The plan: the most expected profit within the seller's limits, and why each other product is left out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.money import Money
from xuanpin_contracts.plan import LeftOut, Plan, PlanItem, Wishes
from xuanpin_contracts.report import RankingRow
from xuanpin_pipelines.plan.knapsack import choose
from xuanpin_pipelines.plan.orders import LAUNCH_MONTHS, Order, pinned_order, possible_orders
from xuanpin_pipelines.profit.calculator import round_to
from xuanpin_pipelines.profit.cards import smallest_unit
from xuanpin_pipelines.profit.data_files import digest_of
from xuanpin_pipelines.profit.inputs import exact

NEVER_BOUGHT = ("stop", "reject")
WORTH_A_NOTE = 0.05
"""The share of the budget that may stay unspent without a word."""


class Limits(NamedTuple):
    """In fen."""

    cash: int
    loss: int
    one_product: int


def make_plan(rows: Sequence[RankingRow], wishes: Wishes, held: Mapping[str, Remark]) -> Plan:
    """`rows` come best first. `held` says why a product is not to be bought unless it is pinned."""
    budget = wishes.budget.amount
    limits = Limits(_fen(budget), _fen(wishes.max_loss.amount), _fen(budget * exact(wishes.max_share)))
    bought = {row.product_id: _pinned(row, wishes) for row in rows if row.product_id in wishes.pinned}
    cash, loss = _left(limits, bought)
    if cash < 0:
        raise BadInput("plan.pins_over_budget", cash=_yuan(limits.cash - cash), budget=wishes.budget)
    if loss < 0:
        raise BadInput("plan.pins_over_loss", loss=_yuan(limits.loss - loss), limit=wishes.max_loss)

    reasons = dict(held) | dict.fromkeys(wishes.struck, remark("plan.out.struck"))
    menus: dict[str, list[Order]] = {}
    worthwhile: dict[str, list[Order]] = {}
    for row in rows:
        if (name := row.product_id) in bought or name in reasons:
            continue
        if reason := _not_for_buying(row):
            reasons[name] = reason
            continue
        assert row.prospect
        orders = possible_orders(row.prospect, limits.cash)
        paying = worthwhile[name] = list(_each_better_than_the_last(orders))
        if fitting := [order for order in paying if order.cash <= limits.one_product and order.loss <= limits.loss]:
            menus[name] = fitting
        else:
            reasons[name] = _why_none_fits(row, (paying or orders)[0], limits)

    names = list(menus)
    picks = choose([[order[:3] for order in menus[name]] for name in names], cash, loss).picks
    bought |= {names[menu]: menus[names[menu]][option] for menu, option in picks.items()}
    for name, (least, *_) in menus.items():
        if name not in bought:
            figures = {"units": least.units, "cash": _yuan(least.cash), "profit": _yuan(least.profit)}
            reasons[name] = remark("plan.out.outdone", **figures)

    items = [_item(row, bought[row.product_id], wishes) for row in rows if row.product_id in bought]
    cash, loss = _left(limits, bought)
    return Plan(
        digest=digest_of(*(f"{item.product_id} {item.supplier} {item.units} {item.unit_cost}" for item in items)),
        wishes=wishes,
        cash=_yuan(limits.cash - cash),
        max_loss=_yuan(limits.loss - loss),
        expected_profit=_yuan(sum(_fen(item.expected_profit.amount) for item in items if item.expected_profit)),
        items=tuple(items),
        left_out=tuple(
            LeftOut(product_id=row.product_id, name=row.name, reason=reasons[row.product_id], can_pin=_can_pin(row))
            for row in rows
            if row.product_id not in bought
        ),
        notes=(
            *_cautions((row for row in rows if row.product_id in bought), bought, wishes, held),
            *(_why_unspent(worthwhile, bought, limits, wishes) if items else ()),
        ),
    )


def _fen(yuan: Decimal) -> int:
    return int(yuan * 100)


def _yuan(fen: int) -> Money:
    return Money(amount=Decimal(fen).scaleb(-2), currency="CNY")


def _left(limits: Limits, bought: Mapping[str, Order]) -> tuple[int, int]:
    orders = bought.values()
    return limits.cash - sum(order.cash for order in orders), limits.loss - sum(order.loss for order in orders)


def _can_pin(row: RankingRow) -> bool:
    return bool(row.prospect) and not row.outdated and row.verdict not in NEVER_BOUGHT


def _pinned(row: RankingRow, wishes: Wishes) -> Order:
    if not (row.prospect and _can_pin(row)):
        raise BadInput("plan.cannot_pin", product_id=row.product_id, cause=_not_for_buying(row))
    return pinned_order(row.prospect, wishes.pinned[row.product_id])


def _not_for_buying(row: RankingRow) -> Remark | None:
    prospect = row.prospect
    if row.outdated or (row.verdict == "test" and not prospect):
        return remark("plan.out.outdated")
    if prospect and prospect.reorder and row.verdict not in NEVER_BOUGHT:
        return None
    if row.verdict != "test" or not prospect:
        return remark("plan.out.verdict", verdict=row.verdict, cause=row.reason)
    if prospect.on_sale:
        return prospect.on_sale
    return None if prospect.demand else remark("plan.out.no_demand")


def _each_better_than_the_last(orders: Sequence[Order]) -> Iterator[Order]:
    """Those that pay, less any that another beats on cash, loss and profit at once."""
    best = None
    for order in orders:
        if order.profit > 0 and (best is None or order.profit > best.profit or order.loss < best.loss):
            best = order if best is None or order.profit > best.profit else best
            yield order


def _why_none_fits(row: RankingRow, least: Order, limits: Limits) -> Remark:
    assert row.prospect
    order = {"units": least.units, "cash": _yuan(least.cash)}
    if least.cash > limits.cash:
        return remark("plan.out.over_budget", **order)
    if least.profit <= 0 < least.profit + 100 * row.prospect.launch / LAUNCH_MONTHS:
        return remark("plan.out.launch", sold=round(least.sold), launch=_yuan(_fen(row.prospect.launch)))
    if least.profit <= 0:
        code = "plan.out.in_stock" if row.prospect.stock else "plan.out.would_not_pay"
        return remark(code, units=least.units, sold=round(least.sold), stock=row.prospect.stock)
    if least.cash > limits.one_product:
        return remark("plan.out.over_share", **order, limit=_yuan(limits.one_product))
    return remark("plan.out.over_loss", units=least.units, loss=_yuan(least.loss))


def _item(row: RankingRow, order: Order, wishes: Wishes) -> PlanItem:
    assert row.prospect
    cost, foreseen = order.deal.cost, row.prospect.reorder or row.prospect.demand
    return PlanItem(
        product_id=row.product_id,
        name=row.name,
        version=row.version,
        card=row.prospect.card,
        units=order.units,
        supplier=order.deal.supplier,
        unit_cost=cost,
        goods=Money(amount=round_to(cost.amount * order.units, smallest_unit(cost.currency)), currency=cost.currency),
        lead_days=order.deal.lead_days,
        cash=_yuan(order.cash),
        max_loss=_yuan(order.loss),
        expected_units=round(order.sold) if foreseen else None,
        expected_profit=_yuan(order.profit) if foreseen else None,
        reorder=row.prospect.reorder,
        pinned=row.product_id in wishes.pinned,
    )


def _cautions(
    rows: Iterable[RankingRow], bought: Mapping[str, Order], wishes: Wishes, held: Mapping[str, Remark]
) -> Iterator[Remark]:
    for row in rows:
        wanted, units = wishes.pinned.get(row.product_id), bought[row.product_id].units
        if wanted and units != wanted:
            yield remark("plan.note.pin_raised", name=row.name, wanted=wanted, units=units)
        if doubt := held.get(row.product_id) or _not_for_buying(row):
            yield remark("plan.note.pin_against", name=row.name, cause=doubt)
        elif row.verdict != "test":
            yield remark("plan.note.reorder_despite", name=row.name, verdict=row.verdict, cause=row.reason)


def _why_unspent(
    worthwhile: Mapping[str, Sequence[Order]], bought: Mapping[str, Order], limits: Limits, wishes: Wishes
) -> Iterator[Remark]:
    """By what stands in the way of the orders that would earn more."""
    cash, _ = _left(limits, bought)
    if cash <= WORTH_A_NOTE * limits.cash:
        return
    causes = set()
    for name, orders in worthwhile.items():
        spent, earned = (bought[name].cash, bought[name].profit) if name in bought else (0, 0)
        if more := next((order for order in orders if order.profit > earned), None):
            affordable = more.cash - spent <= cash
            causes.add("least_orders" if not affordable else "share" if more.cash > limits.one_product else "loss")
    cause = next((cause for cause in ("loss", "share", "least_orders") if cause in causes), "demand")
    yield remark(f"plan.note.unspent_{cause}", left=_yuan(cash), share=wishes.max_share, loss=wishes.max_loss)
