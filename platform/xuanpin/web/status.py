"""How the shop is set up: its sources and workers, its alert channels, and its keys."""

from collections.abc import Mapping

from starlette.responses import Response

from xuanpin.alerts import service as alerts
from xuanpin.alerts.channels import Bot
from xuanpin.infra import keys
from xuanpin.infra.workers import live_workers
from xuanpin.ops.going_live import go_live
from xuanpin.ops.sources import source_states
from xuanpin.web.routing import Pages
from xuanpin.web.visit import Visit, redirect, url
from xuanpin_contracts.base import Remark

ALERTS_SHOWN = 20

pages = Pages()


@pages.get("/status")
def status_page(visit: Visit) -> Response:
    ctx = visit.ctx
    return visit.show(
        "status", sources=source_states(ctx), workers=len(live_workers(ctx)), failed=alerts.failed(ctx, 1)
    )


@pages.post("/status/go-live")
def make_live(visit: Visit) -> Response:
    go_live(visit.ctx)
    return redirect(url("/status", done="live"))


@pages.get("/status/alerts")
def alerts_page(visit: Visit, tried: Mapping[str, Remark | None] = {}) -> Response:
    ctx = visit.ctx
    failed = alerts.failed(ctx, ALERTS_SHOWN)
    others = [alert for alert in alerts.record(ctx, ALERTS_SHOWN) if alert.status != "failed"]
    channels = alerts.channel_states(ctx)
    return visit.show("alerts", channels=channels, tried=tried, alerts=[*failed, *others])


@pages.post("/status/alerts", back=alerts_page)
def set_up_channel(visit: Visit) -> Response:
    bot = Bot(url=visit.typed("url"), secret=visit.typed("secret"), keyword=visit.typed("keyword"))
    return alerts_page(visit, alerts.set_up_bot(visit.ctx, bot))


@pages.post("/status/alerts/test")
def test_channels(visit: Visit) -> Response:
    return alerts_page(visit, alerts.send_test(visit.ctx))


@pages.post("/status/alerts/resend")
def resend(visit: Visit) -> Response:
    return alerts_page(visit, alerts.resend(visit.ctx, visit.typed("id")))


@pages.post("/status/alerts/remove")
def remove_channel(visit: Visit) -> Response:
    alerts.remove_bot(visit.ctx, visit.typed("name"))
    return redirect(url("/status/alerts", done="channel_removed"))


@pages.get("/status/keys")
def keys_page(visit: Visit, new: keys.NewKey | None = None) -> Response:
    listed = keys.list_keys(visit.ctx) if visit.key and visit.key.grants("owner") else []
    return visit.show("keys", keys=listed, new=new)


@pages.post("/status/keys", back=keys_page, needs="owner")
def add_key(visit: Visit) -> Response:
    return keys_page(visit, keys.add_key(visit.ctx, visit.typed("name"), read_only=visit.typed("access") != "full"))


@pages.post("/status/keys/revoke", needs="owner")
def revoke_key(visit: Visit) -> Response:
    keys.revoke_key(visit.ctx, visit.typed("name"))
    return redirect(url("/status/keys", done="key_revoked"))
