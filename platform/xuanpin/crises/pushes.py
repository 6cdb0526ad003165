"""Notes that the seller's own collector sends."""

from datetime import UTC, datetime, timedelta

from xuanpin.crises.detection import PUSHED, detect
from xuanpin.evidence.ingest import Delivery, Ingested, Owner, ingest
from xuanpin.evidence.loading import read_options
from xuanpin.infra.context import AppContext
from xuanpin.infra.digest import digest
from xuanpin.products.service import get_product
from xuanpin_contracts.detection import Span
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Reading
from xuanpin_pipelines.files.readers.notes import notes_from_json
from xuanpin_pipelines.files.tables.documents import parse_json

CLOCK_ERROR = timedelta(minutes=5)
OLDEST_SPAN = timedelta(days=366)


def push_notes(
    ctx: AppContext,
    product_id: str,
    document: str,
    covered_from: datetime | None = None,
    covered_to: datetime | None = None,
) -> Ingested:
    """Stores a JSON list of notes as the product's own, and runs the detector. Bad records are reported.

    The span is the time in which the collector saw everything. With one, an empty list says that all was quiet.
    """
    get_product(ctx, product_id)
    span = _span(covered_from, covered_to)
    content = digest(document)
    delivery = Delivery(
        f"{PUSHED} poll" if span else PUSHED, f"push:{content}", content, Owner(product=product_id), covers=span
    )
    ingested = ingest(ctx, _read(ctx, document), delivery)
    detect(ctx, {product_id, *ingested.products})
    return ingested


def _read(ctx: AppContext, document: str) -> Reading:
    """A list of which nothing can be read is refused: a broken collector must not pass for a quiet one."""
    parsed = parse_json(document)
    if parsed == []:
        return Reading(kind="notes", format="json", records=())
    reading = notes_from_json(parsed, read_options(ctx.settings))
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
