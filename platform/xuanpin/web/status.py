"""The state of each source, channel and worker."""

from collections.abc import Mapping

from starlette.responses import Response

from xuanpin.alerts.status import channel_states, send_test
from xuanpin.jobs.worker import live_workers
from xuanpin.services.sources import source_states
from xuanpin.web.routing import Pages
from xuanpin.web.visit import Visit
from xuanpin_contracts.base import Remark

pages = Pages()


@pages.get("/status")
def status_page(visit: Visit, tested: Mapping[str, Remark | None] | None = None) -> Response:
    shop = visit.shop
    return visit.show(
        "status", sources=source_states(shop), channels=channel_states(shop), workers=live_workers(shop), tested=tested
    )


@pages.post("/status")
def test_channels(visit: Visit) -> Response:
    return status_page(visit, send_test(visit.shop))
