"""Keeping the exchange rates fresh."""

from datetime import timedelta

from xuanpin.infra.call_cache import CachedCall, CallCache
from xuanpin.infra.context import RATES_KEY, AppContext
from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.deadline import Deadline

# Everyone fetches rates, with keys or without, and yesterday's will do. So a run waits little, and seldom, for them.
WAIT_SECONDS = 3
RETRY_AFTER = timedelta(hours=6)
SHORTEST_FRESHNESS = timedelta(minutes=10)


def refresh_rates(ctx: AppContext) -> None:
    """Costs no query while the rates are fresh, so each product of a run may call it."""
    if ctx.settings.offline:
        return
    fresh_for = max(timedelta(hours=ctx.settings.rates_fresh_hours), SHORTEST_FRESHNESS)
    call = CachedCall(RATES_KEY, fresh_for, retry_after=RETRY_AFTER)
    calls = CallCache(ctx, Deadline(ctx.settings.run_seconds + WAIT_SECONDS))

    def fetch(_deadline: Deadline, _kept: str) -> str:
        from xuanpin_pipelines.connectors.rates import fetch_rates

        return fetch_rates(ctx.outbound.http, Deadline(WAIT_SECONDS)).model_dump_json()

    if calls.is_stale(call, ctx.last_rates_fetch()):
        calls.run(call, fetch)
        ctx.last_rates_fetch(read_again=True)


def rates_notices(ctx: AppContext) -> list[Remark]:
    last = None if ctx.settings.offline else ctx.last_rates_fetch()
    if not (last and last.cause):
        return []
    return [remark("live.fell_back", what="rates", at=ctx.terms().public_rates.as_of, cause=last.cause)]
