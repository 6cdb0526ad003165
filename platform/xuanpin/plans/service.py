"""Drafting a purchase plan, and marking it as ordered."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from xuanpin.infra.actor import actor
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.infra.digest import digest
from xuanpin.plans import store as plans
from xuanpin.plans.requests import PlanRequest, wishes_of
from xuanpin.products import history
from xuanpin.products import store as products
from xuanpin.reports import store as reports
from xuanpin.reports.update import update_report
from xuanpin.results import store as results
from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.errors import BadInput, Stale
from xuanpin_contracts.plan import Plan, Wishes
from xuanpin_contracts.report import RankingRow
from xuanpin_contracts.results import Forecast
from xuanpin_pipelines.plan.planner import make_plan
from xuanpin_pipelines.profit.trial import TRIAL_DAYS


def draft_plan(ctx: AppContext, request: PlanRequest) -> Plan:
    """From the reports as they are stored. It stores nothing."""
    wishes = wishes_of(request, ctx.terms().rates)
    with ctx.database.read() as connection:
        return _draft(ctx, connection, wishes)


def checked_plan(ctx: AppContext, request: PlanRequest) -> Plan:
    """A draft whose every line rests on today's report: rivals grow old and cards change without marking a product."""
    checked: set[str] = set()
    while True:
        plan = draft_plan(ctx, request)
        unchecked = sorted({item.product_id for item in plan.items} - checked)
        checked.update(unchecked)
        if not sum(update_report(ctx, product_id).is_new for product_id in unchecked):
            return plan


def order_plan(ctx: AppContext, request: PlanRequest, seen: str | None = None) -> Plan:
    """Keeps the plan with its forecast. With the digest that was `seen`, one that has changed since is refused."""
    wishes = checked_plan(ctx, request).wishes
    with ctx.database.write() as connection:
        take_turns(connection, "plans")
        take_turns(connection, "evidence")
        plan = _draft(ctx, connection, wishes)
        if seen and seen != plan.digest:
            raise Stale("plan.changed")
        if not plan.items:
            raise BadInput("plan.nothing_to_order")
        kept = {"ordered_at": datetime.now(UTC), "ordered_by": actor(), "left_out": ()}
        plan = plans.add(connection, plan.model_copy(update=kept))
        _keep_forecasts(ctx, connection, plan)
        _record(connection, "order", plan)
        return plan


def _keep_forecasts(ctx: AppContext, connection: Connection, plan: Plan) -> None:
    assert plan.id and plan.ordered_at
    for item in plan.items:
        report = reports.find(connection, item.product_id, item.version or 0)
        assert report
        profit = next((market for market in report.markets if market.card == item.card), None)
        selling = (result.monthly_units for result in report.results if result.shop == item.card)
        units = next(selling, report.expected_units.likely if report.expected_units else None)
        deal = next(deal for deal in report.deals if (deal.supplier, deal.cost) == (item.supplier, item.unit_cost))
        day = plan.ordered_at.astimezone(ZoneInfo(ctx.settings.timezone)).date()
        forecast = Forecast(profit=profit, monthly_units=units, kept_on=day, deal=deal, units=item.units)
        results.keep_forecast(connection, plan.id, item.product_id, forecast)
    _stock_has_moved(connection, [item.product_id for item in plan.items])


def _stock_has_moved(connection: Connection, product_ids: Sequence[str]) -> None:
    """Only the report of a product on sale counts what was ordered."""
    products.mark_outdated(connection, set(product_ids) & set(results.owners(connection).values()))


def cancel_plan(ctx: AppContext, plan_id: int) -> None:
    """As if it had never been ordered."""
    with ctx.database.write() as connection:
        take_turns(connection, "plans")
        take_turns(connection, "evidence")
        _record(connection, "cancel", plans.get(connection, plan_id))
        plans.cancel(connection, plan_id)
        _stock_has_moved(connection, results.drop_forecasts(connection, plan_id))


def restore_plan(ctx: AppContext, plan_id: int) -> Plan:
    """As if it had never been cancelled."""
    with ctx.database.write() as connection:
        take_turns(connection, "plans")
        take_turns(connection, "evidence")
        plans.restore(connection, plan_id)
        _keep_forecasts(ctx, connection, plan := plans.get(connection, plan_id))
        _record(connection, "order", plan)
        return plan


def _record(connection: Connection, action: history.Action, plan: Plan) -> None:
    made = [history.Change("plan", str(plan.id), {}, {})]
    history.record(connection, action, made, concerns=[item.product_id for item in plan.items], about=str(plan.id))


def ordered_plans(ctx: AppContext) -> list[Plan]:
    """Newest first."""
    with ctx.database.read() as connection:
        return plans.standing(connection)


def get_plan(ctx: AppContext, plan_id: int) -> Plan:
    with ctx.database.read() as connection:
        return plans.get(connection, plan_id)


def awaiting_reports(ctx: AppContext) -> list[str]:
    """The products that a plan would leave out for want of a current report."""
    with ctx.database.read() as connection:
        return [product.product_id for product in reports.outdated(connection) if not product.archived]


def _draft(ctx: AppContext, connection: Connection, wishes: Wishes) -> Plan:
    rows = [row for _, row in reports.ranked(connection, without_brands=ctx.settings.excluded_brands)]
    for product_id in sorted({*wishes.pinned, *wishes.struck} - {row.product_id for row in rows}):
        products.get(connection, product_id)
        if product_id in wishes.pinned:
            raise BadInput("plan.not_ranked", product_id=product_id)
    earlier = plans.standing(connection)
    plan = make_plan(rows, wishes, _on_order(earlier, rows))
    unreported = reports.shelf_sizes(connection)["unreported"]
    return plan.model_copy(
        update={
            # So that a second press of the button orders nothing twice.
            "digest": digest(plan.digest, *(str(each.id) for each in earlier)),
            "notes": (*plan.notes, remark("plan.note.unreported", n=unreported)) if unreported else plan.notes,
        }
    )


def _on_order(earlier: Sequence[Plan], rows: Sequence[RankingRow]) -> dict[str, Remark]:
    """What was ordered is not bought again until it has had its month on sale, unless a first order is selling out."""
    selling = {row.product_id for row in rows if row.prospect and row.prospect.reorder}
    now, held = datetime.now(UTC), {}
    for plan in reversed(earlier):
        assert plan.ordered_at
        for item in plan.items:
            # Reorders follow one another a month apart, however long each takes to come.
            until = plan.ordered_at + timedelta(days=TRIAL_DAYS + (0 if item.reorder else item.lead_days or 0))
            if now < until and (item.reorder or item.product_id not in selling):
                held[item.product_id] = remark("plan.out.ordered", id=plan.id, at=plan.ordered_at, units=item.units)
    return held
