from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from fake_sources import ROBOT_CHECK, Answer, FakeSources, Post, Product, note_card, tikhub_answer
from xuanpin_contracts.errors import SourceFailed
from xuanpin_contracts.live import NothingFound
from xuanpin_pipelines.connectors import amazon, keepa, rates, serpapi, tikhub
from xuanpin_pipelines.trends.judge import judge_series

ASIN = "B0FAKE0001"
NOON = datetime(2025, 6, 1, 12, tzinfo=UTC)


def hourly(count):
    return [Post(f"p{age}", f"第{age}条，风很大", NOON - timedelta(hours=age), likes=age) for age in range(count)]


def test_keepa_gives_a_listing_with_its_review_growth(sources, http, deadline):
    listing = keepa.fetch_listing(http, ASIN, "amazon.de", deadline)
    assert (str(listing.price), listing.rating, listing.recent_review_growth) == ("24.99 EUR", 4.5, 100)
    assert sources.calls()[0].query["domain"] == "3"


def test_keepa_has_nothing_on_an_unknown_product_or_site(sources, http, deadline):
    for asin, site in [("B0MISSING0", "amazon.com"), (ASIN, "amazon.sg")]:
        with pytest.raises(NothingFound):
            keepa.fetch_listing(http, asin, site, deadline)
    assert len(sources.calls()) == 1


def test_keepas_error_inside_a_200_is_not_nothing_found(sources, http, deadline):
    sources.fail(
        "keepa", Answer(body={"tokensLeft": 3, "error": {"type": "invalidParameter", "message": "bad domain"}})
    )
    with pytest.raises(SourceFailed, match="bad domain") as failure:
        keepa.fetch_listing(http, ASIN, "amazon.com", deadline)
    assert not isinstance(failure.value, NothingFound)


def test_a_page_is_fetched_once_free_and_under_our_own_name(sources, http, deadline, reserved):
    listing = amazon.fetch_listing(http, ASIN, "amazon.sg", deadline)
    assert (listing.site, str(listing.price), listing.package_weight_g) == ("amazon.sg", "24.99 SGD", 350)
    assert listing.observed_at
    (call,) = sources.calls()
    assert call.headers["user-agent"].startswith("xuanpin/") and not reserved


@pytest.mark.parametrize("answer", [Answer(200, ROBOT_CHECK), Answer(503), Answer(403), Answer(429)])
def test_a_block_names_the_import_route_and_stops_further_fetches(sources, http, deadline, answer):
    sources.fail("amazon", answer)
    for _ in range(2):
        with pytest.raises(SourceFailed, match=r"blocked.*save the page"):
            amazon.fetch_listing(http, ASIN, "amazon.com", deadline)
    assert len(sources.calls()) == 1


def test_a_missing_page_stops_nothing_else(http, deadline):
    with pytest.raises(NothingFound):
        amazon.fetch_listing(http, "B0MISSING0", "amazon.com", deadline)
    assert amazon.fetch_listing(http, ASIN, "amazon.com", deadline).asin == ASIN


def test_a_redirect_is_followed_only_within_the_site(sources, http, deadline):
    sources.fail("amazon", Answer(301, headers={"Location": f"/amazon/amazon.com/Neck-fan/dp/{ASIN}"}))
    assert amazon.fetch_listing(http, ASIN, "amazon.com", deadline).asin == ASIN
    with FakeSources() as elsewhere:
        sources.fail("amazon", Answer(302, headers={"Location": f"{elsewhere.address}/amazon/amazon.com/dp/{ASIN}"}))
        with pytest.raises(SourceFailed, match="not followed"):
            amazon.fetch_listing(http, ASIN, "amazon.com", deadline)
        assert not elsewhere.calls()


def test_another_products_page_is_not_taken_for_the_one_asked_for(sources, http, deadline):
    sources.products["B0FAKE0002"] = Product("The larger model")
    sources.fail("amazon", Answer(302, headers={"Location": "B0FAKE0002"}))
    with pytest.raises(SourceFailed, match=f"not that of {ASIN}"):
        amazon.fetch_listing(http, ASIN, "amazon.com", deadline)


@pytest.mark.parametrize(("asin", "site"), [(ASIN, "amazon.com.example"), ("../../rates", "amazon.com")])
def test_only_an_asin_on_a_listed_site_is_fetched(sources, http, deadline, asin, site):
    with pytest.raises(SourceFailed):
        amazon.fetch_listing(http, asin, site, deadline)
    assert not sources.calls()


def test_a_trend_is_five_years_of_one_term_and_its_unfinished_week_is_not_judged(sources, http, deadline):
    sources.trends["พัดลม คอ", "TH"] = [50] * 260 + [2]
    series = serpapi.fetch_trend(http, "พัดลม, คอ", "TH", deadline)
    assert (series.term, series.country, len(series.points)) == ("พัดลม, คอ", "TH", 261)
    assert judge_series(series).mean_90d == 50
    assert sources.calls()[0].query["date"] == "today 5-y"


def test_regions_carry_their_term_and_country(sources, http, deadline):
    sources.regions["kipas", "MY"] = {"Selangor": 100, "Johor": 64}
    regions = serpapi.fetch_regions(http, "kipas", "MY", deadline)
    assert [(r.term, r.country, r.region, r.value) for r in regions][1] == ("kipas", "MY", "Johor", 64)


def test_no_trend_data_is_not_zero_interest(http, deadline):
    with pytest.raises(NothingFound, match="no data"):
        serpapi.fetch_trend(http, "zzzz", "TH", deadline)


def test_a_poll_pages_to_the_end(sources, http, deadline):
    sources.notes["风扇"] = hourly(25)
    poll = tikhub.search_notes(http, "风扇", (), deadline)
    assert [note.id for note in poll.notes] == [f"p{age}" for age in range(25)]
    note = poll.notes[3]
    assert (note.text, note.likes, note.author, note.keyword) == ("第3条，风很大", 3, "author-p3", "风扇")
    assert poll.start == NOON - timedelta(hours=24) and poll.end > NOON
    first, second = (call.query for call in sources.calls())
    assert first["sort_type"] == "time_descending" and "search_id" not in first
    assert (second["page"], second["search_id"], second["search_session_id"]) == ("2", "s1", "v1")


def test_a_poll_stops_at_the_page_of_a_known_note(sources, http, deadline):
    sources.notes["风扇"] = hourly(100)
    assert len(tikhub.search_notes(http, "风扇", {"p30"}, deadline).notes) == 40


def test_a_poll_cut_short_by_the_page_cap_covers_only_what_it_saw(sources, connect, deadline):
    sources.notes["风扇"] = hourly(100)
    assert tikhub.search_notes(connect(poll_pages=2), "风扇", {"p90"}, deadline).start == NOON - timedelta(hours=39)


def test_an_old_note_promoted_to_the_top_neither_ends_a_poll_nor_widens_its_span(sources, http, deadline):
    sources.notes["风扇"] = posts = hourly(30)
    cards = [note_card(Post("old", "去年的爆文", NOON - timedelta(days=300))), {"model_type": "hot_query"}]
    sources.fail("tikhub", tikhub_answer({"items": cards + [note_card(post) for post in posts[:20]]}))
    poll = tikhub.search_notes(http, "风扇", {"old"}, deadline)
    assert (len(poll.notes), poll.start) == (31, NOON - timedelta(hours=29))


def test_an_answer_that_is_not_newest_first_covers_no_span(sources, http, deadline):
    sources.fail("tikhub", tikhub_answer({"items": [note_card(post) for post in hourly(9)[::-1]], "has_more": False}))
    poll = tikhub.search_notes(http, "风扇", (), deadline)
    assert (len(poll.notes), poll.start) == (9, None)


def test_an_empty_search_covers_nothing_and_fails_if_notes_are_known(http, deadline):
    poll = tikhub.search_notes(http, "风扇", (), deadline)
    assert (poll.notes, poll.start) == ((), None)
    with pytest.raises(SourceFailed, match="empty"):
        tikhub.search_notes(http, "风扇", {"p1"}, deadline)


@pytest.mark.parametrize("good_pages", [0, 1])
@pytest.mark.parametrize(
    "answer",
    [
        Answer(400, {"detail": {"message": "请求失败，请重试"}}),
        Answer(body={"code": 500, "message": "upstream failed", "data": {"data": {"items": []}}}),
        Answer(body={"code": 200, "data": {"success": False, "msg": "风控", "data": {"items": []}}}),
        Answer(body={"code": 200, "data": None}),
        tikhub_answer({"items": [{"model_type": "note", "renamed": {"words": "风很大"}}]}),
    ],
)
def test_a_failed_poll_is_never_zero_notes(sources, http, deadline, good_pages, answer):
    sources.notes["风扇"] = hourly(50)
    sources.fail("tikhub", *[None] * good_pages, answer)
    with pytest.raises(SourceFailed):
        tikhub.search_notes(http, "风扇", (), deadline)


def test_comments_are_paged_by_the_packed_cursor_and_tied_to_their_note(sources, http, deadline):
    sources.comments["n1"] = hourly(45)
    comments = tikhub.fetch_comments(http, "n1", {"p39"}, deadline)
    assert len(comments) == 40
    assert {(comment.kind, comment.note_id) for comment in comments} == {("comment", "n1")}
    assert (comments[1].published_at, comments[1].author) == (NOON - timedelta(hours=1), "author-p1")
    assert {"cursor": "c1", "index": "1", "pageArea": "UNFOLDED"}.items() <= sources.calls()[1].query.items()
    assert tikhub.fetch_comments(http, "no comments yet", (), deadline) == []


def test_rates_are_per_yuan_and_include_the_dong(http, deadline):
    fetched = rates.fetch_rates(http, deadline)
    assert (fetched.rate("VND"), fetched.rate("USD")) == (Decimal("3650.5"), Decimal("0.14"))


def test_rates_without_a_market_currency_are_refused(sources, http, deadline):
    sources.rates["VND"] = 0
    with pytest.raises(SourceFailed, match="VND"):
        rates.fetch_rates(http, deadline)


@pytest.mark.parametrize(
    "change",
    [{"result": "error", "error-type": "unsupported-code"}, {"base_code": "USD"}, {"time_last_update_unix": 4 * 10**9}],
)
@pytest.mark.slow
def test_rates_in_error_on_another_base_or_from_the_future_are_refused(sources, http, deadline, change):
    good = {"result": "success", "base_code": "CNY", "time_last_update_unix": 1_750_000_000, "rates": sources.rates}
    sources.fail("rates", Answer(body=good), Answer(body=good | change))
    assert str(rates.fetch_rates(http, deadline).as_of) == "2025-06-15"
    with pytest.raises(SourceFailed):
        rates.fetch_rates(http, deadline)


def test_a_rating_that_keepa_last_saw_long_ago_is_refreshed_or_else_unknown(sources, http, deadline):
    sources.products[ASIN] = Product("Fan", rated_days_ago=400)
    assert keepa.fetch_listing(http, ASIN, "amazon.com", deadline).rating == 4.5
    assert ["offers" in call.query for call in sources.calls()] == [False, True]
    sources.fail("keepa", None, Answer(400))
    listing = keepa.fetch_listing(http, ASIN, "amazon.com", deadline)
    assert (listing.title, listing.rating, listing.review_count) == ("Fan", None, None)


@pytest.mark.parametrize(("days", "sales"), [(3, 2000), (200, None)])
def test_old_sales_do_not_pass_as_current(sources, http, deadline, days, sales):
    sources.products[ASIN] = Product("Fan", sold_days_ago=days)
    assert keepa.fetch_listing(http, ASIN, "amazon.com", deadline).monthly_sales == sales


@pytest.mark.parametrize(
    ("said", "told"),
    [("Your account has run out of searches.", "account's balance"), ("Hourly throughput exceeded", "wait of 900 s")],
)
def test_serpapis_429_pauses_it_at_the_first_call(sources, http, deadline, said, told):
    sources.fail("serpapi", Answer(429, {"error": said}))
    for _ in range(2):
        with pytest.raises(SourceFailed, match=told):
            serpapi.fetch_trend(http, "fan", "TH", deadline)
    assert len(sources.calls()) == 1
