"""A month of made-up sales, in the layouts of Shopee's order export and income statement."""

from collections.abc import Iterator
from datetime import date, timedelta
from random import Random
from typing import Any

Row = dict[str, Any]

SETTLED_AFTER = timedelta(days=6)
_FEES = {"Commission fee": 0.2247, "Service Fee": 0.05, "Transaction Fee": 0.034}


def month_of_sales(sku: str, sales: Row, today: date, chance: Random) -> Iterator[tuple[Row, Row | None]]:
    """Each order, and its row in the statement if it has settled."""
    for number in range(sales["orders"]):
        day = today - timedelta(days=int(chance.triangular(1, 36, 1)))
        order_id, deal = f"{day:%y%m%d}DEMO{sku[-2:]}{number:03}", sales["price"] - sales["discount"]
        order = {
            "Order ID": order_id,
            "Order Status": "Completed",
            "Order Creation Date": f"{day} 20:30",
            "SKU Reference No.": sku,
            "Deal Price": deal,
            "Quantity": 1,
            "Country": "TH",
        }
        kept = 0 if chance.random() < sales["returns"] else deal
        lines = {
            "Original Product Price": sales["price"],
            "Seller Product Promotion": -sales["discount"],
            "Refund Amount": kept - deal,
            "Buyer Paid Shipping Fee": 23,
            "3rd Party Logistics - Defined Shipping Fee": -23 - sales["freight"],
            "AMS Commission Fee": -round(kept * sales["affiliates"]),
            **{name: -round(kept * rate) for name, rate in _FEES.items()},
        }
        income = {"Order ID": order_id, "Payout Completed Date": day + SETTLED_AFTER, **lines}
        yield (
            order,
            income | {"Total Released Amount (฿)": sum(lines.values())} if day + SETTLED_AFTER <= today else None,
        )
