"""Importing a statement: CPU seconds and peak memory, each import in a process of its own.

python benchmarks/statements.py [ROWS...]
"""

import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from random import Random

import xlsxwriter

PRODUCTS = 200
LINES = (
    "Original Product Price|Seller Product Promotion|Refund Amount|Rebate Provided by Shopee"
    "|Voucher Sponsored by Seller|Coin Cashback Sponsored by Seller|Buyer Paid Shipping Fee"
    "|Shipping Fee Rebate From Shopee|3rd Party Logistics - Defined Shipping Fee|Reverse Shipping Fee"
    "|Shipping Fee Support Program Savings|AMS Commission Fee"
    "|Commission fee|Service Fee|Support Program Fee|Transaction Fee|Withholding Tax"
)


def _days(count):
    return (date(2026, 1, 1) + timedelta(days=180 * number // count) for number in range(count))


def shopee_income(count, chance):
    """A row an order, 36 columns wide as the real one is."""
    before = ["Sequence No.", "Order ID", "Refund ID", "Username (Buyer)", "Order Creation Date", "Payment Method"]
    after = ["Total Released Amount (฿)", *(f"For reference {number}" for number in range(11))]
    yield [*before, "Payout Completed Date", *LINES.split("|"), *after]
    for number, day in enumerate(_days(count)):
        price, freight = chance.randint(99, 1500), chance.randint(20, 140)
        fees = [-round(price * rate) for rate in (chance.choice([0, 0.1]), 0.2, 0.05, 0, 0.03, 0)]
        lines = [price, -chance.randint(0, 30), 0, 0, 0, 0, 20, freight - 30, -freight, 0, 0, *fees]
        order = [number + 1, f"26{number:012X}", "", f"buyer{number}", str(day), "Cash on Delivery"]
        yield [*order, str(day + timedelta(days=9)), *lines, sum(lines), "Standard", "Flash Express", *[0] * 9]


def lazada_income(count, chance):
    """Four rows a unit, each of which names its goods."""
    header = "Transaction Date|Fee Name|Details|Seller SKU|Lazada SKU|Amount|VAT in Amount|Order No.|Order Item No."
    yield [*header.split("|"), *(f"For reference {number}" for number in range(13))]
    fees = {"Item Price Credit": 1, "Commission": -0.1, "Payment Fee": -0.03, "Free Shipping Max Fee": -0.06}
    for number, day in enumerate(_days(count // len(fees))):
        product, price = chance.randrange(PRODUCTS), chance.randint(99, 1500)
        goods = [f"A long title for the listing of product {product}", f"P{product}", f"49{product}_TH-29{product}"]
        for name, rate in fees.items():
            ids = [str(10**15 + number), str(2 * 10**15 + number)]
            yield [f"{day:%d-%b-%Y}", name, *goods, f"{price * rate:.2f}", "0.00", *ids, *["Delivered"] * 13]


def write(path, rows):
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        return
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)


def measure(path):
    from xuanpin.evidence.service import import_paths
    from xuanpin.infra import interpreter
    from xuanpin.infra.context import AppContext
    from xuanpin.reports.results import read_results
    from xuanpin_pipelines.files.options import ReadOptions

    interpreter.tune()  # As the command does.
    shop = AppContext.open(path.with_suffix(path.suffix + ".home"))
    began = time.process_time()
    (file,) = import_paths(shop, [path], ReadOptions()).files
    seconds, peak = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    assert not file.problems and read_results(shop).shops
    print(json.dumps({"file": path.name, "rows": file.records, "cpu_seconds": round(seconds, 2), "peak_mb": peak}))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(Path(sys.argv[2]))
    else:
        with tempfile.TemporaryDirectory() as folder:
            for layout, suffix in ((shopee_income, "xlsx"), (shopee_income, "csv"), (lazada_income, "xlsx")):
                for count in map(int, sys.argv[1:] or (10_000, 100_000)):
                    write(path := Path(folder, f"{layout.__name__}-{count}.{suffix}"), layout(count, Random(0)))
                    subprocess.run([sys.executable, __file__, "--measure", path], check=True)
