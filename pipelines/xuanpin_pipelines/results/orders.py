"""One order, as all the files tell it: each amount once, shared among its items."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple, get_args

from xuanpin_contracts.results import Holder
from xuanpin_contracts.statements import Goods, Item, OrderRow, OrderState, Settlement
from xuanpin_pipelines.profit.cards import ZERO, smallest_unit
from xuanpin_pipelines.results.tally import Tally, share

_PROGRESS = {state: step for step, state in enumerate(get_args(OrderState))}


class Posting(NamedTuple):
    """`currency` is None for an order that has not settled, from an export that names none."""

    currency: str | None
    holder: Holder
    goods: Goods
    day: date
    tally: Tally


def once(entries: Iterable[tuple[Hashable, Settlement]]) -> list[Settlement]:
    """One order's entries, each with its file. An entry counts as often as the file that has it most often.

    Names play no part, since two exports of one period can be in two languages or layouts.
    """
    seen: Counter[Hashable] = Counter()
    versions: dict[Hashable, list[Settlement]] = defaultdict(list)
    for file, entry in entries:
        # An order sells once, though exports in two time zones may settle it on two days.
        what = (entry.currency, entry.unit_id, entry.amount, None if entry.sells else entry.settled_on)
        seen[file, what] += 1
        versions[what, seen[file, what]].append(entry)
    return [same[0] if len(same) == 1 else max(same, key=_detail) for same in versions.values()]


def _detail(entry: Settlement) -> tuple[int, int, str]:
    return len(entry.items), len(entry.lines), entry.model_dump_json()


def latest(rows: Iterable[tuple[Hashable, OrderRow]]) -> list[OrderRow]:
    """One order's rows, each with its file. The file in which the order has come furthest speaks for it."""
    versions: dict[str, dict[Hashable, list[OrderRow]]] = defaultdict(lambda: defaultdict(list))
    for file, row in rows:
        versions[row.unit_id][file].append(row)
    return [row for by_file in versions.values() for row in max(by_file.values(), key=_progress)]


def _progress(rows: Sequence[OrderRow]) -> tuple[object, ...]:
    furthest = max(_PROGRESS[row.state] for row in rows)
    return furthest, sum(row.item.returned for row in rows), len(rows), sorted(repr(row.item) for row in rows)


def post(rows: Sequence[OrderRow], entries: Sequence[Settlement]) -> Iterator[Posting]:
    """What one order adds to the accounts. Entries that name no order go to the shop's own."""
    if entries and not entries[0].order_id:
        yield from (Posting(entry.currency, "shop", Goods(), entry.settled_on, _sum([entry])) for entry in entries)
        return
    counted = set()
    for unit_id in sorted({row.unit_id for row in rows} | {entry.unit_id for entry in entries}):
        its_rows, its_entries = [r for r in rows if r.unit_id == unit_id], [e for e in entries if e.unit_id == unit_id]
        for posting in _settled(its_rows, its_entries) if its_entries else _unsettled(its_rows):
            if posting.tally["sales"] and posting.goods.sku not in counted:
                counted.add(posting.goods.sku)
                posting.tally["orders"] = Decimal(1)
            yield posting


def _unsettled(rows: Sequence[OrderRow]) -> Iterator[Posting]:
    for row in rows:
        units = Decimal(row.item.quantity or 1)
        if row.state in ("sold", "refused"):
            tally = Tally(units=units, value=row.item.value) if row.state == "sold" else Tally(refused=units)
            yield Posting(row.currency, "goods", row.item.goods, row.ordered_on, tally)


def _settled(rows: Sequence[OrderRow], entries: Sequence[Settlement]) -> Iterator[Posting]:
    currency, whole = entries[0].currency, _sum(entries)
    if len(entries) == 1 and _undone(entries[0], whole):
        return
    if not whole["sales"]:
        yield from _unsettled(rows)
    rows = [row for row in rows if row.state != "cancelled"] or rows
    named = max((entry.items for entry in entries), key=lambda items: (len(items), repr(items)))
    items = sorted([row.item for row in rows] or named or [Item(Goods(), None)], key=repr)
    day = rows[0].ordered_on if rows else min(entry.ordered_on or entry.settled_on for entry in entries)
    for item, tally in zip(items, _parts(whole, items, smallest_unit(currency)), strict=True):
        if whole["sales"]:
            units = Decimal(item.quantity or 1)
            tally.add({"units": units, "settled": units, "value": tally.price})
            tally.add({"guessed": ZERO if item.quantity else units})
        yield Posting(currency, "goods" if item.goods.names else "orders", item.goods, day, tally)


def _undone(entry: Settlement, whole: Tally) -> bool:
    """TikTok Shop settles an order that was cancelled before it was sent as a sale and its refund."""
    return not entry.amount and whole["sales"] > 0 and whole.keys() <= {"sales", "discount", "refund"}


def _sum(entries: Iterable[Settlement]) -> Tally:
    tally = Tally()
    for entry in entries:
        for line in entry.lines:
            tally[line.kind] += line.amount
    return tally


def _parts(whole: Tally, items: Sequence[Item], unit: Decimal) -> list[Tally]:
    """By value, but a refund goes to what was returned. The fees take up the rounding of the other lines."""
    if len(items) == 1:
        return [Tally(whole)]
    values = [item.value for item in items]
    values = values if any(values) else [Decimal(item.quantity or 1) for item in items]
    returned = [value * item.returned / (item.quantity or 1) for value, item in zip(values, items, strict=True)]
    shares = {kind: share(amount, values, unit) for kind, amount in whole.items() if kind != "fee"}
    shares["refund"] = share(whole["refund"], returned if any(returned) else values, unit)
    parts = []
    for index, payout in enumerate(share(whole.payout - whole["refund"], values, unit)):
        part = Tally({kind: amounts[index] for kind, amounts in shares.items()})
        part["fee"] = payout + part["refund"] - part.payout
        parts.append(part)
    return parts
