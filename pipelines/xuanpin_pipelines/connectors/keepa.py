"""Amazon listings, with their review history, from Keepa."""

from xuanpin_contracts.base import remark
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.evidence import Listing
from xuanpin_contracts.live import NothingFound
from xuanpin_pipelines.connectors.http import Http, Service, json_object, retry_after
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
        asked_wait=_until_refill,
    )
    if site not in DOMAINS:
        raise keepa.failure(remark("source.site_not_covered", site=site), NothingFound)
    # Without `rating`, the rating and the review count are left out.
    document = http.get_json(keepa, "/product", {"domain": str(DOMAINS[site]), "asin": asin, "rating": "1"}, deadline)
    if document.get("error") or "products" not in document:
        raise keepa.refusal(document)
    for listing in keepa.parse(lambda: read_keepa(document, ReadOptions()), NothingFound).records:
        if isinstance(listing, Listing) and listing.asin == asin:
            return listing
    raise keepa.failure(remark("source.asin_not_returned", asin=asin), NothingFound)


def _until_refill(reply: Reply) -> float | None:
    """Out of tokens, Keepa says in the body how many milliseconds remain until the next ones."""
    refill = json_object(reply).get("refillIn")
    return refill / 1000 if reply.status == 429 and isinstance(refill, int) else retry_after(reply)
