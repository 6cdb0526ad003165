from datetime import UTC, date, datetime

import pytest

from plan_cases import deal, yuan
from xuanpin_contracts.evidence import Sourced
from xuanpin_contracts.money import ExchangeRates, Money
from xuanpin_contracts.product import Candidate, Quote, Tier
from xuanpin_pipelines.plan.suppliers import best_deal, supply_of

RATES = ExchangeRates(per_cny={"USD": "0.125"}, as_of=date(2026, 1, 1), source="made up")
CUP = Candidate(product_id="CUP-1", name="Steel cup")


def quote(supplier, cost, product="CUP-1", origin="list.csv", **terms):
    record = Quote(product=product, supplier=supplier, cost=cost if isinstance(cost, Money) else yuan(cost), **terms)
    return Sourced(record=record, origin=origin, observed_at=datetime.now(UTC))


def prices(*quotes, product=CUP):
    return [(each.supplier, each.yuan, each.least) for each in supply_of(product, quotes, RATES).deals]


@pytest.mark.parametrize(
    ("best", "other"),
    [
        (deal("12.5", 10), deal(11, 1000)),
        (deal(11, 100), deal(20, 10)),
        (deal("12.5"), deal("12.4", 100)),
        (deal(12, lead_days=5), deal(11, lead_days=45)),
    ],
    ids=["no bulk for a test", "a little more at half the price", "no doubling for ten fen", "no long wait"],
)
def test_the_best_deal_for_fifty_units(best, other):
    assert best_deal([best, other], 50) == best_deal([other, best], 50) == best


def test_a_suppliers_newer_quote_replaces_the_older_even_when_it_is_dearer():
    assert prices(quote("Yiwu A", 10), quote("yiwu a", 12), quote("B", 11)) == [("B", 11, 1), ("yiwu a", 12, 1)]


def test_each_tier_is_a_deal_and_dollars_are_compared_in_yuan():
    tiered = quote("A", 12, moq=20, tiers=[Tier(units=200, cost=yuan(9))])
    assert prices(tiered, quote("B", Money(amount="1.25", currency="USD"))) == [
        ("A", 9, 200),
        ("B", 10, 1),
        ("A", 12, 20),
    ]


def test_a_list_in_a_products_folder_gives_it_no_other_products_price():
    listed = quote("A", 12, "steel  CUP"), quote("A", 3, "Lid")
    assert prices(*listed, quote("B", 11, "304随行杯", "b.csv")) == [("B", 11, 1), ("A", 12, 1)]


def test_a_quote_that_is_not_used_is_named():
    product = CUP.model_copy(update={"cost": yuan(10), "supplier": "A"})
    supply = supply_of(product, [quote("A", 12), quote("B", Money(amount=1, currency="CHF"))], RATES)
    assert [each.yuan for each in supply.deals] == [10]
    assert [warning.code for warning in supply.warnings] == ["supply.sheet_wins", "supply.no_rate"]
