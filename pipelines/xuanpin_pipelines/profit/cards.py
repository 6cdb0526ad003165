"""A rate card: what one platform charges in one country, with its date and source."""

from datetime import date
from decimal import Decimal
from functools import cached_property
from math import ceil, prod
from typing import Annotated, Literal, Self

from pydantic import Field, ValidatorFunctionWrapHandler, WrapValidator, model_validator

from xuanpin_contracts.base import Contract, Market
from xuanpin_contracts.errors import Mistake
from xuanpin_contracts.money import MARKET_CURRENCY
from xuanpin_contracts.profit import Basis
from xuanpin_pipelines.profit.data_files import digest_of

ZERO = Decimal(0)
COMMISSION = "commission"
CENT = Decimal("0.01")
_WHOLE_UNITS_ONLY = {"VND", "IDR", "JPY", "KRW"}


def smallest_unit(currency: str) -> Decimal:
    return Decimal(1) if currency in _WHOLE_UNITS_ONLY else CENT


def _fraction(value: object, as_decimal: ValidatorFunctionWrapHandler) -> Decimal:
    if isinstance(value, str) and value.rstrip().endswith(("%", "％")):
        percent: Decimal = as_decimal(value.rstrip("%％ "))
        if percent >= 100:
            raise Mistake("terms.under_100")
        return percent / 100
    rate: Decimal = as_decimal(value)
    if rate >= 1:
        raise Mistake("terms.not_a_fraction", rate=rate, fraction=rate / 100)
    return rate


Amount = Annotated[Decimal, Field(ge=0, le=10**12)]
Step = Annotated[Decimal, Field(ge=Decimal("0.0001"), le=10**6)]
Rate = Annotated[Amount, WrapValidator(_fraction)]


class Fee(Contract):
    """`rate` of the base plus `fixed`, at most `cap`, with `tax` on top. The `order` base adds the buyer's freight."""

    name: str
    rate: Rate = ZERO
    fixed: Amount = ZERO
    base: Literal["price", "order"] = "price"
    cap: Amount | None = None
    tax: Rate = ZERO
    round_to: Step | None = None
    basis: Basis | None = None

    @model_validator(mode="after")
    def _charges_something(self) -> Self:
        if not self.model_fields_set & {"rate", "fixed"}:
            raise Mistake("terms.needs_rate")
        return self


class Tariff(Contract):
    """`first_price` up to `first_g`, then `step_price` for each started `step_g`."""

    first_g: Amount = ZERO
    first_price: Amount = ZERO
    step_g: Step | None = None
    step_price: Amount = ZERO
    volumetric_divisor: Step | None = Field(None, description="Cubic centimetres that count as one kilogram")
    basis: Basis | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if ("step_price" in self.model_fields_set) != (self.step_g is not None):
            raise Mistake("terms.needs_step")
        if not self.model_fields_set & {"first_price", "step_price"}:
            raise Mistake("terms.needs_price")
        return self

    def chargeable(self, grams: Decimal, size_cm: tuple[float, float, float] | None) -> Decimal:
        if self.volumetric_divisor is None or size_cm is None:
            return grams
        return max(grams, prod(Decimal(str(side)) for side in size_cm) * 1000 / self.volumetric_divisor)

    def charge(self, grams: Decimal) -> Decimal:
        if self.step_g is None or grams <= self.first_g:
            return self.first_price
        return self.first_price + self.step_price * ceil((grams - self.first_g) / self.step_g)


class Tax(Contract):
    """A share of the whole price, due when that is over `above` and at most `up_to`. The buyer's taxes compound."""

    name: str
    rate: Rate
    payer: Literal["buyer", "seller"]
    above: Amount = ZERO
    up_to: Amount | None = None
    basis: Basis | None = None

    @model_validator(mode="after")
    def _can_apply(self) -> Self:
        if self.up_to is not None and self.up_to <= self.above:
            raise Mistake("terms.empty_band")
        return self

    def applies(self, price: Decimal) -> bool:
        return price > self.above and (self.up_to is None or price <= self.up_to)


class Card(Contract):
    """Its name is its file's. A line with no `basis` of its own has the card's."""

    market: Market
    as_of: date
    source: str
    basis: Basis = "quoted"
    round_to: Step | None = None
    fees: tuple[Fee, ...]
    freight: Tariff | None = None
    buyer_freight: Tariff | None = None
    taxes: tuple[Tax, ...] = ()
    affiliate_rate: Rate = Field(ZERO, description="What affiliates take, over all orders")

    @cached_property
    def stands_in(self) -> bool:
        """Its commission is not confirmed."""
        return "assumed" in (self.basis, *(fee.basis for fee in self.fees if fee.name == COMMISSION))

    @cached_property
    def commission(self) -> Decimal | None:
        return next((fee.rate * (1 + fee.tax) for fee in self.fees if fee.name == COMMISSION), None)

    @cached_property
    def currency(self) -> str:
        return MARKET_CURRENCY[self.market]

    @cached_property
    def unit(self) -> Decimal:
        return self.round_to or smallest_unit(self.currency)

    @cached_property
    def thresholds(self) -> tuple[Decimal, ...]:
        """The prices at which a tax starts or ends, lowest first."""
        return tuple(sorted({edge for tax in self.taxes for edge in (tax.above, tax.up_to) if edge}))

    @cached_property
    def digest(self) -> str:
        return digest_of(self.model_dump_json())
