"""A model's summary of a finished report."""

from typing import get_args

from xuanpin.infra.call_cache import CachedCall, CallCache
from xuanpin.infra.digest import digest
from xuanpin.locales.words import Words
from xuanpin.render.answers import answers, risks
from xuanpin_contracts.base import Language
from xuanpin_contracts.model import ChatModel
from xuanpin_contracts.report import Report, Verdict
from xuanpin_pipelines.llm.search_words import TITLE_LENGTH
from xuanpin_pipelines.llm.writer import Brief, Prose, write


def with_prose(report: Report, language: Language, model: ChatModel, calls: CallCache) -> Report:
    """A reassessment keeps the template, whose orders no model may soften."""
    if report.reassessment:
        return report
    brief = brief_of(report, language)
    call = CachedCall(digest("prose", language, report.product_id), subject=digest(brief.model_dump_json()))
    attempt = calls.run(
        call, lambda deadline, _: write(model, brief, deadline).model_dump_json(), "live.no_model_summary"
    )
    if not (attempt and attempt.outcome == "done"):
        return report
    prose = Prose.model_validate_json(attempt.kept)
    told = {"narrative": prose.summary, "supplier_questions": tuple(prose.questions)}
    return report.model_copy(update=told | {"narrative_language": language})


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
        language=words("language.for_a_model"),
        name=report.name[:TITLE_LENGTH],
        verdict=words.name("verdict", report.verdict),
        other_verdicts=tuple(words.name("verdict", other) for other in get_args(Verdict) if other != report.verdict),
        facts=tuple(dict.fromkeys(facts)),
    )
