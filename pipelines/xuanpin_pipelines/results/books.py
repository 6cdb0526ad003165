"""Keeps a platform's books from all of its stored rows. The same rows give the same books, in any order of import."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import groupby

from xuanpin_contracts.results import Account, Holder, ShopBook
from xuanpin_contracts.statements import AdSpend, Goods, OrderRow, Settlement, StatementRow, shop_name
from xuanpin_pipelines.profit.cards import CENT, ZERO
from xuanpin_pipelines.results.ads import Daily, daily_spend
from xuanpin_pipelines.results.orders import latest, once, post
from xuanpin_pipelines.results.tally import Tally, by_day, recent, share, total

ADS_BEYOND_ORDERS = timedelta(days=7)
_FINE = Decimal("0.0001")
_SHOPS_OWN: tuple[Holder, Goods] = ("shop", Goods())

Days = dict[date, Tally]
Filed = tuple[Hashable, StatementRow]
"""A row, and the file that it came in."""


@dataclass
class _Shop:
    accounts: dict[tuple[Holder, Goods], Days] = field(default_factory=lambda: defaultdict(lambda: defaultdict(Tally)))
    lines: dict[str, Decimal] = field(default_factory=lambda: defaultdict(Decimal))
    ads: list[tuple[Hashable, AdSpend]] = field(default_factory=list)

    def take_in(self, key: tuple[Holder, Goods], days: Mapping[date, Tally]) -> None:
        for day, tally in days.items():
            self.accounts[key][day].add(tally)

    def tallies(self) -> Iterator[tuple[date, Tally]]:
        return (dated for days in self.accounts.values() for dated in days.items())


def keep_books(platform: str, rows: Iterable[Filed]) -> Iterator[tuple[ShopBook, list[Account]]]:
    """The rows of one order must come together. They are read once, and only the sums are held."""
    shops: dict[str | None, _Shop] = defaultdict(_Shop)
    for _, group in groupby(rows, lambda filed: getattr(filed[1], "order_id", None)):
        filed = list(group)
        entries = once((file, row) for file, row in filed if isinstance(row, Settlement))
        for posting in post(latest((file, row) for file, row in filed if isinstance(row, OrderRow)), entries):
            shops[posting.currency].take_in((posting.holder, posting.goods), {posting.day: posting.tally})
        for entry in entries:
            for line in entry.lines:
                shops[entry.currency].lines[line.name] += line.amount
        for file, row in filed:
            if isinstance(row, AdSpend):
                shops[row.currency].ads.append((file, row))
    # Orders of no known currency wait for their statement, unless the seller has only one shop here.
    waiting = shops.pop(None, _Shop())
    for currency, shop in shops.items():
        for key, days in waiting.accounts.items() if len(shops) == 1 else ():
            shop.take_in(key, days)
        assert currency
        if book := _close(shop_name(platform, currency), currency, shop):
            yield book


def _close(name: str, currency: str, shop: _Shop) -> tuple[ShopBook, list[Account]] | None:
    _forget_unproven_refusals(shop)
    known_as = _namesakes(shop)
    _name_goods(shop, known_as)
    ads_known = _charge_ads(shop, known_as)
    _share_overheads(shop)
    accounts = [
        Account(shop=name, holder=holder, goods=goods, days=kept)
        for (holder, goods), days in sorted(shop.accounts.items())
        if (kept := {day: tally for day, tally in sorted(days.items()) if any(tally.values())})
    ]
    if not accounts:
        return None
    selling = by_day(account.days for account in accounts if account.holder != "shop")
    sold_on = [day for day, tally in selling.items() if tally["units"]]
    book = ShopBook(
        shop=name,
        currency=currency,
        last_day=max(sold_on or [day for account in accounts for day in account.days]),
        recent=recent(selling),
        lines=dict(sorted(shop.lines.items())),
        ads_known=ads_known,
    )
    return book, accounts


def _forget_unproven_refusals(shop: _Shop) -> None:
    """Refused parcels are set against settled ones, so they count only on days that the statements reach."""
    settled = [day for day, tally in shop.tallies() if tally["settled"]]
    first, last = min(settled, default=date.max), max(settled, default=date.min)
    for day, tally in shop.tallies():
        if not first <= day <= last:
            tally.pop("refused", None)


def _namesakes(shop: _Shop) -> dict[str, list[Goods]]:
    """The goods with SKUs that each listing or title stands for. Statements and ads often give no SKU."""
    known_as: dict[str, list[Goods]] = defaultdict(list)
    every = sorted(goods for _, goods in shop.accounts)
    for goods in (goods for goods in every if goods.sku or goods.parent_sku):
        for name in filter(None, (goods.listing, goods.title)):
            known_as[name].append(goods)
    for goods in every:
        if goods.listing and goods.listing not in known_as and goods.title in known_as:
            known_as[goods.listing] = known_as[goods.title]
    return dict(known_as)


def _name_goods(shop: _Shop, known_as: Mapping[str, list[Goods]]) -> None:
    """Gives goods with no SKU the one that all their namesakes share, and sizes their orders at the usual price."""
    prices = {}
    for name, namesakes in known_as.items():
        sold = total(tally for goods in namesakes for tally in shop.accounts["goods", goods].values())
        prices[name] = sold["value"] / sold["units"] if sold["units"] else ZERO
    for holder, goods in sorted(shop.accounts):
        known = next((name for name in goods.names if name in known_as), None)
        if known is None or goods.sku or goods.parent_sku:
            continue
        days = shop.accounts.pop((holder, goods))
        for tally in days.values():
            if tally["guessed"] == tally["units"] and prices[known]:
                more = max(round(tally["value"] / prices[known]) - tally["units"], ZERO)
                tally.add({"units": more, "settled": more, "guessed": more})
        skus, parents = {g.sku for g in known_as[known]}, {g.parent_sku for g in known_as[known]}
        sku, parent = (names.pop() if len(names) == 1 else "" for names in (skus, parents))
        shop.take_in((holder, replace(goods, sku=sku, parent_sku=parent)), days)


def _charge_ads(shop: _Shop, known_as: Mapping[str, list[Goods]]) -> bool:
    """Whether each ad found its goods. Ad credit bought out of the payout counts only where no export tells more."""
    spent = daily_spend(shop.ads) if shop.ads else {}
    exported = {day for daily in spent.values() for day in daily}
    for day, tally in shop.tallies():
        if day not in exported:
            tally.add({"ad_spend": -tally["ads"]})
    # Ads of a time whose orders were not imported would be charged to the wrong sales.
    sold_on = [day for day, tally in shop.tallies() if tally["units"]]
    first = min(sold_on) - ADS_BEYOND_ORDERS if sold_on else date.min
    last = max(sold_on) + ADS_BEYOND_ORDERS if sold_on else date.max
    sold = {goods: total(days.values())["value"] for (_, goods), days in shop.accounts.items()}
    all_found, any_in_time = True, False
    for goods, every_day in spent.items():
        daily = {day: cost for day, cost in every_day.items() if first <= day <= last}
        found = known_as.get(goods.listing) or known_as.get(goods.title) or []
        found = found or sorted(other for other in sold if goods.listing and goods.listing == other.listing)
        all_found &= bool(found) or not goods.names or not any(daily.values())
        any_in_time |= bool(daily)
        _charge(shop, daily, {each: sold[each] for each in found} or {goods: ZERO})
    return all_found and any_in_time


def _charge(shop: _Shop, daily: Daily, weights: Mapping[Goods, Decimal]) -> None:
    for day, cost in daily.items():
        for goods, part in zip(weights, share(cost, list(weights.values()), CENT), strict=True):
            shop.accounts[("goods", goods) if goods.names else _SHOPS_OWN][day].add(
                {"ad_spend": part, "exported": part}
            )


def _share_overheads(shop: _Shop) -> None:
    """The shop's own ads and fees stay in its account, and also weigh on each sale's profit, by value."""
    own = total(shop.accounts[_SHOPS_OWN].values())
    selling = [tally for _, tally in shop.tallies() if tally["units"]]
    sold, fees = total(selling), own["fee"] + own["tax"] + own["affiliate"]
    for tally in selling:
        if sold["value"] > 0:
            tally.add({"ad_spend": (own["ad_spend"] * tally["value"] / sold["value"]).quantize(_FINE)})
        if sold.price > 0:
            tally.add({"overhead": (fees * tally.price / sold.price).quantize(_FINE)})
