import random
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xuanpin.locales.words import Words
from xuanpin_contracts.demand import WORLD
from xuanpin_contracts.evidence import Listing, RegionInterest, Sourced, TrendPoint, TrendSeries
from xuanpin_contracts.money import Money
from xuanpin_contracts.product import Candidate
from xuanpin_pipelines.scrape.listing import assess_listing
from xuanpin_pipelines.trends.judge import judge_series
from xuanpin_pipelines.trends.markets import assess_trends

NOW = datetime(2025, 6, 1, tzinfo=UTC)
FAN = Candidate(product_id="fan", keyword_th="พัดลม")
USD = Money(amount="20", currency="USD")


def stored(record, age=0, scope="product"):
    return Sourced(record=record, origin=f"{age}.csv", observed_at=NOW - timedelta(days=age), scope=scope)


def seen(age, site="amazon.com", **facts):
    return stored(Listing(asin="B0FAKE0001", site=site, **facts), age)


def codes(findings):
    """Also proves that each remark can be worded."""
    remarks = (*findings.missing, *findings.warnings)
    assert all(Words(language)(each) for each in remarks for language in ("zh", "en"))
    return {each.code for each in remarks}


def series(values, step=7, term="fan", country="TH", ended=0):
    days = [NOW.date() - timedelta(days=ended + step * back) for back in reversed(range(len(values)))]
    points = [TrendPoint(at=day, value=value) for day, value in zip(days, values, strict=True)]
    return TrendSeries(term=term, country=country, points=points)


def monthly(values):
    points = [TrendPoint(at=date(2020 + i // 12, i % 12 + 1, 1), value=value) for i, value in enumerate(values)]
    return TrendSeries(term="fan", country="TH", points=points)


def test_no_listing_says_how_to_get_one():
    assert codes(assess_listing([])) == {"listing.none"}


@given(st.permutations([seen(0, rating=4.1), seen(3, rating=4.6, monthly_sales=90), seen(200, price=USD, title="Fan")]))
def test_the_newest_listing_wins_and_older_ones_fill_its_gaps_in_any_order(listings):
    findings = assess_listing(listings)
    found = findings.listing
    assert (found.rating, found.monthly_sales, found.price, found.title) == (4.1, 90, USD, "Fan")
    assert "listing.old_price" in codes(findings) and len(findings.sources) == 3


def test_another_site_and_old_sales_fill_no_gap():
    findings = assess_listing([seen(0), seen(1, "amazon.de", price=USD), seen(60, monthly_sales=900)])
    assert codes(findings) == {"listing.no_price", "listing.no_sales", "listing.no_review_growth"}


def test_an_export_without_a_site_is_told_apart_by_its_currency():
    euros = Money(amount="20", currency="EUR")
    assert assess_listing([seen(0, price=USD), seen(1, None, price=euros, rating=3)]).listing.rating is None
    assert assess_listing([seen(0, price=USD), seen(1, None, price=USD, rating=3)]).listing.rating == 3


@pytest.mark.parametrize(("age", "growth"), [(5, None), (15, 120), (30, 60), (60, 30), (120, None)])
def test_two_snapshots_give_review_growth_scaled_to_30_days(age, growth):
    findings = assess_listing([seen(0, review_count=160), seen(age, review_count=100)])
    assert findings.listing.recent_review_growth == growth
    assert ("listing.growth_from_snapshots" in codes(findings)) == (growth is not None)


def test_the_newest_listings_own_growth_comes_before_snapshots_and_doubts_are_told():
    newest = seen(0, review_count=160, recent_review_growth=-9, item_weight_g=500, package_weight_g=50)
    findings = assess_listing([newest, seen(30, review_count=100)])
    assert findings.listing.recent_review_growth == -9
    assert {"listing.reviews_fell", "listing.weights_disagree"} <= codes(findings)


@pytest.mark.parametrize("made", [series([100] + [40] * 13 + [50] * 13), monthly([100] + [40] * 3 + [50] * 3)])
def test_the_last_90_days_are_set_against_the_90_before(made):
    trend = judge_series(made)
    assert (trend.mean_90d, trend.change_90d, trend.peak_date) == (50, 0.25, made.points[0].at)
    assert (trend.direction, trend.seasonal, trend.fad) == ("unknown", None, None)


def test_a_download_of_90_days_sets_its_last_month_against_its_first():
    trend = judge_series(series([40] * 30 + [50] * 30 + [60] * 30, step=1))
    assert (trend.mean_90d, trend.change_90d) == (50, 0.5)


@pytest.mark.parametrize("made", [series([]), series([0] * 260), series([50] * 7, step=1), series([9] * 5, step=365)])
def test_too_little_data_is_unknown_not_zero(made):
    trend = judge_series(made)
    assert (trend.mean_90d, trend.change_90d, trend.direction, trend.fad) == (None, None, "unknown", None)


@pytest.mark.parametrize(
    ("before", "after", "direction"),
    [
        (40, 50, "rising"),
        (40, 44, "flat"),
        (40, 30, "falling"),
        (3, 30, "rising"),
        (30, 3, "falling"),
        (0, 30, "unknown"),  # Level interest does not start or end in one step: the zeros are lost data.
        (30, 0, "unknown"),
        (1, 2, "unknown"),
    ],
)
def test_direction_is_year_over_year(before, after, direction):
    assert judge_series(series([before] * 40 + [after] * 30)).direction == direction


def test_one_week_in_the_news_is_no_direction():
    assert judge_series(series([10] * 69 + [100])).direction == "flat"


def test_a_season_is_neither_a_direction_nor_a_fad():
    trend = judge_series(monthly(([10] * 10 + [40, 90]) * 3))
    assert (trend.seasonal, trend.peak_month, trend.direction, trend.fad) == (True, 12, "flat", False)
    one_great_year = [2] * 11 + [30] + [2] * 11 + [100] + [2] * 11 + [35] + [2] * 4
    assert judge_series(monthly(one_great_year)).fad is False


def test_neither_growth_nor_noise_is_a_season():
    noise = random.Random(1)
    assert judge_series(monthly([5 * 1.06**month for month in range(48)])).seasonal is False
    assert not any(judge_series(series([noise.randint(10, 90) for _ in range(260)])).seasonal for _ in range(20))


@pytest.mark.parametrize(
    ("values", "fad"),
    [
        ([2] * 20 + [60, 100, 40] + [8] * 10, True),
        ([2] * 20 + [60, 100] + [70] * 12, False),
        ([2] * 20 + [60, 100], None),
        ([2] * 5 + [100] + [2] * 7, None),
        (list(range(100, 0, -3)), False),
    ],
)
def test_a_fad_is_one_short_peak_that_has_collapsed_and_cannot_be_a_season(values, fad):
    assert judge_series(monthly(values)).fad is fad


@given(st.lists(st.none() | st.integers(0, 100), max_size=150), st.sampled_from([1, 7, 30, 91]))
def test_any_series_is_judged_to_finite_figures(values, step):
    trend = judge_series(series(values, step))
    assert type(trend).model_validate_json(trend.model_dump_json()) == trend


def chosen(*downloads):
    (trend,) = assess_trends(downloads, [], FAN, ["TH"]).trends
    assert assess_trends(downloads[::-1], [], FAN, ["TH"]).trends == (trend,)
    return trend


def test_own_series_then_the_products_keyword_then_the_longest_of_the_recent():
    assert chosen(stored(series([1] * 9)), stored(series([2] * 99, term="พัดลม"), scope="group")).term == "fan"
    assert chosen(stored(series([1] * 99)), stored(series([2] * 9, term="พัดลม"))).term == "พัดลม"
    assert chosen(stored(series([1] * 13)), stored(series([2] * 260, ended=14))).mean_90d == 2
    assert chosen(stored(series([1] * 13)), stored(series([2] * 260, ended=400))).mean_90d == 1


def test_series_from_elsewhere_follow_the_sellers_markets_with_a_warning():
    downloads = [stored(series([50] * 70, country=country)) for country in ("US", None, "MY")]
    findings = assess_trends(downloads, [], FAN, ["TH", "MY"])
    assert [(trend.country, trend.local) for trend in findings.trends] == [("MY", True), (None, False), ("US", False)]
    assert codes(findings) == {"trends.none", "trends.not_local"}
    assert findings.missing[0].params == {"markets": ["TH"]}


@pytest.mark.parametrize(
    ("made", "code"),
    [
        (series([50] * 20), "trends.too_short"),
        (series([0, 0, 9] * 40), "trends.too_thin"),
        (monthly([2] * 20 + [60, 100, 40] + [8] * 10), "trends.fad"),
        (monthly(([10] * 10 + [40, 90]) * 3), "trends.seasonal"),
    ],
)
def test_what_limits_a_trend_is_told(made, code):
    assert {code, "trends.of_its_kind"} <= codes(assess_trends([stored(made, scope="group")], [], FAN, ["TH"]))


def test_top_regions_come_from_the_newest_file_on_that_term_and_country():
    def region(name, value, age=0, term="Fan", country=None):
        return stored(RegionInterest(term=term, region=name, value=value, country=country), age)

    regions = [region("Phuket", 60), region("Bangkok", 100), region("Nan", None), region("Tak", 99, age=9)]
    regions += [region("Johor", 99, country="MY"), region("Peru", 99, country=WORLD), region("Trat", 99, term="hat")]
    thai, malaysian = stored(series([50] * 20)), stored(series([50] * 20, country="MY"))
    (alone,) = assess_trends([thai], regions, FAN, ["TH"]).trends
    assert [each.region for each in alone.regions] == ["Bangkok", "Phuket"]
    both = assess_trends([thai, malaysian], regions, FAN, ["TH", "MY"]).trends
    assert [[each.region for each in trend.regions] for trend in both] == [[], ["Johor"]]
