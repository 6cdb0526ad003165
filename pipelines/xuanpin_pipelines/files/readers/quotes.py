"""Suppliers' terms: in a price list, or in the same columns of the candidates sheet."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from xuanpin_contracts.money import Money
from xuanpin_contracts.product import Quote
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers import candidate_columns
from xuanpin_pipelines.files.tables.layouts import Heading, Layout
from xuanpin_pipelines.files.tables.problems import Problems
from xuanpin_pipelines.files.tables.rows import Row, Table, is_bare, is_unknown
from xuanpin_pipelines.files.values.amounts import parse_asin_cell, parse_currency
from xuanpin_pipelines.files.values.quotes import Terms, parse_days, parse_quote, parse_units
from xuanpin_pipelines.files.values.spelling import identifier, tidy, unreadable
from xuanpin_pipelines.files.values.units import WITHOUT_CENTS

_PRICE_PARTS = ("cost", "tiers", "currency", "unit", "carton", "freight")
_SHEET = candidate_columns.LAYOUT
_COLUMNS = {
    field: _SHEET.columns[field]
    for field in ("asin", "sku", "name", "supplier", "moq", "pack", "lead_days", "remarks", *_PRICE_PARTS)
}
_COLUMNS["cost"] += "|价格|price"
_LIST = Layout(
    "price-list",
    "quotes",
    needs=("asin|sku|name", "cost|tiers", "supplier"),
    columns=_COLUMNS,
    never="售价|销量|已售|sold",
    patterns=_SHEET.patterns,
    typed=True,
)
# With ids and no supplier's name, the list is a candidates sheet.
LAYOUTS = (
    _LIST,
    replace(_LIST, needs=("name", "cost|tiers", "moq|lead_days|tiers"), never=f"{_LIST.never}|{_COLUMNS['sku']}|asin"),
)
_DEAREST = 10**6
_NO_LEAST_ORDER = re.compile("不限|无(要求|限制)|no moq")


def read_quotes(tables: Sequence[Table], options: ReadOptions, problems: Problems) -> list[Quote]:
    quotes = []
    for table in tables:
        for row in table.each_row(problems):
            asin = row.read("asin", parse_asin_cell)
            product = asin[0] if asin else row.read("sku", identifier) or row.word("name")
            terms = supplier_terms(row, row_currency(row))
            if product and terms.get("cost") and "moq" not in row.failed:
                quotes.append(Quote(product=product, **terms))
            else:
                row.leave_out("read.quote.no_product_or_price")
    return quotes


def row_currency(row: Row) -> str:
    return row.read("currency", lambda text: parse_currency(text, "CNY")) or "CNY"


def supplier_terms(row: Row, currency: str) -> dict[str, Any]:
    """The fields that the row settles. A new price brings its own tiers, or none."""
    carton, pack = row.read("carton", parse_units), row.read("pack", parse_units)
    fields: dict[str, Any] = {
        "supplier": row.read("supplier", identifier),
        "lead_days": row.read("lead_days", parse_days),
        "pack": pack,
        "moq": row.figure("moq", lambda text, mark: _least_order(text, row, carton, mark)),
    }
    terms = _terms(row, currency, carton or pack)
    settled = row.settled(fields)
    if row.failed.intersection(_PRICE_PARTS) or row.table.headings.keys().isdisjoint(("cost", "tiers")):
        return settled
    if terms is None:
        return settled | {"cost": None, "tiers": ()}
    moq = max(terms.moq or 0, settled.get("moq") or 0)
    cost = next((tier.cost for tier in reversed(terms.tiers) if tier.units <= moq), terms.cost)
    stated = {field: value for field, value in {"moq": moq, "pack": terms.pack}.items() if value}
    if terms.lead_days is not None:
        stated["lead_days"] = max(terms.lead_days, settled.get("lead_days") or 0)
    return settled | stated | {"cost": cost, "tiers": tuple(tier for tier in terms.tiers if tier.units > moq)}


def _least_order(text: str, row: Row, carton: int | None, mark: str | None) -> int | None:
    if _NO_LEAST_ORDER.fullmatch(text.lower()):
        return None
    return parse_units(text + row.text("unit") if is_bare(text) and _is_lot(row) else text, carton, mark)


def _is_lot(row: Row) -> bool:
    return re.search("[打箱包袋捆]|doz|ctn|carton|box|pack", row.text("unit").lower()) is not None


def _terms(row: Row, currency: str, carton: int | None) -> Terms | None:
    """The price's columns are put together as the supplier would have written them in one line."""
    unit, freight = row.word("unit"), row.word("freight")
    steps = [
        f"{step[0] if (step := candidate_columns.TIER.search(tidy(heading.text).lower())) else ''} {cell}"
        for heading in row.table.headings.get("tiers", ())
        if not is_unknown(cell := row.cell(heading))
    ]

    def parse(text: str, heading: Heading) -> Terms:
        parts = steps if heading in row.table.headings.get("tiers", ()) else [text, *steps]
        if unit and (_is_lot(row) or re.search("[斤克吨米]|kg", unit.lower())):
            parts = [part if "/" in part else f"{part}/{unit.rpartition('/')[2]}" for part in parts]
        if freight:
            parts = [*parts, f"运费{freight}" if re.match(r"[¥￥]?\d", freight) else freight]
        terms = parse_quote("; ".join(parts), partial(_amount, row, heading, currency), carton)
        if not all(price.amount for price in (terms.cost, *(tier.cost for tier in terms.tiers))):
            raise unreadable(text, "read.not_above_zero")
        return terms

    return row.measure("tiers" if is_unknown(row.text("cost")) and steps else "cost", parse)


def _amount(row: Row, heading: Heading, currency: str, text: str) -> Money:
    money = row.parse_money(text, heading, currency)
    if money.amount > _DEAREST * (1000 if money.currency in WITHOUT_CENTS else 1):
        raise unreadable(text, "read.number_too_large")
    return money
