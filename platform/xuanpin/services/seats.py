"""The model's seats in one product's crew. What it decides is stored, so nothing is paid for twice."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from xuanpin.digest import digest
from xuanpin.locales.words import Words
from xuanpin.render.answers import answers, risks
from xuanpin.services.errands import Errand, Errands, Work
from xuanpin.services.labels import keep_readings, unread_by_model
from xuanpin.services.watch import watch
from xuanpin.shop import Shop
from xuanpin.store import notes, products
from xuanpin.store.attempts import Attempt
from xuanpin.store.database import take_turns
from xuanpin_contracts.base import Language, remark
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.evidence import Listing, Scope
from xuanpin_contracts.model import ChatModel
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.report import Report, Verdict
from xuanpin_contracts.sentiment import LabelledNote
from xuanpin_pipelines.seats.search_words import TITLE_LENGTH, choose_words
from xuanpin_pipelines.seats.second_reading import doubtful, read_again
from xuanpin_pipelines.seats.writer import Brief, Prose, write


@dataclass(frozen=True)
class ModelSeats:
    shop: Shop
    product: Candidate
    model: ChatModel
    errands: Errands

    def choose_words(self, listing: Listing | None) -> None:
        product, title = self.product, (listing and listing.title) or self.product.name
        if not title or (product.keywords and product.trend_terms.keys() >= set(self.shop.settings.markets)):
            return

        def choose(deadline: Deadline, _: str) -> None:
            words = choose_words(self.model, title, listing, deadline)
            with self.shop.database.write() as connection:
                take_turns(connection, "evidence")
                products.suggest_words(connection, product.product_id, words)
                notes.learn_keywords(connection, filter(None, [words.keyword]))
            watch(self.shop, [product.product_id])

        self._run("words", Errand(digest("words", product.product_id)), choose)

    def read_doubtful(self, heard: Sequence[LabelledNote], scope: Scope, listing: Listing | None) -> bool:
        product_id, batch = self.product.product_id, doubtful(heard)
        names = (self.product.name, listing.title if listing else None, *self.product.keywords)
        name = " / ".join(filter(None, names)) or product_id
        if not (unread := unread_by_model(self.shop, product_id, batch)):
            return False

        def read(deadline: Deadline, _: str) -> None:
            # Products of one kind share their notes, and one of them may be having these read just now.
            with self.shop.outside.alone(digest("reading", *map(notes.key_of, batch)), deadline):
                if still_unread := unread_by_model(self.shop, product_id, unread):
                    readings = read_again(self.model, still_unread, name, scope, deadline)
                    watch(self.shop, keep_readings(self.shop, product_id, readings))

        errand = Errand(digest("labels", scope, product_id), subject=digest(*map(notes.key_of, unread)))
        attempt = self._run("labels", errand, read)
        return bool(attempt and attempt.outcome == "done")

    def write(self, report: Report) -> Report:
        """A reassessment keeps the template, whose orders no model may soften."""
        if report.reassessment:
            return report
        language = self.shop.settings.lang
        brief = brief_of(report, language)
        errand = Errand(digest("prose", language, report.product_id), subject=digest(brief.model_dump_json()))
        attempt = self._run("summary", errand, lambda deadline, _: write(self.model, brief, deadline).model_dump_json())
        if not (attempt and attempt.outcome == "done"):
            return report
        prose = Prose.model_validate_json(attempt.kept)
        told = {"narrative": prose.summary, "supplier_questions": tuple(prose.questions)}
        return report.model_copy(update=told | {"narrative_language": language})

    def _run(self, seat: str, errand: Errand, work: Work) -> Attempt | None:
        attempt = self.errands.run(errand, work)
        if attempt and attempt.cause:
            self.errands.notices.append(remark(f"live.no_model_{seat}", cause=attempt.cause))
        return attempt


def brief_of(report: Report, language: Language) -> Brief:
    """The report in the catalogue's words. No note is quoted, so nothing that a note says can reach the writer."""
    words, heard = Words(language), report.sentiment
    facts = [f"{fact.label}: {fact.value}" for fact in answers(report, words)]
    facts += [*map(words, report.reasons[1:]), *risks(report, words)]
    facts += [words("live.brief.trend", market=t.country, direction=t.direction) for t in report.trends if t.local]
    if report.listing and report.listing.monthly_sales is not None:
        facts.append(words("live.brief.sales", sales=report.listing.monthly_sales))
    if heard and heard.negative_ratio is not None:
        facts.append(words(f"live.brief.notes_{heard.scope}", texts=heard.counted, ratio=heard.negative_ratio))
    for complaint in heard.top_complaints if heard else ():
        facts.append(words("live.brief.complaint", topic=complaint.topic, question=words(complaint.question)))
    return Brief(
        language=language,
        name=report.name[:TITLE_LENGTH],
        verdict=words.name("verdict", report.verdict),
        other_verdicts=tuple(words.name("verdict", other) for other in get_args(Verdict) if other != report.verdict),
        facts=tuple(dict.fromkeys(facts)),
    )
