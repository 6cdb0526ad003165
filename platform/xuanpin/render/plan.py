"""A purchase plan as blocks, and as a workbook with a sheet to send to each supplier."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from xuanpin.locales.words import Words
from xuanpin.render import money_sections
from xuanpin.render.page import Block, Bullets, Fact, Facts, Paragraph, table
from xuanpin.render.sheets import MONEY, TEXT, WHOLE, Book, Columns, Sheet, Value, new_book
from xuanpin_contracts.plan import Plan, PlanItem

SHOWN_LEFT_OUT = 20
LONGEST_TAB = 26
"""Excel allows 31 characters, and a twin needs room for its number."""

_GOODS = {"units": (10, WHOLE), "unit_cost": (12, "#,##0.00##"), "goods": (14, MONEY), "currency": (10, TEXT)}
_PRODUCT = {"product_id": (18, TEXT), "product": (40, TEXT)}
_ORDER = {**_PRODUCT, **_GOODS, "lead_days": (12, WHOLE)}
_FORECAST = {
    "cash": (14, MONEY),
    "max_loss": (14, MONEY),
    "expected_units": (14, WHOLE),
    "expected_profit": (14, MONEY),
}


def totals(plan: Plan, words: Words) -> Facts:
    figures = {"budget": plan.wishes.budget, "cash": plan.cash, "expected_profit": plan.expected_profit}
    return Facts(
        [
            Fact(words(f"plan.total.{name}"), words.show(amount, "money"))
            for name, amount in (figures | {"max_loss": plan.max_loss}).items()
        ]
    )


def plan_blocks(plan: Plan, words: Words) -> Iterator[Block]:
    """For the terminal, which has room for few columns."""
    yield totals(plan, words)
    if plan.items:
        head = money_sections.columns(words, "product supplier", "units unit_cost cash expected_profit")
        yield table(head, [_cells(item, words) for item in plan.items])
    else:
        yield Paragraph(words("plan.nothing"))
    if plan.notes:
        yield Bullets([words(note) for note in plan.notes])
    if plan.left_out:
        lines = [words("cell.labelled", label=out.product_id, value=words(out.reason)) for out in plan.left_out]
        yield Bullets(lines[:SHOWN_LEFT_OUT], words("plan.left_out", n=len(lines)))
    yield Paragraph(words("plan.method"), aside=True)


def _cells(item: PlanItem, words: Words) -> list[str]:
    marks = [words(f"plan.mark.{mark}") for mark in ("reorder", "pinned") if getattr(item, mark)]
    return [
        " · ".join([item.product_id, words.name("card", item.card), *marks]),
        item.supplier or "",
        words.show(item.units, "number"),
        *(words.show(amount, "money") for amount in (item.unit_cost, item.cash, item.expected_profit)),
    ]


def purchase_workbook(plan: Plan, words: Words) -> bytes:
    """The first two sheets are the seller's own. A supplier's holds no market, margin or other supplier."""
    by_supplier = defaultdict(list)
    for item in plan.items:
        by_supplier[item.supplier or words("plan.unnamed")].append(item)
    with new_book(stream := io.BytesIO(), words) as book:
        columns = {**_ORDER, "supplier": (20, TEXT), "market": (19, TEXT), **_FORECAST}
        rows = [
            [*_ordered(item), item.supplier, words.name("card", item.card), *_forecast(item)] for item in plan.items
        ]
        sums = [plan.cash.amount, plan.max_loss.amount, None, plan.expected_profit.amount]
        rows.append([words("plan.sum"), *[None] * (len(columns) - len(sums) - 1), *sums])
        _write(book, words("plan.title"), columns, rows)
        left_out = [[out.product_id, out.name, words(out.reason)] for out in plan.left_out]
        _write(book, words("plan.left_out_title"), {**_PRODUCT, "reason": (100, TEXT)}, left_out)
        for supplier, items in by_supplier.items():
            _write(book, supplier, _ORDER, [*map(_ordered, items), *_owed(items, words)])
    return stream.getvalue()


def _write(book: Book, title: str, columns: Columns, rows: Sequence[Sequence[Value]]) -> None:
    taken = {"history", *(tab.name.lower() for tab in book.writer.worksheets())}  # Excel keeps "History" for itself.
    stem = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", title)[:LONGEST_TAB].strip() or "-"
    names = (stem, *(f"{stem} {n}" for n in range(2, len(taken) + 2)))
    Sheet(book, next(name for name in names if name.lower() not in taken), columns).write(rows)


def _ordered(item: PlanItem) -> list[Value]:
    paid = (item.unit_cost.amount, item.goods.amount, item.goods.currency)
    return [item.product_id, item.name, item.units, *paid, item.lead_days]


def _forecast(item: PlanItem) -> list[Value]:
    profit = item.expected_profit.amount if item.expected_profit else None
    return [item.cash.amount, item.max_loss.amount, item.expected_units, profit]


def _owed(items: Sequence[PlanItem], words: Words) -> Iterator[list[Value]]:
    for currency in dict.fromkeys(item.goods.currency for item in items):
        alike = [item for item in items if item.goods.currency == currency]
        total = sum((item.goods.amount for item in alike), Decimal(0))
        yield [words("plan.sum"), None, sum(item.units for item in alike), None, total, currency]
