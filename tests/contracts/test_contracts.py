from datetime import date
from decimal import Decimal

import pytest
from pydantic import ValidationError

from xuanpin_contracts import BadInput, Money
from xuanpin_contracts.money import ExchangeRates

RATES = ExchangeRates(per_cny={"THB": 5, "USD": "0.125"}, as_of=date(2026, 1, 1), source="made up")


def test_money_is_frozen_and_its_json_has_no_exponent():
    money = Money(amount=Decimal("1.2E+3"), currency="THB")
    assert money.model_dump(mode="json") == {"amount": "1200", "currency": "THB"}
    with pytest.raises(ValidationError):
        money.amount = Decimal(1)


@pytest.mark.parametrize("amount", ["NaN", "Infinity"])
def test_money_is_a_finite_number(amount):
    with pytest.raises(ValidationError):
        Money(amount=Decimal(amount), currency="THB")


def test_rates_cross_through_the_yuan_and_an_unknown_currency_is_named():
    assert RATES.convert(Money(amount=2, currency="USD"), "THB") == Money(amount=80, currency="THB")
    with pytest.raises(BadInput, match="VND"):
        RATES.convert(Money(amount=2, currency="USD"), "VND")
