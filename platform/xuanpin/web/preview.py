"""A file's first records as a table, so that a misread column is seen at once."""

from collections.abc import Sequence

from xuanpin.locales.words import Words
from xuanpin.render.page import Column, Table, table
from xuanpin.render.text import shorten
from xuanpin_contracts.base import Contract
from xuanpin_contracts.evidence import EvidenceKind
from xuanpin_contracts.money import MARKET_CURRENCY

LONGEST_CELL = 60
_PRICES = {f"price_{market.lower()}": "money" for market in MARKET_CURRENCY}
_FORMATS: dict[EvidenceKind, dict[str, str]] = {
    "candidates": {"product_id": "", "name": "", "cost": "money", "weight_g": "number", **_PRICES, "keyword": ""},
    "listings": {"asin": "", "title": "", "price": "money", "monthly_sales": "number", "package_weight_g": "number"},
    "notes": {"text": "", "published_at": "time", "likes": "number", "label": "web.label"},
    "offers": {"title": "", "price": "money", "sold": "number"},
    "trends": {"term": "", "country": "market", "points": "number"},
    "regions": {"term": "", "region": "", "value": "number"},
}


def preview(kind: EvidenceKind, records: Sequence[Contract], words: Words) -> Table:
    formats = _FORMATS[kind]

    def cell(record: Contract, name: str) -> str:
        value = getattr(record, name)
        return shorten(words.show(len(value) if name == "points" else value, formats[name]), LONGEST_CELL)

    columns = [Column(words(f"web.field.{name}"), spec in ("money", "number")) for name, spec in formats.items()]
    return table(columns, [[cell(record, name) for name in formats] for record in records])
