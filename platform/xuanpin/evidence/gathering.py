"""All that is fetched or read by a model for one product. It is stored before any report is computed."""

from collections.abc import Callable

from xuanpin.evidence.fetching import Fetcher
from xuanpin.evidence.labels import renew_labels
from xuanpin.evidence.model_readings import ModelReader
from xuanpin.evidence.snapshot import stored
from xuanpin.evidence.store import notes
from xuanpin.infra.call_cache import CallCache
from xuanpin.infra.context import AppContext
from xuanpin_contracts.evidence import Listing, Scope
from xuanpin_contracts.model import ChatModel
from xuanpin_contracts.product import Candidate
from xuanpin_pipelines.scrape.listing import assess_listing
from xuanpin_pipelines.sentiment.summary import has_own


def gather(
    ctx: AppContext, product: Candidate, calls: CallCache, model: ChatModel | None, before_waiting: Callable[[], None]
) -> None:
    """Each step may need the one before: a title gives search words, and those find trends and notes."""
    product_id, listing = product.product_id, None
    fetcher = None if ctx.settings.offline else Fetcher(ctx, product_id, calls)
    reader = model and ModelReader(ctx, product, model, calls)
    if fetcher:
        if calls.may_ask:
            before_waiting()
        fetcher.listing()
    if reader:
        before_waiting()
        renew_labels(ctx, product_id)
        with ctx.database.read() as connection:
            listings = stored(connection, product_id, "listings", Listing)
        listing = assess_listing([item for item in listings if item.scope == "product"]).listing
        reader.choose_words(listing)
    if fetcher:
        fetcher.trends()
    if not (reader or (fetcher and ctx.settings.tikhub_api_key)):
        return

    def found_notes(scope: Scope) -> bool:
        if fetcher:
            fetcher.notes(scope)
        if reader:
            before_waiting()
            with ctx.database.read() as connection:
                heard = notes.of_product(connection, product_id, scope)
            reader.read_doubtful(heard, scope, listing)
        with ctx.database.read() as connection:
            return has_own(notes.of_product(connection, product_id, scope))

    if not found_notes("product"):
        found_notes("group")
