"""The one-page report: which sections it has, and in what order."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from xuanpin.locales.words import Words
from xuanpin.render import evidence_sections, money_sections, rivals_section
from xuanpin.render.answers import answers
from xuanpin.render.page import VERDICT_TONES, Block, Bullets, Fact, Page, Paragraph, Section, score, stars
from xuanpin.render.result_sections import results
from xuanpin.render.supply_section import suppliers
from xuanpin.render.word_of_mouth import rivals_reviews, word_of_mouth
from xuanpin_contracts.base import Remark
from xuanpin_contracts.report import Report

SHOWN_IN_THEIR_SECTION = {"profit.gate_blocked", "profit.gate_doubt", "reason.amazon_demand"}


def report_page(report: Report, words: Words, today: date | None = None) -> Page:
    """A section with nothing to say is left out. Ages are counted to `today`, by default the reader's."""
    today = today or words.today
    cautions = [item for item in (*report.reasons[1:], *report.warnings) if item.code not in SHOWN_IN_THEIR_SECTION]
    sections: dict[str, Iterable[Block]] = {
        "crisis": evidence_sections.crisis(report, words),
        "summary": _model_summary(report, words),
        "reasons": _bullets(cautions, words),
        "results": results(report.results, words, today),
        "gates": money_sections.gates(report, words),
        "markets": money_sections.markets(report, words),
        "money": money_sections.money(report, words),
        "limits": money_sections.limits(report, words),
        "suppliers": suppliers(report, words),
        "competition": rivals_section.competition(report, words),
        "trends": evidence_sections.trends(report, words),
        "amazon": evidence_sections.amazon(report, words),
        "word_of_mouth": word_of_mouth(report, words),
        "rivals_reviews": rivals_reviews(report, words),
        "trial_order": money_sections.trial_order(report, words),
        "negotiation": evidence_sections.negotiation(report, words),
        "changes": _bullets(report.changes, words),
        "missing": _bullets(report.missing, words),
        "sources": evidence_sections.sources(report, words, today),
    }
    drawn = (Section(key, words(f"section.{key}"), list(blocks)) for key, blocks in sections.items())
    kicker = "" if report.kind == "selection" else words(f"kicker.{report.kind}")
    return Page(
        kicker=kicker,
        title=report.name,
        heading=words("cell.labelled", label=kicker, value=report.name) if kicker else report.name,
        byline=" · ".join(_byline(report, words, today)),
        tone=VERDICT_TONES[report.verdict],
        answers=answers(report, words),
        score=Fact(words("column.score"), score(report.score)),
        ratings=[Fact(words(f"column.stars_{part}"), stars(count)) for part, count in report.stars],
        sections=[section for section in drawn if section.blocks],
    )


def _bullets(remarks: Sequence[Remark], words: Words) -> Iterator[Block]:
    if remarks:
        yield Bullets([words(item) for item in remarks])


def _model_summary(report: Report, words: Words) -> Iterator[Block]:
    """The template narrative only repeats the answers, so a page shows none but a model's."""
    if report.narrative and report.narrative_language == words.language:
        yield Paragraph(report.narrative)
        if report.supplier_questions:
            yield Bullets(report.supplier_questions, words("live.questions"))
        yield Paragraph(words("live.by_model"), aside=True)


def _byline(report: Report, words: Words, today: date) -> Iterator[str]:
    yield report.product_id
    yield words("byline.version", n=report.version) if report.version else words("byline.what_if")
    yield words.show(report.created_at, "time")
    if report.outdated:
        yield words("byline.outdated")
    if report.as_of:
        yield words("byline.evidence", at=report.as_of, age=evidence_sections.age(report.as_of, words, today))
    if report.usage.model_calls:
        yield words("live.usage", calls=report.usage.model_calls, tokens=report.usage.tokens)
