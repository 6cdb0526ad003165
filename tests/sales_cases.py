"""Made-up orders and statements in Shopee's English layouts."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from shops import give

TODAY = datetime.now(ZoneInfo("Asia/Shanghai")).date()


def order_row(order_id, sku, day=TODAY, *, price=399, quantity=1, status="Completed", **more):
    return {
        "Order ID": order_id,
        "Order Status": status,
        "Order Creation Date": f"{day} 10:00",
        "Product Name": f"Listing of {sku}",
        "SKU Reference No.": sku,
        "Deal Price": price,
        "Quantity": quantity,
        "Returned quantity": 0,
        "Receiver Name": "Buyer-Somchai",
        "Phone Number": "Buyer-0812345678",
        "Country": "TH",
        **more,
    }


def income_row(order_id, day=TODAY, *, price=399, discount=0, refund=0, freight=10, affiliate=0, fee=113, sign="฿"):
    lines = {
        "Original Product Price": price,
        "Seller Product Promotion": -discount,
        "Refund Amount": -refund,
        "3rd Party Logistics - Defined Shipping Fee": -freight,
        "AMS Commission Fee": -affiliate,
        "Commission fee": -fee,
    }
    return {
        "Order ID": order_id,
        "Username (Buyer)": "Buyer-somchai99",
        "Order Creation Date": day,
        "Payout Completed Date": day + timedelta(days=1),
        **lines,
        f"Total Released Amount ({sign})": sum(lines.values()),
    }


def month(sku, count=60, *, over=30, ago=2, **lines):
    """Orders spread evenly over some days, and their statement."""
    days = {f"26{sku}{ago}-{n:04}": TODAY - timedelta(days=ago + n * over // count) for n in range(count)}
    price = lines.get("price", 399) - lines.get("discount", 0)
    orders = [order_row(order_id, sku, day, price=price) for order_id, day in days.items()]
    return orders, [income_row(order_id, day, **lines) for order_id, day in days.items()]


def sell(shop, sku, count=60, **how):
    """Gives the import of the statement."""
    orders, income = month(sku, count, **how)
    give(shop, f"orders-{sku}.csv", orders)
    return give(shop, f"income-{sku}.csv", income)


def ads_export(first, last, *rows):
    """Each row is an ad's name, its listing and its cost."""
    head = f"All CPC Ads Report - Shopee Thailand\nShop Name,Mine\nDate Period,{first:%d/%m/%Y} - {last:%d/%m/%Y}\n\n"
    table = (f"{n},{name},{listing},100,{cost}\n" for n, (name, listing, cost) in enumerate(rows, 1))
    return head + "Sequence,Ad Name,Product ID,Clicks,Expense\n" + "".join(table)
