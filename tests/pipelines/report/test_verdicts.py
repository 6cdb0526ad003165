from datetime import timedelta

import pytest

from profit_cases import offer, sellers
from report_cases import NOW, bundled_terms, crisis, cup, listing, money, notes, report, trend
from xuanpin.locales.words import Words
from xuanpin.render.answers import narrative, risks

UNPRICED = cup(price_th=None)
CHEAPER = {"offers": sellers("459 THB")}
CASES = {
    "real and on target": ({}, "test", "sells_on_target"),
    "a stop outranks a loss": ({"product": cup(200), "adjustment": crisis()}, "stop", "stop_for_hazard"),
    "a stop needs no price": ({"product": UNPRICED, "adjustment": crisis()}, "stop", "stop_for_hazard"),
    "every real market loses": ({"product": cup(200)}, "reject", "loses_money"),
    "a loss outranks a crisis": (
        {"product": cup(200), "adjustment": crisis("serious", ("monitor",))},
        "reject",
        "loses_money",
    ),
    "barred everywhere": ({"product": cup(goods=("power_bank",)), "markets": "TH"}, "reject", "barred"),
    "it earns only where barred": (
        {"product": cup(goods=("power_bank",), price_vn=money(30_000, "VND"))},
        "reject",
        "loses_money",
    ),
    "it loses only where barred": ({"product": cup(200, goods=("power_bank",))}, "unknown", "barred_where_priced"),
    "no price": ({"product": UNPRICED}, "unknown", "no_price"),
    "priced only where barred": ({"product": cup(goods=("power_bank",))}, "unknown", "barred_where_priced"),
    "a serious crisis": ({"adjustment": crisis("serious", ("pause_promotion",))}, "watch", "crisis"),
    "a minor crisis": ({"adjustment": crisis("minor", ("monitor",), negative_ratio=0.12)}, "test", "sells_on_target"),
    "falling here": ({"trends": [trend("falling")]}, "watch", "falling_demand"),
    "falling in no named country": ({"trends": [trend("falling", None)]}, "watch", "falling_demand"),
    "falling elsewhere": ({"trends": [trend("falling", "MY")]}, "test", "sells_on_target"),
    "falling worldwide, rising here": (
        {"trends": [trend("falling", None), trend("rising")]},
        "test",
        "sells_on_target",
    ),
    "poor word of mouth": ({"sentiment": notes(0.4)}, "watch", "poor_word_of_mouth"),
    "the limit is a setting": ({"sentiment": notes(0.4), "poor_negative_ratio": 0.5}, "test", "sells_on_target"),
    "too few texts to judge": ({"sentiment": notes(0.5, count=4)}, "test", "sells_on_target"),
    "poor for its kind only": ({"sentiment": notes(0.6, scope="group")}, "test", "sells_on_target"),
    "under the target": ({"target_margin": 0.6}, "watch", "under_target"),
    "no quote": ({"product": cup(None)}, "quote", "ask_supplier"),
    "no quote and little room": ({"product": cup(None), "min_cost_share": 0.9}, "watch", "little_room"),
    "no quote and no room": ({"product": cup(None, price_th=money(20, "THB"))}, "watch", "no_room"),
    "an assumed price that fits the quote": ({"product": UNPRICED, "amazon": listing()}, "check", "untried_price"),
    "no weight": ({"product": cup(1, weight_g=None)}, "quote", "still_assumed"),
    "thin only by the guess at freight": ({"product": cup(25, weight_g=None), **CHEAPER}, "quote", "weigh_first"),
    "little room only by that guess": ({"product": cup(None, weight_g=None), **CHEAPER}, "quote", "weigh_first"),
    "thin with no freight at all": ({"product": cup(200, weight_g=None)}, "watch", "quote_too_high"),
    "rivals of two kinds": ({"offers": [*sellers("190 THB"), *sellers("600 THB")]}, "check", "untried_price"),
    "rivals who sell dearer goods": ({"product": UNPRICED, "offers": sellers("15000 THB")}, "check", "too_good"),
    "a stand-in commission": ({"platforms": "tiktok"}, "quote", "still_assumed"),
    "no quote, at a price that has met no market": ({"product": cup(None), "offers": ()}, "quote", "ask_roughly"),
    "a typed price alone": ({"offers": ()}, "check", "untried_price"),
    "a typed price alone that loses": ({"product": cup(200), "offers": ()}, "reject", "loses_money"),
    "too few rivals": ({"offers": sellers()[:9]}, "check", "untried_price"),
    "old rivals": ({"offers": sellers(days_old=90)}, "check", "untried_price"),
    "rivals whose sales are unknown": ({"offers": sellers(sold=None)}, "check", "untried_price"),
    "a certificate to confirm": ({"product": cup(name="哑光口红")}, "check", "held"),
    "that certificate held": ({"product": cup(name="哑光口红", certificates=("TH-FDA",))}, "test", "sells_on_target"),
    "a ban": ({"product": cup(name="Disposable vape")}, "reject", "banned"),
    "a ban needs no price": ({"product": cup(name="弹簧刀", price_th=None)}, "reject", "banned"),
    "a loss at the rivals' price": ({"offers": sellers("110 THB")}, "reject", "price_too_high"),
    "a thin margin at the rivals' price": ({"offers": sellers("170 THB")}, "watch", "price_too_high"),
    "still on target at the rivals' price": ({"offers": sellers("400 THB")}, "test", "price_too_high"),
    "nothing sells": ({"offers": sellers(sold=0)}, "watch", "nothing_sells"),
    "next to nothing sells": ({"offers": sellers(sold=5)}, "watch", "nothing_sells"),
    "only one listing sells": ({"offers": [*sellers(sold=2), offer("590 THB", sold=9000)]}, "watch", "few_sell"),
    "an assumed loss is no rejection": (
        {"product": cup(500, price_th=None), "amazon": listing()},
        "watch",
        "quote_too_high",
    ),
}


@pytest.mark.parametrize(("given", "verdict", "reason"), CASES.values(), ids=CASES)
def test_the_first_row_that_fits_gives_the_verdict(given, verdict, reason):
    made = report(**given)
    assert (made.verdict, made.reasons[0].code) == (verdict, f"reason.{reason}")
    assert all(Words("zh")(why) != Words("en")(why) for why in made.reasons)
    assert (made.test_order is not None) == (verdict == "test")


def test_one_real_market_that_earns_prevents_a_rejection():
    made = report(cup(60, price_my=money(200, "MYR")))
    assert any(market.real and market.net_profit_margin < 0 for market in made.markets)
    assert (made.verdict, made.profit.card) == ("test", "shopee-my")


def test_a_margin_that_rounds_to_the_target_is_not_said_to_be_under_the_same_figure():
    made = report(target_margin=report().profit.net_profit_margin + 1e-6)
    assert (made.verdict, made.reasons[0].code) == ("watch", "reason.just_under_target")


def test_a_loss_made_only_by_the_reserve_is_watched():
    made = report(cup(35), sentiment=notes(0.9))
    assert made.profit.net_profit_margin < 0 < made.profit.margin_before_reserve
    assert made.verdict == "watch"


def test_amazons_demand_is_labelled_as_not_local():
    assert report(amazon=listing(monthly_sales=500)).reasons[-1].code == "reason.amazon_demand"
    assert len(report(amazon=listing()).reasons) == 1


def test_as_of_is_the_newest_market_evidence_and_never_a_rate_cards_date():
    assert report(sentiment=notes()).as_of == NOW - timedelta(days=10)
    assert report(offers=()).sources and report(offers=()).as_of is None


@pytest.mark.parametrize(("baseline", "usual_reserve"), [(0.1, 0), (0.3, 0.05)])
def test_money_at_risk_is_stock_at_cost_and_a_months_profit_without_the_crisis(baseline, usual_reserve):
    # The margin of the report before may rest on another quote, or on none.
    adjustment = crisis(previous_margin=-0.2, baseline_ratio=baseline, negative_ratio=0.5)
    made = report(cup(stock=500, monthly_units=100), adjustment=adjustment)
    an_order = (report().profit.net_profit_margin - usual_reserve) * 399 / float(made.profit.exchange_rate)
    assert made.kind == "reassessment"
    assert float(made.reassessment.money_at_risk.amount) == pytest.approx(5000 + 100 * an_order, abs=0.01)


def test_money_at_risk_is_in_the_currency_of_the_quote():
    made = report(cup(money(2, "USD"), stock=10, monthly_units=100), adjustment=crisis())
    an_order = made.profit.margin_before_reserve * float(bundled_terms().rates.convert(money(399, "THB"), "USD").amount)
    assert made.reassessment.money_at_risk.currency == "USD"
    assert float(made.reassessment.money_at_risk.amount) == pytest.approx(20 + 100 * an_order, rel=0.001)


@pytest.mark.parametrize(
    ("product", "at_risk"),
    [
        (cup(), None),
        (cup(None, stock=5, monthly_units=5), None),
        (cup(stock=5), money(50)),
        (cup(100, stock=5, monthly_units=100), money(500)),
    ],
)
def test_money_at_risk_counts_only_what_is_known_and_no_loss_offsets_it(product, at_risk):
    assert report(product, adjustment=crisis()).reassessment.money_at_risk == at_risk


@pytest.mark.parametrize(("moq", "warned"), [(10, False), (5000, True)])
def test_a_least_order_that_would_take_years_to_sell_is_the_first_risk(moq, warned):
    made, words = report(product=cup(moq=moq)), Words("en")
    assert next(risks(made, words)).startswith(f"the least order of {moq:,}") == warned


@pytest.mark.parametrize(("price", "told"), [(99, True), (450, False)])
def test_a_price_too_low_to_pay_is_shown_beside_one_that_would(price, told):
    made = report(product=cup(price_th=money(price, "THB")), offers=sellers())
    assert ("rivals sell for more" in narrative(made, Words("en"))) == told


def test_rivals_from_a_market_that_is_not_the_sellers_are_not_dropped_in_silence():
    assert "profit.other_market" in [warning.code for warning in report(offers=sellers("500 PHP")).warnings]


@pytest.mark.parametrize(("launch", "warned"), [(100, False), (30_000, True)])
def test_a_launch_cost_that_would_take_years_to_earn_back_is_the_first_risk(launch, warned):
    made = report(product=cup(fixed_cost=money(launch, "CNY")))
    assert next(risks(made, Words("en"))).startswith("the launch cost") == warned
