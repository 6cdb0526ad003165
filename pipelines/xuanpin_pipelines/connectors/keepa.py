"""Amazon listings, with their review history, from Keepa."""

from contextlib import suppress

from xuanpin_contracts.base import remark
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.errors import BadInput, OutOfTime, SourceFailed
from xuanpin_contracts.evidence import Listing
from xuanpin_contracts.live import Fault, NothingFound
from xuanpin_pipelines.connectors.http import Http
from xuanpin_pipelines.connectors.service import Service, refusal, status_fault
from xuanpin_pipelines.connectors.wire import Reply
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers.keepa_json import SITE_OF_DOMAIN, read_keepa

DOMAINS = {site: domain for domain, site in SITE_OF_DOMAIN.items()}


def fetch_listing(http: Http, asin: str, site: str, deadline: Deadline) -> Listing:
    """One product a call: a large batch can time out and still be charged."""
    settings = http.settings
    keepa = Service(
        "Keepa",
        settings.keepa_base_url,
        settings.keepa_calls_per_minute,
        paid=True,
        key=settings.keepa_api_key,
        key_param="key",
        fault_of=_fault_of,
    )
    if site not in DOMAINS:
        raise keepa.failure(remark("source.site_not_covered", site=site), NothingFound)

    def read(reply: Reply) -> Listing:
        if reply.document.get("error") or "products" not in reply.document:
            raise refusal(reply.document)
        try:
            reading = read_keepa(reply.document, ReadOptions())
        except BadInput as error:
            raise NothingFound(error.remark) from None
        for listing in reading.records if reading else ():
            if isinstance(listing, Listing) and listing.asin == asin:
                return listing
        raise NothingFound("source.asin_not_returned", asin=asin)

    # Without `rating`, the rating and the review count are left out.
    query = {"domain": str(DOMAINS[site]), "asin": asin, "rating": "1"}
    listing = http.get(keepa, "/product", query, read, deadline)
    if listing.review_count is None:
        # Those are only what Keepa has stored. Asking for offers, which takes more tokens, has it look again.
        with suppress(SourceFailed, OutOfTime):
            return http.get(keepa, "/product", query | {"offers": "20"}, read, deadline)
    return listing


def _fault_of(keepa: Service, reply: Reply) -> Fault:
    """Out of tokens, Keepa says in the body how many milliseconds remain until the next ones."""
    refill = reply.document.get("refillIn")
    return status_fault(keepa, reply, refill / 1000 if reply.status == 429 and isinstance(refill, int) else 0)
