"""Order exports: what each order held, and whether it stands."""

import re
from collections.abc import Iterator
from functools import lru_cache

from xuanpin_contracts.statements import Item, OrderRow, OrderState
from xuanpin_pipelines.files.readers.statements.cells import ZERO, Cells, Export
from xuanpin_pipelines.files.tables.rows import Row
from xuanpin_pipelines.files.values.units import WITHOUT_CENTS

_UNPAID = re.compile("unpaid|belum (di)?bayar|chờ thanh toán|chưa thanh toán|ยังไม่ชำระ|(待|未|尚未)付款")
_CANCELLED = re.compile("cancel|batal|hủy|huỷ|ยกเลิก|取消|不成立")
_UNDELIVERED = re.compile(
    "fail.{0,4}deliver|deliver.{0,8}(fail|unsuccess)|shipped.back|package returned|pengiriman.{0,7}gagal"
    "|giao.{0,10}thất bại|จัดส่งไม่สำเร็จ|[配派]送失败"
)
_FEWEST_RUPIAH = 1000


def read_orders(export: Export) -> Iterator[OrderRow]:
    for table in export.tables:
        cells = Cells(table)
        for number, row in enumerate(table.each_row(export.problems)):
            if number == 0 and not any(map(str.isdigit, row.text("order"))):
                continue  # TikTok Shop describes each column under its header.
            order_id, ordered_on = cells.id(row, "order"), cells.day(row, "ordered")
            unit_id = cells.id(row, "unit")
            quantity = cells.count(row, "quantity") if cells.heading("quantity") else 1
            if row.faults or not (order_id and ordered_on and quantity):
                row.leave_out("statement.no_order")
                continue
            yield OrderRow.lean(
                platform=export.platform,
                row=row.number,
                currency=export.currency,
                order_id=order_id,
                unit_id=unit_id,
                ordered_on=ordered_on,
                state=_state(row.text("status"), row.text("reason")),
                item=_item(row, cells, quantity, export.currency),
            )


def _item(row: Row, cells: Cells, quantity: int, currency: str | None) -> Item:
    price = cells.amount(row, "price") or ZERO
    if currency in WITHOUT_CENTS and price % 1 and price < _FEWEST_RUPIAH:
        price *= 1000  # A spreadsheet makes 82.5 of 82.500, and these currencies have no fractions.
    value = price * quantity - abs(cells.amount(row, "markdown") or ZERO)
    returned = quantity if row.text("status").lower() == "returned" else cells.count(row, "returned") or 0
    return Item(cells.goods(row), quantity, max(value, ZERO), min(returned, quantity))


@lru_cache(maxsize=1024)
def _state(status: str, reason: str) -> OrderState:
    status = status[:200].lower()
    cancelled = _CANCELLED.search(status)
    if _UNDELIVERED.search(status) or (cancelled and _UNDELIVERED.search(reason[:200].lower())):
        return "refused"
    if cancelled:
        return "cancelled"
    return "unpaid" if _UNPAID.search(status) else "sold"
