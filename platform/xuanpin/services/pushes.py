"""Notes that the seller's own collector sends."""

from datetime import UTC, datetime, timedelta

from xuanpin.digest import digest
from xuanpin.services.ingest import Delivery, Ingested, Owner, ingest
from xuanpin.services.loading import read_options
from xuanpin.services.products import get_product
from xuanpin.services.watch import watch
from xuanpin.shop import Shop
from xuanpin.store.notes import Span
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Reading
from xuanpin_pipelines.sources.documents import parse_json
from xuanpin_pipelines.sources.notes import notes_from_json

CLOCK_ERROR = timedelta(minutes=5)
OLDEST_SPAN = timedelta(days=366)


def push_notes(
    shop: Shop, product_id: str, document: str, covered_from: datetime | None = None, covered_to: datetime | None = None
) -> Ingested:
    """Stores a JSON list of notes as the product's own. Bad records are reported, and the good ones kept.

    The span is the time in which the collector saw everything. With one, an empty list says that all was quiet.
    """
    get_product(shop, product_id)
    span = _span(covered_from, covered_to)
    content = digest(document)
    delivery = Delivery("REST", f"push:{content}", content, Owner(product=product_id), covers=span)
    ingested = ingest(shop, _read(shop, document), delivery)
    if not ingested.records:
        watch(shop, [product_id])
    return ingested


def _read(shop: Shop, document: str) -> Reading:
    """A list of which nothing can be read is refused: a broken collector must not pass for a quiet one."""
    parsed = parse_json(document)
    if parsed == []:
        return Reading(kind="notes", format="json", records=())
    reading = notes_from_json(parsed, read_options(shop.settings))
    if reading is None:
        raise BadInput("error.not_a_note_list")
    if reading.problems and not reading.records:
        cause = reading.problems[0].message
        raise BadInput("error.no_usable_note", cause=cause)
    return reading


def _span(start: datetime | None, end: datetime | None) -> Span | None:
    if start is None and end is None:
        return None
    now = datetime.now(UTC)
    end = end or now
    if start is None or not now - OLDEST_SPAN <= start < end <= now + CLOCK_ERROR:
        raise BadInput("error.covered_span")
    return min(start, now), min(end, now)
