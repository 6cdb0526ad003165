"""How the live sources and the model are doing."""

from pydantic import AwareDatetime

from xuanpin.infra import spending
from xuanpin.infra.context import AppContext
from xuanpin.infra.outbound import AMAZON, KEEPA, MODEL, RATES, SERPAPI, TIKHUB
from xuanpin_contracts.base import Contract, Remark


class SourceState(Contract):
    """A source that is free has no cap, and its calls are not counted. `last_error` is cleared by a success."""

    name: str
    configured: bool
    last_success_at: AwareDatetime | None
    last_error: Remark | None
    calls_today: int | None
    daily_cap: int | None
    tokens_today: int | None = None


def source_states(ctx: AppContext) -> list[SourceState]:
    """Offline, no source counts as configured but a model on this machine."""
    settings = ctx.settings
    with ctx.database.read() as connection:
        spent, health = spending.on_day(connection, settings.today), spending.health(connection)

    def state(name: str, configured: object, cap: int | None = None) -> SourceState:
        last_success_at, last_error = health.get(name, (None, None))
        calls, tokens = spent.get(name, (0, 0))
        return SourceState(
            name=name,
            configured=bool(configured) and (name == MODEL or not settings.offline),
            last_success_at=last_success_at,
            last_error=last_error,
            calls_today=None if cap is None else calls,
            daily_cap=cap,
            tokens_today=tokens if name == MODEL else None,
        )

    return [
        state(KEEPA, settings.keepa_api_key, settings.paid_calls_per_day),
        state(AMAZON, not settings.keepa_api_key),
        state(SERPAPI, settings.serpapi_api_key, settings.paid_calls_per_day),
        state(TIKHUB, settings.tikhub_api_key, settings.paid_calls_per_day),
        state(RATES, True),
        state(MODEL, settings.uses_model, settings.model_calls_per_day),
    ]
