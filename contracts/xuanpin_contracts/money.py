"""Amounts of money and the rates between them."""

from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import Field, GetPydanticSchema
from pydantic_core.core_schema import decimal_schema, format_ser_schema

from xuanpin_contracts.base import Contract, Market
from xuanpin_contracts.errors import BadInput

Currency = Annotated[str, Field(pattern="^[A-Z]{3}$")]
MARKET_CURRENCY: dict[Market, str] = {"TH": "THB", "VN": "VND", "MY": "MYR", "SG": "SGD", "PH": "PHP"}
# A report holds hundreds of amounts, and a serializer in Python would take a third of the time to write it.
_WITHOUT_EXPONENT = GetPydanticSchema(lambda *_: decimal_schema(serialization=format_ser_schema("f")))


class Money(Contract):
    amount: Annotated[Decimal, _WITHOUT_EXPONENT]
    currency: Currency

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
