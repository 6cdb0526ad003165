"""Posts JSON, and sorts what HTTP can answer into passing and lasting failures."""

import ssl
import time
from collections.abc import Mapping
from functools import cache

import httpx

from xuanpin import __version__
from xuanpin.alerts.channels import NotSent
from xuanpin_contracts.base import remark
from xuanpin_pipelines.connectors.http import retry_after
from xuanpin_pipelines.connectors.wire import is_local

REPLY_BYTES = 65_536
USUAL_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 60, 3600


def post(url: httpx.URL, body: bytes, reply_seconds: float, headers: Mapping[str, str] | None = None) -> bytes:
    """The start of a successful reply. A redirect is never followed."""
    sent = {
        "content-type": "application/json; charset=utf-8",
        "user-agent": f"xuanpin/{__version__}",
        **(headers or {}),
    }
    transport = httpx.HTTPTransport(verify=_certificates()) if is_local(url) else None
    reply, deadline = b"", time.monotonic() + reply_seconds
    try:
        with (
            httpx.Client(timeout=reply_seconds, verify=_certificates(), transport=transport) as client,
            client.stream("POST", url, content=body, headers=sent) as response,
        ):
            if not response.is_success:
                raise _failure(response)
            for chunk in response.iter_bytes():
                reply += chunk
                if len(reply) > REPLY_BYTES or time.monotonic() > deadline:
                    break
    except httpx.TimeoutException:
        raise NotSent(remark("alert_error.timeout"), "passing") from None
    except httpx.RequestError:
        raise NotSent(remark("alert_error.unreachable"), "passing") from None
    return reply


@cache
def _certificates() -> ssl.SSLContext:
    """Loading them takes longer than a send."""
    return httpx.create_ssl_context()


def _failure(response: httpx.Response) -> NotSent:
    status = response.status_code
    if status == httpx.codes.GONE:
        return NotSent(remark("alert_error.gone"), "gone")
    if status == httpx.codes.TOO_MANY_REQUESTS:
        return NotSent(remark("alert_error.too_fast", number=status), "passing", _pause(response, USUAL_PAUSE_SECONDS))
    if response.is_server_error or status == httpx.codes.REQUEST_TIMEOUT:
        return NotSent(remark("alert_error.busy", number=status), "passing", _pause(response, 0))
    code = "alert_error.refused" if response.is_client_error else "alert_error.redirected"
    return NotSent(remark(code, number=status), "lasting")


def _pause(response: httpx.Response, usual: float) -> float:
    asked = retry_after(response)
    return usual if asked is None else min(max(asked, 0), LONGEST_PAUSE_SECONDS)
