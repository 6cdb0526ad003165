"""Alert channels, the record of alerts, and a restored copy's standby."""

from typing import Annotated

from fastapi import Body, Request, Response
from pydantic import Field

from xuanpin.alerts import service
from xuanpin.alerts.channels import Bot
from xuanpin.alerts.service import Alert, ChannelState
from xuanpin.api.negotiation import context_of
from xuanpin.api.routing import PAGE, Limit, Page, new_router, reply
from xuanpin.infra.standby import on_standby
from xuanpin.ops import going_live
from xuanpin_contracts.base import Contract

router = new_router("Alerts")

_EXAMPLE = {"url": "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=..."}


class Alerts(Contract):
    live: bool = Field(description="False for a restored copy, whose alerts and schedules wait")
    channels: list[ChannelState]
    alerts: list[Alert] = Field(description="Newest first")


def _alerts(request: Request, limit: int = PAGE) -> Response:
    ctx = context_of(request)
    channels, record = service.channel_states(ctx), service.record(ctx, limit)
    return reply(request, Alerts(live=not on_standby(ctx), channels=channels, alerts=record))


@router.get("/alerts", response_model=Alerts)
def get_alerts(request: Request, limit: Limit = PAGE) -> Response:
    """Each channel's state, and the latest alerts with their outcome."""
    return _alerts(request, limit)


@router.post("/alerts/{alert_id}/resend", response_model=Alerts)
def resend_alert(request: Request, alert_id: str) -> Response:
    """Tries again on each channel on which it has failed."""
    service.resend(context_of(request), alert_id)
    return _alerts(request)


@router.post("/channels", response_model=Alerts)
def set_up_channel(request: Request, bot: Annotated[Bot, Body(examples=[_EXAMPLE])]) -> Response:
    """Sets up a Feishu, Lark, DingTalk or WeCom bot by its address, in place of an earlier one, and sends a test."""
    service.set_up_bot(context_of(request), bot)
    return _alerts(request)


@router.post("/channels/test", response_model=Page[ChannelState])
def test_channels(request: Request) -> Response:
    """Sends a test to each channel. `last_error` is null where it went through."""
    failures = service.send_test(context_of(request))
    states = service.channel_states(context_of(request))
    tested = [state.model_copy(update={"last_error": failures.get(state.name)}) for state in states]
    return reply(request, Page(items=tested, next=None))


@router.delete("/channels/{name}", status_code=204)
def remove_channel(request: Request, name: str) -> None:
    """One that the settings name can be removed only there."""
    service.remove_bot(context_of(request), name)


@router.post("/go-live", status_code=204)
def go_live(request: Request) -> None:
    """Says that this restored copy is the one in use, so its alerts, schedules and polls go on."""
    going_live.go_live(context_of(request))
