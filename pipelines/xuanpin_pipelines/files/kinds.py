"""Each kind of evidence, declared once: its record, how it is read and shown, and how it finds its products."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from xuanpin_contracts.base import Contract
from xuanpin_contracts.evidence import EvidenceKind, Listing, Offer, Reading, Record, RegionInterest, TrendSeries
from xuanpin_contracts.money import MARKET_CURRENCY
from xuanpin_contracts.product import Candidate, Quote
from xuanpin_contracts.sentiment import LabelledNote
from xuanpin_contracts.statements import AdSpend, OrderRow, Settlement, StatementRow
from xuanpin_pipelines.files.containers.sheets import Sheet
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers import amazon_exports, candidate_columns, candidates, notes, offers, quotes
from xuanpin_pipelines.files.readers.google_trends import read_serpapi
from xuanpin_pipelines.files.readers.keepa_json import read_keepa
from xuanpin_pipelines.files.readers.statements.exports import read_export
from xuanpin_pipelines.files.tables.layouts import Layout
from xuanpin_pipelines.files.tables.problems import Problems
from xuanpin_pipelines.files.tables.rows import Table

R = TypeVar("R", bound=Contract)
_LIST = "error.list_not_assignable"
"""In a list of products each row speaks for itself."""


@dataclass(frozen=True)
class Kind(Generic[R]):
    record: type[R]
    """As it is stored."""
    shown: Mapping[str, str]
    """The fields that a preview shows, each with its format in the catalogues."""
    finds: Callable[[R], Mapping[str, str | None]] = lambda _: {}
    """The tags that a record has by its own content, as their sort and words. Its file's owner gives it others."""
    layouts: Sequence[Layout] = ()
    from_tables: Callable[[Sequence[Table], ReadOptions, Problems], Iterable[Record]] = lambda *_: ()
    from_json: Callable[[object, ReadOptions], Reading | None] = lambda *_: None
    """Gives None for a document of another kind."""
    from_sheets: Callable[[str, Sequence[Sheet], ReadOptions], Reading | None] = lambda *_: None
    """For a workbook that is more than tables under headers. It gets the file's name, before any layout is tried."""
    replaces_itself: bool = False
    """Whether a file that comes again, edited, takes the place of its earlier form. Notes and snapshots pile up."""
    why_not_movable: Callable[[int], str | None] = lambda _: None
    """The code of the reason why a file of so many records cannot be given to a product or a group."""

    @property
    def fields(self) -> list[str]:
        """Those that a seller may say a column is: what a layout reads straight into the record."""
        kept = {"currency", *self.record.model_fields}
        kept |= {re.sub("_g$|_cm$", "", name) for name in kept}
        return list(dict.fromkeys(name for layout in self.layouts for name in layout.columns if name in kept))


def _term(record: TrendSeries | RegionInterest) -> dict[str, str]:
    return {f"term-{record.country}": record.term} if record.country else {}


def _subject(note: LabelledNote) -> dict[str, str | None]:
    """The Amazon listing that a product was found by is a rival's, so its ASIN alone does not make a review its own."""
    return {"search": note.keyword, "reviewed" if note.platform == "amazon" else "product": note.item}


def _order(row: StatementRow) -> dict[str, str]:
    """No product has this tag. It brings together the rows of one order, which the shop's books then share out."""
    return {f"order-{row.platform}": getattr(row, "order_id", "") or "-"}


_statement = partial(Kind, finds=_order, why_not_movable=lambda _: "statement.not_movable")

# A file that could be of two kinds is of the first.
KINDS: dict[EvidenceKind, Kind[Any]] = {
    "quotes": Kind(
        Quote,
        {"product": "", "supplier": "", "cost": "money", "moq": "number", "lead_days": "number"},
        lambda quote: {"name": quote.product},
        quotes.LAYOUTS,
        quotes.read_quotes,
        replaces_itself=True,
    ),
    "candidates": Kind(
        Candidate,
        {"product_id": "", "name": "", "cost": "money", "weight_g": "number"}
        | {f"price_{market.lower()}": "money" for market in MARKET_CURRENCY}
        | {"keyword": ""},
        lambda product: {"product": product.product_id},
        [candidate_columns.LAYOUT],
        candidates.read_candidates,
        replaces_itself=True,
        why_not_movable=lambda _: _LIST,
    ),
    "listings": Kind(
        Listing,
        {"asin": "", "title": "", "price": "money", "monthly_sales": "number", "package_weight_g": "number"},
        lambda listing: {"product": listing.asin},
        amazon_exports.LAYOUTS,
        amazon_exports.read_listings,
        read_keepa,
        why_not_movable=lambda records: _LIST if records > 1 else None,
    ),
    "trends": Kind(TrendSeries, {"term": "", "country": "market", "points": "number"}, _term, from_json=read_serpapi),
    "regions": Kind(RegionInterest, {"term": "", "region": "", "value": "number"}, _term),
    "notes": Kind(
        LabelledNote,
        {"text": "", "rating": "number", "published_at": "time", "author": "", "likes": "number", "label": "web.label"},
        _subject,
        notes.LAYOUTS,
        notes.read_notes,
        notes.notes_from_json,
    ),
    "offers": Kind(
        Offer,
        {"title": "", "price": "money", "sold": "number", "shop": ""},
        layouts=[offers.LAYOUT],
        from_tables=offers.read_offers,
        from_json=offers.offers_from_json,
        replaces_itself=True,
    ),
    "orders": _statement(
        OrderRow,
        {"order_id": "", "ordered_on": "day", "state": "result.state"}
        | {"sold_as": "", "quantity": "number", "worth": "money"},
        from_sheets=read_export,  # Which also reads the next two kinds.
    ),
    "settlements": _statement(Settlement, {"order_id": "", "settled_on": "day", "payout": "money"}),
    "ads": _statement(AdSpend, {"title": "", "first_day": "day", "last_day": "day", "spend": "money"}),
}
LAYOUTS = tuple(layout for kind in KINDS.values() for layout in kind.layouts)
