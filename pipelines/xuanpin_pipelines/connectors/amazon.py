"""One plain fetch of an Amazon product page, under our own name. It stops when Amazon says no."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import urljoin

from xuanpin_contracts.base import remark
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.errors import SourceFailed
from xuanpin_contracts.evidence import Listing
from xuanpin_contracts.live import Fault, NothingFound
from xuanpin_pipelines.connectors.http import Http
from xuanpin_pipelines.connectors.service import Service, status_fault
from xuanpin_pipelines.connectors.wire import Reply
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers.amazon_page import SAVE_IT, Blocked, read_page
from xuanpin_pipelines.files.values.units import SITE_CURRENCY

REDIRECTS = {301, 302, 303, 307, 308}
BLOCKS = {202, 403, 405, 429, 503}
MOST_REDIRECTS = 2
BLOCKED_PAUSE_SECONDS = 3600


def fetch_listing(http: Http, asin: str, site: str, deadline: Deadline) -> Listing:
    """Never retried. After a block, no thread asks Amazon again for an hour."""
    if site not in SITE_CURRENCY or not re.fullmatch("[A-Z0-9]{10}", asin):
        raise SourceFailed("source.not_an_asin")
    settings = http.settings
    address = settings.amazon_base_url.replace("{site}", site).rstrip("/")
    amazon = Service("Amazon", address, settings.amazon_calls_per_minute, attempts=1, fault_of=_fault_of)

    def read(reply: Reply) -> Listing | str:
        """The listing, or where a redirect leads."""
        if reply.status in REDIRECTS:
            return reply.headers.get("location", "")
        if reply.status == 404:
            raise NothingFound("source.no_such_asin", site=site, asin=asin)
        try:
            reading = read_page(reply.text, ReadOptions(currency=SITE_CURRENCY[site]))
        except Blocked:
            raise _blocked() from None
        for listing in reading.records if reading else ():
            if isinstance(listing, Listing) and listing.asin == asin:
                return listing.model_copy(update={"site": site, "observed_at": datetime.now(UTC)})
        raise Fault(remark("source.another_page", asin=asin, remedy=SAVE_IT))

    page = f"{address}/dp/{asin}"
    for _ in range(1 + MOST_REDIRECTS):
        found = http.get(amazon, page.removeprefix(address), {}, read, deadline)
        if isinstance(found, Listing):
            return found
        with suppress(ValueError):
            if (page := urljoin(page, found)).startswith(f"{address}/"):
                continue
        break
    raise amazon.failure(remark("source.redirected", remedy=SAVE_IT))


def _fault_of(amazon: Service, reply: Reply) -> Fault | None:
    if reply.status in BLOCKS:
        return _blocked()
    return None if reply.status in (404, *REDIRECTS) else status_fault(amazon, reply)


def _blocked() -> Fault:
    return Fault(remark("source.blocked", remedy=SAVE_IT), pause=BLOCKED_PAUSE_SECONDS)
