"""One plain fetch of an Amazon product page, under our own name. It stops when Amazon says no."""

import re
from datetime import UTC, datetime
from urllib.parse import urljoin

from xuanpin_contracts.base import remark
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.errors import BadInput, SourceFailed
from xuanpin_contracts.evidence import Listing
from xuanpin_contracts.live import NothingFound
from xuanpin_pipelines.connectors.http import Http, Service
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
    amazon = Service("Amazon", address, settings.amazon_calls_per_minute, attempts=1)
    reply = _page(http, amazon, f"/dp/{asin}", deadline)
    if reply.status == 404:
        raise amazon.failure(remark("source.no_such_asin", site=site, asin=asin), NothingFound)
    try:
        reading = None if reply.status in BLOCKS else read_page(reply.text, ReadOptions(currency=SITE_CURRENCY[site]))
    except Blocked:
        raise _blocked(http, amazon) from None
    except BadInput as error:
        raise amazon.failure(error.remark) from None
    if reply.status in BLOCKS:
        raise _blocked(http, amazon)
    for listing in reading.records if reading else ():
        if isinstance(listing, Listing) and listing.asin == asin:
            return listing.model_copy(update={"site": site, "observed_at": datetime.now(UTC)})
    raise amazon.failure(remark("source.another_page", asin=asin, remedy=SAVE_IT))


def _page(http: Http, amazon: Service, path: str, deadline: Deadline) -> Reply:
    for _ in range(1 + MOST_REDIRECTS):
        reply = http.get(amazon, path, {}, deadline, accept={200, 404, *REDIRECTS, *BLOCKS})
        if reply.status not in REDIRECTS:
            return reply
        try:
            target = urljoin(amazon.base_url + path, reply.headers.get("location", ""))
        except ValueError:
            break
        if not target.startswith(amazon.base_url + "/"):
            break
        path = target.removeprefix(amazon.base_url)
    raise amazon.failure(remark("source.redirected", remedy=SAVE_IT))


def _blocked(http: Http, amazon: Service) -> SourceFailed:
    cause = remark("source.blocked", remedy=SAVE_IT)
    http.pause(amazon, BLOCKED_PAUSE_SECONDS, cause)
    return amazon.failure(cause)
