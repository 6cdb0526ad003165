from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import pytest

from sheet_files import money
from xuanpin.locales.words import Words
from xuanpin_pipelines.results.comparison import Outlay, largest_miss
from xuanpin_pipelines.results.decision import Standing, decide

TODAY = date(2026, 7, 1)
OUTLAY = Outlay("THB", Decimal(90), Decimal(10), Decimal(0))


def lines(price=400, fees=120, freight=20, ads=40, returns=0, goods=100):
    figures = {"price": price, "fees": fees, "freight": freight, "ads": ads, "returns": returns, "goods": goods}
    figures["profit"] = price - fees - freight - ads - returns - goods
    return {name: Decimal(amount) for name, amount in figures.items()}


GOOD = Standing(lines(), OUTLAY, 60, 2.0, 30, TODAY, 10, 10, Decimal(480), Decimal("0.15"), TODAY)


@pytest.mark.parametrize(
    ("changes", "decision", "said"),
    [
        ({}, "reorder", "earn 30.0%"),
        ({"lines": {}}, "wait", "No sale has settled"),
        ({"lines": {"price": Decimal(400)}}, "wait", "cost of the goods"),
        ({"orders": 22}, "wait", "8 more would tell"),
        ({"orders": 9, "lines": lines(goods=400)}, "wait", "21 more would tell"),
        ({"orders": 10, "lines": lines(goods=400)}, "quit", "lose money"),
        ({"orders": 4, "days_on_sale": 70, "daily_units": 0.05, "stock": 46}, "quit", "Down to 42.86 THB"),
        ({"lines": lines(goods=190)}, "reprice", "at most 10.00 THB a unit"),
        ({"lines": lines(goods=190), "ceiling": Decimal(420)}, "reorder", "lower cost"),
        ({"lines": lines(goods=230)}, "reprice", "though not the target"),
        ({"lines": lines(freight=300)}, "quit", "Return the stock"),
        ({"stock": 500}, "wait", "Reorder by 2027-02-19"),
        ({"stock": None}, "reorder", "stock is not known"),
        ({"lead_days": None}, "reorder", "15 days are assumed"),
        ({"daily_units": 0}, "wait", "Nothing has sold"),
        ({"last_day": TODAY - timedelta(days=46)}, "wait", "Import newer exports"),
    ],
)
def test_the_first_rule_that_fits_decides(changes, decision, said):
    advice = decide(replace(GOOD, **changes))
    assert advice.decision == decision
    assert said in " ".join(map(Words("en"), advice.reasons))


@pytest.mark.parametrize(
    ("stock", "units", "days_left"), [(0, 74, 0), (20, 74, 0), (28, 66, 0), (34, 60, 0), (54, 60, 10)]
)
def test_a_reorder_covers_a_month_and_arrives_with_a_week_to_spare(stock, units, days_left):
    advice = decide(replace(GOOD, stock=stock))
    assert (advice.units, advice.by) == (units, TODAY + timedelta(days=days_left))


def test_the_new_price_earns_the_target():
    price = decide(replace(GOOD, lines=lines(goods=190))).price
    assert price == money("466.67 THB")
    assert round((price.amount * Decimal("0.6") - 210) / price.amount, 3) == Decimal("0.15")


@pytest.mark.parametrize(
    ("actual", "units", "said"),
    [
        (lines(freight=65, ads=50), (60, 60), "“Freight”: 65.00 THB a unit against a forecast of 20.00 THB"),
        (lines(price=300, fees=90), (None, 60), "“Price after discounts”"),
        (lines(freight=30), (200, 60), "60 units a month against a forecast of 200"),
        (lines(fees=100, freight=22), (50, 60), "about as forecast"),
    ],
)
def test_the_largest_miss_is_the_one_that_costs_most(actual, units, said):
    assert said in Words("en")(largest_miss(lines(), actual, units, OUTLAY))
