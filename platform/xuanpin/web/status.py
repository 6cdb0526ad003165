"""The state of each source, channel and worker."""

from collections.abc import Mapping

from starlette.responses import Response

from xuanpin.alerts.service import channel_states, send_test
from xuanpin.infra.workers import live_workers
from xuanpin.ops.sources import source_states
from xuanpin.web.routing import Pages
from xuanpin.web.visit import Visit
from xuanpin_contracts.base import Remark

pages = Pages()


@pages.get("/status")
def status_page(visit: Visit, tested: Mapping[str, Remark | None] | None = None) -> Response:
    ctx = visit.ctx
    return visit.show(
        "status",
        sources=source_states(ctx),
        channels=channel_states(ctx),
        workers=len(live_workers(ctx)),
        tested=tested,
    )


@pages.post("/status")
def test_channels(visit: Visit) -> Response:
    return status_page(visit, send_test(visit.ctx))
