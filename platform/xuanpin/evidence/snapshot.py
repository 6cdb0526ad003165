"""One product's evidence as it is stored. Reading it fetches nothing and writes nothing."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import TypeVar

from sqlalchemy import Connection

from xuanpin.evidence.store import notes, records
from xuanpin.products.commissions import own_commissions
from xuanpin.results.store import sales_of
from xuanpin_contracts.base import Contract
from xuanpin_contracts.evidence import (
    EvidenceKind,
    Listing,
    Offer,
    RegionInterest,
    Sourced,
    TrendPoint,
    TrendSeries,
)
from xuanpin_contracts.product import Quote
from xuanpin_contracts.sentiment import LabelledNote
from xuanpin_pipelines.sentiment.summary import has_own
from xuanpin_pipelines.stages import Evidence

R = TypeVar("R", bound=Contract)


def read_evidence(
    connection: Connection,
    product_id: str,
    until: datetime | None = None,
    read_anew: Mapping[int, LabelledNote] | None = None,
) -> Evidence:
    """Evidence later than `until` is left out."""
    rows = records.of_product(connection, product_id)

    def load(kind: EvidenceKind, model: type[R]) -> list[Sourced[R]]:
        return [item for item in _parsed(rows, kind, model) if not until or item.observed_at <= until]

    series = _parsed(rows, "trends", TrendSeries)
    own, of_its_kind = notes.own_and_reviews(connection, product_id, until, read_anew)
    if not has_own(own):
        of_its_kind = notes.of_product(connection, product_id, "group", until=until, read_anew=read_anew)
    return Evidence(
        listings=[item for item in load("listings", Listing) if item.scope == "product"],
        trends=[cut for one in series if (cut := _cut(one, until)).record.points] if until else series,
        regions=load("regions", RegionInterest),
        offers=load("offers", Offer),
        quotes=load("quotes", Quote),
        notes=own,
        group_notes=of_its_kind,
        own_rates=own_commissions(connection),
        sales=sales_of(connection, product_id, until and until.date()),
    )


def stored(connection: Connection, product_id: str, kind: EvidenceKind, model: type[R]) -> list[Sourced[R]]:
    return _parsed(records.of_product(connection, product_id), kind, model)


def _parsed(rows: Sequence[records.Stored], kind: EvidenceKind, model: type[R]) -> list[Sourced[R]]:
    return [
        Sourced(record=model.model_validate_json(body), origin=origin, observed_at=observed_at, scope=scope)
        for body, origin, observed_at, scope, its_kind in rows
        if its_kind == kind
    ]


def _cut(series: Sourced[TrendSeries], until: datetime) -> Sourced[TrendSeries]:
    def known_by_then(point: TrendPoint) -> bool:
        return point.at <= until if isinstance(point.at, datetime) else point.at <= until.date()

    record = series.record.model_copy(update={"points": tuple(filter(known_by_then, series.record.points))})
    return series.model_copy(update={"record": record, "observed_at": min(series.observed_at, until)})
