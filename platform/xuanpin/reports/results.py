"""The shops' results, as they follow from what is stored now. Reading them runs no crew and stores nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal

from xuanpin.infra.context import AppContext
from xuanpin.products import store as products
from xuanpin.reports.reassess import judged
from xuanpin.reports.update import take_snapshot
from xuanpin.results import store
from xuanpin_contracts.money import Money
from xuanpin_contracts.results import Account, Holder, Results, ShopBook, ShopTotal, Unassigned
from xuanpin_pipelines.profit.calculator import round_to
from xuanpin_pipelines.profit.cards import smallest_unit
from xuanpin_pipelines.results.tally import total


def read_results(ctx: AppContext, product_id: str | None = None) -> Results:
    """Of every product, with what belongs to none, or of one."""
    with ctx.database.read() as connection:
        mapped = store.mapped(connection)
        if product_id is None:
            shops, owners = store.shops(connection), store.owners(connection)
            sellers, unassigned = sorted(set(owners.values())), _unassigned(store.unowned(connection, owners), shops)
        else:
            products.get(connection, product_id)
            shops, sellers, unassigned = {}, [product_id], []
            mapped = {sku: owner for sku, owner in mapped.items() if owner == product_id}
    reports = (judged(ctx, take_snapshot(ctx, seller)).without_a_crew() for seller in sellers)
    return Results(
        items=tuple(result for report in reports for result in report.results),
        unassigned=tuple(unassigned),
        shops=tuple(_totals(shops.values())),
        mapped=mapped,
    )


def _unassigned(accounts: Iterable[Account], shops: dict[str, ShopBook]) -> list[Unassigned]:
    """One line a SKU, the largest payout first."""
    by_sku: dict[tuple[str, Holder, str | None], list[Account]] = defaultdict(list)
    for account in accounts:
        by_sku[account.shop, account.holder, next(iter(account.goods.names), None)].append(account)
    lines = []
    for (shop, holder, sku), its in by_sku.items():
        tally, currency = total(day for account in its for day in account.days.values()), shops[shop].currency
        line = Unassigned(
            shop=shop,
            holder=holder,
            sku=sku,
            title=its[-1].goods.title or None,
            units=int(tally["units"]) if holder == "goods" else None,
            payout=Money(amount=tally.payout, currency=currency),
            ad_spend=Money(amount=round_to(tally["exported"], smallest_unit(currency)), currency=currency),
        )
        lines.append(line)
    return sorted(lines, key=lambda line: (line.shop, line.holder, -line.payout.amount, -(line.units or 0)))


def _totals(shops: Iterable[ShopBook]) -> Iterator[ShopTotal]:
    for shop in shops:
        lines = sorted(shop.lines.items(), key=lambda line: -line[1])
        yield ShopTotal(
            shop=shop.shop,
            last_day=shop.last_day,
            payout=Money(amount=sum(shop.lines.values(), Decimal(0)), currency=shop.currency),
            lines={name: Money(amount=amount, currency=shop.currency) for name, amount in lines},
        )
