import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from profit_cases import offer, sellers
from report_cases import crisis, cup, listing, money, notes, report, trend

DIRECTIONS = ["falling", "flat", "rising"]
# Each input, and whether more of it is better.
INPUTS = {
    "cost": (st.integers(1, 120), False),
    "price": (st.integers(100, 1400), True),
    "weight": (st.integers(10, 3000), False),
    "negative": (st.integers(0, 100), False),
    "sales": (st.integers(0, 50_000), True),
    "sales_growth": (st.integers(-100, 300), True),
    "review_growth": (st.integers(-20, 2000), True),
    "direction": (st.integers(0, 2), True),
    "trend_change": (st.integers(-90, 200), True),
}
MAY_BE_UNKNOWN = {"cost", "negative", "sales", "sales_growth", "review_growth", "direction"}


def scored(x):
    growth = None if x["sales_growth"] is None else x["sales_growth"] / 100
    searches = [] if x["direction"] is None else [trend(DIRECTIONS[x["direction"]], change_yoy=x["trend_change"] / 100)]
    return report(
        cup(x["cost"], weight_g=x["weight"], price_th=money(x["price"], "THB"), price_my=money(39, "MYR")),
        amazon=listing(monthly_sales=x["sales"], monthly_sales_growth=growth, recent_review_growth=x["review_growth"]),
        trends=searches,
        sentiment=None if x["negative"] is None else notes(x["negative"] / 100),
    ).score


@pytest.mark.parametrize("name", INPUTS)
@settings(max_examples=25)
@given(data=st.data())
def test_the_index_never_falls_when_one_input_improves(name, data):
    others = {key: st.none() | values if key in MAY_BE_UNKNOWN else values for key, (values, _) in INPUTS.items()}
    base = data.draw(st.fixed_dictionaries(others))
    values, more_is_better = INPUTS[name]
    worse, better = sorted(data.draw(st.tuples(values, values)), reverse=not more_is_better)
    assert 1 <= scored(base | {name: worse}) <= scored(base | {name: better}) <= 10


def test_a_missing_part_has_no_stars_and_scores_as_the_worst_would():
    unknown, worst = report(cup(None)), report(cup(None), sentiment=notes(1, scope="group"))
    assert (unknown.stars.sentiment, worst.stars.sentiment) == (None, 1)
    assert unknown.score == worst.score


def test_with_nothing_to_rate_there_is_no_index():
    assert report(cup(price_th=None)).score is None


def test_profit_has_three_stars_at_most_while_anything_is_assumed_and_none_without_a_weight():
    dear = money(1400, "THB")
    assert report(cup(price_th=dear)).stars.profit == 5
    assert report(cup(price_th=dear), offers=()).stars.profit == 3
    assert report(cup(None, price_th=dear)).stars.profit == 3
    assert report(cup(price_th=None), amazon=listing()).stars.profit == 3
    assert report(cup(weight_g=None)).stars.profit is None


@pytest.mark.parametrize(("ratio", "stars"), [(0, 5), (0.1, 5), (0.11, 4), (0.2, 4), (0.3, 3), (0.4, 2), (0.41, 1)])
def test_word_of_mouth_loses_a_star_every_ten_points(ratio, stars):
    assert report(sentiment=notes(ratio)).stars.sentiment == stars


def test_a_handful_of_texts_earns_three_stars_at_most():
    assert report(sentiment=notes(0, count=3)).stars.sentiment == 3


def test_a_crisis_rates_word_of_mouth_by_the_negotiated_share():
    assert report(sentiment=notes(0.05), adjustment=crisis(negative_ratio=0.45)).stars.sentiment == 1


def test_only_local_evidence_earns_the_fifth_demand_star():
    booming = listing(monthly_sales=20_000, monthly_sales_growth=1, recent_review_growth=500)
    assert report(amazon=booming, offers=()).stars.trend == 4
    assert report(amazon=booming, offers=(), trends=[trend("rising", "US")]).stars.trend == 4
    assert report(amazon=booming, offers=(), trends=[trend("rising")]).stars.trend == 5
    assert report(amazon=booming, offers=sellers(sold=20_000)).stars.trend == 5


def test_more_local_sales_rank_higher_and_a_market_that_one_shop_holds_ranks_lower():
    few, many, held = sellers(sold=400), sellers(sold=4000), [*sellers(sold=400), offer("590 THB", sold=36_000)]
    assert report(offers=few).score < report(offers=held).score < report(offers=many).score


def test_growth_from_a_handful_of_sales_does_not_beat_steady_sales():
    lucky, steady = (
        listing(monthly_sales=6, monthly_sales_growth=1),
        listing(monthly_sales=40, monthly_sales_growth=-0.2),
    )
    assert report(amazon=lucky).score < report(amazon=steady).score


def test_products_with_nothing_but_amazon_sales_are_told_apart():
    scores = [report(cup(None), amazon=listing(monthly_sales=n)).score for n in (0, 10, 50, 60, 400, 450, 3000)]
    assert scores == sorted(set(scores))
