"""What ads cost on each day, from exports whose periods may overlap."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from datetime import date, timedelta
from decimal import Decimal

from xuanpin_contracts.statements import AdSpend, Goods
from xuanpin_pipelines.profit.cards import CENT, ZERO
from xuanpin_pipelines.results.tally import share

Daily = dict[date, Decimal]


def daily_spend(rows: Iterable[tuple[Hashable, AdSpend]]) -> dict[Goods, Daily]:
    """One shop's rows, each with its file. Ads for no listing come under goods with no name."""
    in_files: dict[tuple[Hashable, str | None, date, date], Decimal] = defaultdict(Decimal)
    titles: dict[str, str] = defaultdict(str)
    for file, row in rows:
        in_files[file, row.goods.listing if row.goods else None, row.first_day, row.last_day] += row.amount
        if row.goods:
            titles[row.goods.listing] = max(titles[row.goods.listing], row.goods.title)
    spent: dict[str | None, Daily] = defaultdict(dict)
    periods = [(last - first, first, amount, listing) for (_, listing, first, last), amount in in_files.items()]
    for length, first, amount, listing in sorted(periods, key=lambda period: period[:3]):
        # A short period is the more exact, so a longer one adds only what it has beyond it.
        days, known = [first + timedelta(days=n) for n in range(length.days + 1)], spent[listing]
        open_days = [day for day in days if day not in known] or days
        _spread(amount - sum(known.get(day, ZERO) for day in days), dict.fromkeys(open_days, Decimal(1)), known)
    of_shop = spent.pop(None, {})
    by_listing = sum(amount for daily in spent.values() for day, amount in daily.items() if day in of_shop)
    _spread(sum(of_shop.values(), ZERO) - by_listing, of_shop, spent[""])
    return {Goods(listing=listing or "", title=titles[listing or ""]): daily for listing, daily in spent.items()}


def _spread(amount: Decimal, weights: Daily, into: Daily) -> None:
    for day, part in zip(weights, share(max(amount, ZERO), list(weights.values()), CENT), strict=True):
        into[day] = into.get(day, ZERO) + part
