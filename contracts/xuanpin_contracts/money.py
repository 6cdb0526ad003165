"""Amounts of money and the rates between them."""

from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import Field, field_serializer

from xuanpin_contracts.base import Contract, Market
from xuanpin_contracts.errors import BadInput

Currency = Annotated[str, Field(pattern="^[A-Z]{3}$")]
MARKET_CURRENCY: dict[Market, str] = {"TH": "THB", "VN": "VND", "MY": "MYR", "SG": "SGD", "PH": "PHP"}


class Money(Contract):
    amount: Decimal
    currency: Currency

    @field_serializer("amount", when_used="json")
    def _without_exponent(self, amount: Decimal) -> str:
        return f"{amount:f}"

    def __str__(self) -> str:
        return f"{self.amount:f} {self.currency}"


class ExchangeRates(Contract):
    per_cny: dict[Currency, Annotated[Decimal, Field(gt=0)]]
    as_of: date
    source: str

    def rate(self, currency: str) -> Decimal:
        """Units of `currency` that one yuan buys."""
        if currency == "CNY":
            return Decimal(1)
        if currency not in self.per_cny:
            raise BadInput("error.no_rate", currency=currency)
        return self.per_cny[currency]

    def convert(self, money: Money, currency: str) -> Money:
        """Unrounded: the caller knows the unit to round to."""
        if money.currency == currency:
            return money
        return Money(amount=money.amount * self.rate(currency) / self.rate(money.currency), currency=currency)
