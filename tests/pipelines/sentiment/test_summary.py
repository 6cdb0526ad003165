from datetime import UTC, datetime, timedelta
from itertools import count
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xuanpin.locales.words import Words, catalogue
from xuanpin_contracts.sentiment import LabelledNote, SentimentPolicy, SetAside, TextLanguage
from xuanpin_pipelines.sentiment.lexicon import read_language
from xuanpin_pipelines.sentiment.summary import assess_sentiment, summarise, wilson_interval

POLICY = SentimentPolicy()
NEWEST = datetime(2024, 5, 1, tzinfo=UTC)
IDS = count()


def note(label="positive", days_ago=0, **fields):
    number = next(IDS)
    at = None if days_ago is None else NEWEST - timedelta(days=days_ago)
    defaults = {"id": f"{number:06}", "author": f"author-{number}", "text": "", "labelled_by": "classifier"}
    return LabelledNote(**defaults | fields, label=label, published_at=at, classifier="1")


def many(number, *args, **fields):
    return [note(*args, **fields) for _ in range(number)]


def review(rating, days_ago=0, platform="shopee", **fields):
    label = "negative" if rating < 3 else "positive" if rating > 3 else "neutral"
    return note(label, days_ago, kind="review", rating=rating, platform=platform, **fields)


def summary(notes):
    return summarise(notes, POLICY)


def test_notes_and_comments_are_counted_apart_and_together():
    notes = [note("negative", likes=30), note(likes=10), note(), note("neutral")]
    found = summary([*notes, *many(3, "negative", kind="comment", likes=0), *many(3, "neutral", kind="comment")])
    assert (found.note_count, found.comment_count, found.negative_count) == (4, 6, 4)
    assert (found.negative_ratio, found.note_negative_ratio, found.comment_negative_ratio) == (0.4, 0.25, 0.5)
    assert (found.neutral_ratio, found.avg_likes) == (0.4, 20)
    assert found.negative_ratio_interval == pytest.approx((0.1682, 0.6873), abs=1e-4)


@given(st.integers(1, 10**6), st.floats(0, 1))
def test_the_interval_holds_the_ratio(total, share):
    hits = round(total * share)
    low, high = wilson_interval(hits, total)
    assert 0 <= low <= hits / total <= high <= 1


@pytest.mark.parametrize(("recent", "days", "counted"), [(30, 30, 30), (25, 90, 30), (10, 365, 22)])
def test_the_window_ends_at_the_newest_note_and_widens_to_thirty_authors(recent, days, counted):
    found = summary([*many(recent), *many(5, days_ago=60), *many(7, days_ago=300), *many(50, days_ago=400)])
    assert (found.window_days, found.counted, found.newest_at) == (days, counted, NEWEST)


def test_one_author_counts_once_by_their_latest_opinion():
    said = [("positive", 3), ("negative", 2), ("neutral", 1)]
    found = summary([note(label, days_ago, author="mei") for label, days_ago in said])
    assert (found.counted, found.negative_count, found.set_aside.repeats) == (1, 1, 2)


def test_texts_without_an_author_count_one_each():
    assert summary(many(3, author=None)).counted == 3


def test_what_is_set_aside_is_counted_by_its_cause():
    notes = [*many(4, wording="same"), *many(2, advert=True), note(None), note(off_topic=True), note(days_ago=None)]
    found = summary(notes)
    assert found.set_aside == SetAside(copies=3, adverts=2, unread=1, off_topic=1, undated=1)
    assert found.counted == 1


def test_a_text_that_the_seller_labelled_is_no_advert():
    assert summary([note("negative", advert=True, labelled_by="seller")]).negative_count == 1


def test_undated_texts_count_for_complaints_only():
    found = summary(many(2, "negative", None, topics=("leaks",), quotes={"leaks": "漏水"}))
    assert (found.counted, found.negative_ratio, found.window_days) == (0, None, None)
    assert [(c.topic, c.count, c.quotes) for c in found.top_complaints] == [("leaks", 2, ("漏水",))]


def test_complaints_come_from_negative_texts_with_the_best_liked_quote_first():
    notes = [note("negative", topics=("size",), quotes={"size": f"偏小{likes}"}, likes=likes) for likes in (1, 9)]
    notes += [note("negative", topics=("noise",), quotes={"noise": "太吵"}), *many(5, topics=("price",))]
    assert [(c.topic, c.quotes) for c in summary(notes).top_complaints] == [
        ("size", ("偏小9", "偏小1")),
        ("noise", ("太吵",)),
    ]


def test_a_hazard_counts_distinct_authors_whatever_their_label_and_never_copies():
    fire = {"hazards": ("fire",), "quotes": {"fire": "冒烟了"}}
    notes = [*many(3, "negative", author="mei", **fire), *many(3, "negative", wording="same", **fire), note(**fire)]
    assert [(h.kind, h.authors, h.quotes) for h in summary(notes).hazards] == [("fire", 3, ("冒烟了",))]


def test_frequent_words_leave_out_the_search_word_and_lone_words():
    notes = [*many(3, words=("随行杯", "保温"), keyword="随行杯"), *many(2, words=("颜值",)), note(words=("顺丰",))]
    assert summary(notes).top_keywords == ("保温", "颜值")


@given(
    st.permutations(
        [note(label, days, author=a) for label in ("negative", "positive") for days in (0, 40) for a in "ab"]
    )
)
def test_the_order_of_the_notes_does_not_matter(notes):
    assert summary(notes) == summary(sorted(notes, key=lambda note: note.id))


def test_its_own_notes_come_before_those_of_its_kind():
    own = assess_sentiment(many(30, origin="a.csv"), many(30, "negative"), POLICY)
    assert (own.sentiment.scope, own.missing, own.warnings) == ("product", (), ())
    assert [(source.origin, source.observed_at) for source in own.sources] == [("a.csv", NEWEST)]
    assert assess_sentiment([], many(30), POLICY).sentiment.scope == "group"


@pytest.mark.parametrize(
    ("reviews", "comments", "ratio"), [(80, 4000, 0.75), (15, 4000, 0.375), (1, 39, 0.025), (90, 10, 0.9), (5, 0, 1)]
)
def test_own_reviews_weigh_most_however_many_onlookers_there_are(reviews, comments, ratio):
    found = summary([*(review(1) for _ in range(reviews)), *many(comments, kind="comment")])
    assert (found.negative_ratio, found.counted) == (pytest.approx(ratio), reviews + comments)
    low, high = found.negative_ratio_interval
    assert low < ratio <= high


def test_platforms_are_shown_apart():
    reviews = [review(1), review(5), review(3, platform="lazada")]
    found = summary([*reviews, *many(3, platform="xiaohongshu"), note("negative", platform="xiaohongshu")])
    shown = [(one.platform, one.count, one.negative_ratio, one.mean_rating) for one in found.platforms]
    assert shown == [("shopee", 2, 0.5, 3), ("lazada", 1, 0, 3), ("xiaohongshu", 4, 0.25, None)]


def test_reviews_count_without_a_date_and_fresh_notes_do_not_push_them_out():
    found = summary([*many(40), review(1, days_ago=200), review(1, days_ago=None)])
    assert (found.review_count, found.set_aside.undated) == (2, 0)


def test_rivals_reviews_are_advice_and_enter_no_figure():
    burnt = review(1, days_ago=900, hazards=("fire",), quotes={"fire": "ไฟไหม้"})
    weak = [review(stars, topics=("battery",), quotes={"battery": f"pin yếu {stars}"}) for stars in (1, 4, 5)]
    found = assess_sentiment(many(30), [burnt, *weak], POLICY).sentiment
    assert (found.negative_ratio, found.counted, found.hazards, found.top_complaints) == (0, 30, (), ())
    assert [(one.topic, one.count, one.quotes) for one in found.rivals.complaints] == [
        ("battery", 2, ("pin yếu 1", "pin yếu 4"))
    ]
    assert [(one.kind, one.authors) for one in found.rivals.hazards] == [("fire", 1)]
    alone = assess_sentiment([], weak, POLICY)
    assert (alone.sentiment.negative_ratio, alone.missing[0].code) == (None, "sentiment.no_notes")


def test_no_notes_is_unknown():
    findings = assess_sentiment([], [], POLICY)
    assert summary([]) is findings.sentiment is None
    assert [remark.code for remark in findings.missing] == ["sentiment.no_notes"]


@pytest.mark.parametrize(
    ("search", "warned"),
    [("奶茶 难喝", True), ("風扇避雷", True), ("随行杯", False), ("垃圾桶", False), ("不漏水杯子", False)],
)
def test_a_search_for_complaints_is_warned_of(search, warned):
    warnings = assess_sentiment(many(30, keyword=search), [], POLICY).warnings
    assert [remark.code for remark in warnings] == ["sentiment.loaded_search"] * warned


@pytest.mark.parametrize("language", ["zh", "en"])
def test_every_remark_and_topic_is_worded(language):
    notes = [
        note(keyword="避雷"),
        note(None),
        note(days_ago=None),
        note(advert=True),
        review(1, shop="Cup Mall", own=False),
    ]
    findings = [assess_sentiment([], notes, POLICY), assess_sentiment([], [], POLICY)]
    remarks = [remark for found in findings for remark in (*found.missing, *found.warnings)]
    lists = [read_language(one)[part] for one in get_args(TextLanguage) for part in ("parts", "complaints")]
    for topic in set().union(*lists):
        [complaint] = summary([note("negative", topics=(topic,))]).top_complaints
        remarks += [complaint.question, complaint.in_the_listing]
        assert f"topic.{topic}" in catalogue("en")
    assert {remark.code for remark in remarks} == {code for code in catalogue("en") if code.startswith("sentiment.")}
    assert all(Words(language)(remark) for remark in remarks)
