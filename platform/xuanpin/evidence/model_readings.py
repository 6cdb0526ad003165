"""What a model reads of one product's evidence. What it decides is stored, so nothing is paid for twice."""

from collections.abc import Sequence
from dataclasses import dataclass

from xuanpin.evidence.labels import keep_readings, unread_by_model
from xuanpin.evidence.store import notes
from xuanpin.infra.call_cache import CachedCall, CallCache
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.infra.digest import digest
from xuanpin.products import store as products
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.evidence import Listing, Scope
from xuanpin_contracts.model import ChatModel
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.sentiment import LabelledNote
from xuanpin_pipelines.llm.search_words import choose_words
from xuanpin_pipelines.llm.second_reading import doubtful, read_again


@dataclass(frozen=True)
class ModelReader:
    ctx: AppContext
    product: Candidate
    model: ChatModel
    calls: CallCache

    def choose_words(self, listing: Listing | None) -> None:
        product, title = self.product, (listing and listing.title) or self.product.name
        if not title or (product.keywords and product.trend_terms.keys() >= set(self.ctx.settings.markets)):
            return

        def choose(deadline: Deadline, _: str) -> None:
            words = choose_words(self.model, title, listing, deadline)
            with self.ctx.database.write() as connection:
                take_turns(connection, "evidence")
                products.suggest_words(connection, product.product_id, words)
                notes.learn_keywords(connection, filter(None, [words.keyword]))

        self.calls.run(CachedCall(digest("words", product.product_id)), choose, notice="live.no_model_words")

    def read_doubtful(self, heard: Sequence[LabelledNote], scope: Scope, listing: Listing | None) -> None:
        product_id, batch = self.product.product_id, doubtful(heard)
        names = (self.product.name, listing.title if listing else None, *self.product.keywords)
        name = " / ".join(filter(None, names)) or product_id
        if not (unread := unread_by_model(self.ctx, product_id, batch)):
            return

        def read(deadline: Deadline, _: str) -> None:
            # Products of one kind share their notes, and one of them may be having these read just now.
            with self.ctx.outbound.alone(digest("reading", *map(notes.key_of, batch)), deadline):
                if still_unread := unread_by_model(self.ctx, product_id, unread):
                    readings = read_again(self.model, still_unread, name, scope, deadline)
                    keep_readings(self.ctx, product_id, readings)

        call = CachedCall(digest("labels", scope, product_id), subject=digest(*map(notes.key_of, unread)))
        self.calls.run(call, read, notice="live.no_model_labels")
