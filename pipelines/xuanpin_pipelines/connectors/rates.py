"""Exchange rates from ExchangeRate-API's keyless feed, which unlike the ECB's has the dong."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ValidationError

from xuanpin_contracts.base import remark
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.live import Fault
from xuanpin_contracts.money import MARKET_CURRENCY, ExchangeRates
from xuanpin_pipelines.connectors.http import Http
from xuanpin_pipelines.connectors.service import Service, refusal
from xuanpin_pipelines.connectors.wire import Reply

CALLS_PER_MINUTE = 60
CREDIT = "Rates By Exchange Rate API (https://www.exchangerate-api.com)"
"""The feed's terms ask for this credit wherever its rates are shown."""


class _Feed(BaseModel):
    result: Literal["success"]
    base_code: Literal["CNY"]
    time_last_update_unix: AwareDatetime
    rates: dict[str, Decimal]


def fetch_rates(http: Http, deadline: Deadline) -> ExchangeRates:
    """Dated by the feed, not by the fetch, so that a stalled feed shows its age."""
    service = Service("ExchangeRate-API", http.settings.rates_base_url, CALLS_PER_MINUTE)
    return http.get(service, "/v6/latest/CNY", {}, _read, deadline)


def _read(reply: Reply) -> ExchangeRates:
    rates = None
    with suppress(ValidationError):
        feed = _Feed.model_validate(reply.document)
        per_cny = {code: rate for code, rate in feed.rates.items() if rate > 0 and code != "CNY"}
        rates = ExchangeRates(per_cny=per_cny, as_of=feed.time_last_update_unix.date(), source=CREDIT)
    # Rates dated in the future would win over every later fetch.
    if rates is None or rates.as_of > datetime.now(UTC).date() + timedelta(days=1):
        raise refusal(reply.document)
    if absent := ", ".join(sorted({"USD", *MARKET_CURRENCY.values()} - rates.per_cny.keys())):
        raise Fault(remark("source.rate_missing", absent=absent))
    return rates
