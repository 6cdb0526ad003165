"""The sections of a report that show its evidence: demand, a crisis, and the sources."""

from collections.abc import Iterator
from datetime import date, datetime

from xuanpin.locales.words import UNKNOWN, Words
from xuanpin.render.money_sections import columns
from xuanpin.render.page import Block, Bullets, Chart, Conversation, Fact, Paragraph, Tone, Voice, known, table
from xuanpin_contracts.demand import Trend
from xuanpin_contracts.evidence import Listing
from xuanpin_contracts.report import Report

SPEAKER_TONES: dict[str, Tone] = {"RiskReevaluator": "info", "EvidenceAuditor": "warn", "ProfitCalculatorProxy": "good"}


def _fact(words: Words, name: str, value: object, format_spec: str = "") -> Fact:
    return Fact(words(f"column.{name}"), words.show(value, format_spec))


def trends(report: Report, words: Words) -> Iterator[Block]:
    for trend in report.trends:
        title = words("cell.trend" if trend.country else "cell.trend_anywhere", term=trend.term, market=trend.country)
        yield Chart(title, trend)
        yield known(*_trend_facts(trend, words))
    if report.trends:
        yield Paragraph(words("aside.index"), aside=True)


def _trend_facts(trend: Trend, words: Words) -> Iterator[Fact]:
    yield _fact(words, "direction", trend.direction, "trend_direction")
    yield _fact(words, "mean_90d", trend.mean_90d, "number")
    yield _fact(words, "change_90d", trend.change_90d, "change")
    yield _fact(words, "change_yoy", trend.change_yoy, "change")
    yield _fact(words, "peak_date", trend.peak_date, "day")
    if trend.seasonal:
        yield _fact(words, "season", trend.peak_month, "calendar_month")
    if trend.fad:
        yield _fact(words, "pattern", words("cell.fad"))
    if trend.regions:
        yield _fact(words, "regions", [region.region for region in trend.regions[:3]])


def amazon(report: Report, words: Words) -> Iterator[Block]:
    if report.listing and (facts := known(*_listing_facts(report.listing, words))).facts:
        yield facts
    for reason in report.reasons:
        if reason.code == "reason.amazon_demand":
            yield Paragraph(words(reason), aside=True)


def _listing_facts(listing: Listing, words: Words) -> Iterator[Fact]:
    yield _fact(words, "monthly_sales", listing.monthly_sales, "number")
    yield _fact(words, "sales_growth", listing.monthly_sales_growth, "change")
    yield _fact(words, "price", listing.price, "money")
    yield _fact(words, "rating", listing.rating, "number")
    yield _fact(words, "reviews", listing.review_count, "number")
    yield _fact(words, "review_growth", listing.recent_review_growth, "number")
    yield _fact(words, "sales_rank", listing.best_seller_rank, "number")
    grams = listing.package_weight_g or listing.item_weight_g
    yield _fact(words, "weight", round(grams) if grams else None, "number")
    yield _fact(words, "brand", listing.brand)


def crisis(report: Report, words: Words) -> Iterator[Block]:
    found = report.reassessment
    if found is None:
        return
    ratio = words("cell.ratio_shift", before=found.baseline_ratio, after=found.negative_ratio, basis=found.ratio_basis)
    yield known(
        _fact(words, "severity", found.severity, "severity"),
        _fact(words, "negative_notes", found.negative_notes, "number"),
        _fact(words, "influencers", found.influencers, "number"),
        _fact(words, "hazards", found.hazards or None, "hazard"),
        _fact(words, "negative_ratio", None if found.negative_ratio is None else ratio),
    )
    if found.evidence:
        yield Bullets([words(item) for item in found.evidence], title=words("column.basis"))


def negotiation(report: Report, words: Words) -> Iterator[Block]:
    found = report.reassessment
    if found is None or not found.transcript:
        return
    yield Conversation(
        [
            Voice(
                words.name("speaker", turn.speaker),
                words("cell.round", n=turn.round),
                [words(said) for said in turn.says],
                tone=SPEAKER_TONES.get(turn.speaker, "quiet"),
            )
            for turn in found.transcript
        ]
    )
    if not found.agreed:
        yield Paragraph(words("aside.no_agreement"))


def sources(report: Report, words: Words, today: date) -> Iterator[Block]:
    dated: list[tuple[str, str, datetime | date | None]] = [
        (words.name("source_kind", source.kind), source.origin, source.observed_at) for source in report.sources
    ]
    rows = [[kind, origin, words.show(at, "day"), age(at, words, today)] for kind, origin, at in dated]
    if rows:
        yield table(columns(words, "kind origin date age"), rows)
        yield Paragraph(words("aside.ages", today=today), aside=True)


def age(at: datetime | date | None, words: Words, today: date) -> str:
    if at is None:
        return UNKNOWN
    days = (today - (at.astimezone(words.zone).date() if isinstance(at, datetime) else at)).days
    if days < 2:
        return words("elapsed.yesterday" if days == 1 else "elapsed.today")
    if days < 90:
        return words("elapsed.days", n=days)
    return words("elapsed.months", n=days // 30) if days < 730 else words("elapsed.years", n=days // 365)
