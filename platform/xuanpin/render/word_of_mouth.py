"""The sections of a report on what people say: of the product, and of its rivals."""

from collections.abc import Iterator, Sequence

from xuanpin.locales.words import Words
from xuanpin.render.page import Block, Column, Fact, Paragraph, Quotes, Table, Voice, known, table
from xuanpin_contracts.report import Report
from xuanpin_contracts.sentiment import Complaint, Hazard, PlatformShare, Sentiment

COMPLAINTS_SHOWN = 3


def word_of_mouth(report: Report, words: Words) -> Iterator[Block]:
    sentiment = report.sentiment
    if sentiment is None or not (sentiment.counted or any(count for _, count in sentiment.set_aside)):
        return
    if sentiment.scope == "group":
        yield Paragraph(words("aside.of_its_kind"), aside=True)
    yield known(*_facts(sentiment, words))
    if sentiment.review_count or len(sentiment.platforms) > 1:
        yield _platforms(sentiment.platforms, words)
    if 0 < sentiment.review_weight < 1:
        yield Paragraph(words("reviews.weight", weight=sentiment.review_weight), aside=True)
    if report.negative_ratio != sentiment.negative_ratio:
        yield Paragraph(words("aside.crisis_ratio", ratio=report.negative_ratio), aside=True)
    if sentiment.top_keywords:
        yield Paragraph(words("cell.keywords", words=sentiment.top_keywords))
    warned = report.hazard_warnings
    voices = [
        _hazard(hazard, words("reviews.warning", id=report.product_id, kind=hazard.kind) * (hazard in warned), words)
        for hazard in sentiment.hazards
    ]
    voices += [_complaint(one, _ask(one, words), words) for one in sentiment.top_complaints[:COMPLAINTS_SHOWN]]
    if voices:
        yield Quotes(voices)
    if set_aside := [words(f"left_out.{why}", n=n) for why, n in sentiment.set_aside if n]:
        yield Paragraph(words("aside.texts_set_aside", counts=set_aside), aside=True)


def rivals_reviews(report: Report, words: Words) -> Iterator[Block]:
    rivals = report.sentiment and report.sentiment.rivals
    if not rivals:
        return
    if rivals.platforms:
        yield _platforms(rivals.platforms, words)
    voices = [_hazard(hazard, words("reviews.ask_for_tests"), words) for hazard in rivals.hazards]
    voices += [_complaint(one, advice(one, words), words) for one in rivals.complaints]
    if voices:
        yield Quotes(voices)
    yield Paragraph(words("reviews.only_advice"), aside=True)


def advice(complaint: Complaint, words: Words) -> str:
    """What to do about a fault of the rivals'."""
    return words("reviews.advice", ask=_ask(complaint, words), say=complaint.in_the_listing)


def _facts(sentiment: Sentiment, words: Words) -> Iterator[Fact]:
    ratio = sentiment.negative_ratio
    if ratio is not None and 0 < sentiment.review_weight < 1:
        yield Fact(words("column.negative_ratio"), words.show(ratio, "pct"))
    elif ratio is not None:
        share = words("cell.negative", ratio=ratio, n=sentiment.negative_count, of=sentiment.counted)
        yield Fact(words("column.negative_ratio"), share)
    if interval := sentiment.negative_ratio_interval:
        yield Fact(words("column.interval"), " ~ ".join(words.show(end, "pct") for end in interval))
    if sentiment.note_count or sentiment.comment_count:
        yield Fact(words("column.texts"), f"{sentiment.note_count:,} / {sentiment.comment_count:,}")
    yield Fact(words("column.avg_likes"), words.show(sentiment.avg_likes, "number"))
    if sentiment.window_days and sentiment.newest_at:
        yield Fact(words("column.window"), words("cell.window", days=sentiment.window_days, until=sentiment.newest_at))


def _platforms(shares: Sequence[PlatformShare], words: Words) -> Table:
    figures = ("reviews.count", "column.negative_ratio", "reviews.mean_rating")
    rows = [
        [
            words(
                "reviews.of_buyers" if share.reviews else "reviews.of_people",
                platform=share.platform or "unknown",
            ),
            words.show(share.count, "number"),
            words.show(share.negative_ratio, "pct"),
            words.show(share.mean_rating, "number"),
        ]
        for share in shares
    ]
    return table([Column(words("reviews.source")), *(Column(words(code), numeric=True) for code in figures)], rows)


def _ask(complaint: Complaint, words: Words) -> str:
    return words("cell.ask_supplier", question=words(complaint.question))


def _hazard(hazard: Hazard, footer: str, words: Words) -> Voice:
    title, count = words("cell.hazard", kind=hazard.kind), words("cell.authors", n=hazard.authors)
    return Voice(title, count, hazard.quotes, footer, tone="bad")


def _complaint(complaint: Complaint, footer: str, words: Words) -> Voice:
    title, count = words.name("topic", complaint.topic), words("cell.mentions", n=complaint.count)
    return Voice(title, count, complaint.quotes, footer)
