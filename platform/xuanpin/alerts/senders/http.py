"""Posts JSON through the outbound client. Of a refusal only the number is kept: its words may quote the address."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import httpx

from xuanpin_contracts.base import remark
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.live import Fault
from xuanpin_pipelines.connectors.http import Http
from xuanpin_pipelines.connectors.service import HEADERS, Service
from xuanpin_pipelines.connectors.wire import Reply

USUAL_PAUSE_SECONDS = 60


def status_fault(reply: Reply) -> Fault | None:
    status = reply.status
    if status == httpx.codes.GONE:
        return Fault(remark("alert_error.gone"))
    if status == httpx.codes.TOO_MANY_REQUESTS:
        return Fault(remark("alert_error.too_fast", number=status), "later", reply.retry_after or USUAL_PAUSE_SECONDS)
    if reply.is_passing:
        return Fault(remark("alert_error.busy", number=status), "later", reply.retry_after)
    code = "alert_error.redirected" if httpx.codes.is_redirect(status) else "alert_error.refused"
    return None if httpx.codes.is_success(status) else Fault(remark(code, number=status))


@dataclass(frozen=True)
class Caller:
    http: Http
    seconds: float

    def post(
        self, url: httpx.URL, body: bytes, fault_of: Callable[[Reply], Fault | None], headers: Mapping[str, str] = {}
    ) -> None:
        sent = {**HEADERS, "content-type": "application/json; charset=utf-8", **headers}
        service = Service("alerts", seconds=self.seconds, fault_of=lambda *_: None)
        request = httpx.Request("POST", url, content=body, headers=sent)
        if fault := fault_of(self.http.attempt(service, request, lambda reply: reply, Deadline(self.seconds + 1))):
            raise fault
