"""Exchange rates from several files and services, each currency keeping its own date."""

from datetime import date
from decimal import Decimal
from pathlib import Path

from pydantic import Field

from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.money import Currency, ExchangeRates
from xuanpin_pipelines.profit.data_files import read_toml


class DatedRates(ExchangeRates):
    source: str = ""
    older: dict[Currency, date] = Field(default_factory=dict, description="Rates that are older than `as_of`")

    def date_of(self, currency: str) -> date:
        return self.older.get(currency, self.as_of)

    def overlaid(self, top: "DatedRates") -> "DatedRates":
        """These rates, with those of `top` in their place."""
        dates = {currency: rates.date_of(currency) for rates in (self, top) for currency in rates.per_cny}
        newest = max(dates.values())
        return DatedRates(
            per_cny=self.per_cny | top.per_cny,
            as_of=newest,
            source="; ".join(dict.fromkeys(rates.source for rates in (top, self) if rates.source)),
            older={currency: day for currency, day in dates.items() if day < newest},
        )

    def refreshed(self, fetched: ExchangeRates) -> "DatedRates":
        """Takes each fetched rate that is newer than the one held."""
        newer = {
            currency: rate
            for currency, rate in fetched.per_cny.items()
            if currency not in self.per_cny or fetched.as_of > self.date_of(currency)
        }
        return self.overlaid(DatedRates(per_cny=newer, as_of=fetched.as_of, source=fetched.source)) if newer else self


def read_own_rates(path: Path, known: ExchangeRates) -> DatedRates:
    own = read_toml(path, DatedRates)
    for currency, rate in own.per_cny.items():
        if (usual := known.per_cny.get(currency)) and _is_a_slip(rate, usual):
            raise BadInput("terms.implausible_rate", path=path, currency=currency, rate=rate, usual=usual)
    return own.model_copy(update={"source": own.source or path.name})


def _is_a_slip(rate: Decimal, usual: Decimal) -> bool:
    """Upside down (USD = 7.1, as banks quote it), or with the decimal point astray."""

    def times_off(figure: Decimal) -> Decimal:
        return max(figure / usual, usual / figure)

    return times_off(rate) > 5 or (times_off(rate) > Decimal("1.5") and times_off(1 / rate) < times_off(rate))
