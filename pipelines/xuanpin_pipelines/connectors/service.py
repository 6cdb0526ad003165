"""How to call one vendor, and how to take its refusals. No key gets into a failure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, quote_plus

import httpx
from pydantic import SecretStr
from pydantic_core import to_json

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.errors import SourceFailed
from xuanpin_contracts.live import SHORTEST_SECRET, Fault
from xuanpin_pipelines.connectors.wire import Reply

HEADERS = {"User-Agent": "xuanpin/1 (product research tool)", "Accept": "*/*", "Accept-Encoding": "gzip"}
ACCOUNT_STATUSES = {401, 402, 403}
ACCOUNT_PAUSE_SECONDS = 600
NOT_UNDERSTOOD = remark("source.not_understood")


def complaint(document: Mapping[str, Any]) -> str:
    """The service's own words for an error."""
    said: object = document.get("error") or document.get("detail") or document
    if isinstance(said, dict):
        said = said.get("message") or said.get("msg") or said.get("type") or said.get("error-type")
    return " ".join(said.split())[:200] if isinstance(said, str) else ""


def refusal(document: Mapping[str, Any]) -> Fault:
    """For an error inside a 200."""
    said = complaint(document)
    return Fault(remark("source.reported_error", said=said) if said else NOT_UNDERSTOOD)


def status_fault(service: "Service", reply: Reply, wait: float = 0) -> Fault:
    """`wait` is for a vendor that asks for one in a way of its own."""
    if reply.status in ACCOUNT_STATUSES and (service.paid or service.key):
        return account_fault(service, reply)
    cause, free = remark("source.failed", detail=_detail(reply)), httpx.codes.is_client_error(reply.status)
    if not reply.is_passing:
        return Fault(cause, free=free)
    if wait := wait or reply.retry_after:
        cause = remark("source.asked_to_wait", cause=cause, seconds=round(wait))
    return Fault(cause, "now", wait, free=free)


def account_fault(service: "Service", reply: Reply) -> Fault:
    cause = remark("source.refused", detail=_detail(reply), key_setting=service.setting("API_KEY"))
    return Fault(cause, pause=ACCOUNT_PAUSE_SECONDS, free=True)


def _detail(reply: Reply) -> str:
    return f"HTTP {reply.status} {complaint(reply.document)}".strip()


def _hidden(value: Any, secrets: Sequence[str]) -> Any:
    if isinstance(value, dict):
        return {name: _hidden(item, secrets) for name, item in value.items()}
    if isinstance(value, list):
        return [_hidden(item, secrets) for item in value]
    for secret in secrets if isinstance(value, str) else ():
        value = value.replace(secret, "***")
    return value


@dataclass(frozen=True)
class Service:
    """A `paid` one needs its key, which goes in `key_param` or else as a bearer token."""

    name: str
    base_url: str = ""
    per_minute: float | None = None
    paid: bool = False
    key: SecretStr | None = None
    key_param: str | None = None
    attempts: int = 3
    seconds: float | None = None
    """For one attempt, if not the sources' timeout."""
    fault_of: Callable[["Service", Reply], Fault | None] = status_fault
    """Judges any status but 200. None lets the reply be read."""
    title: str | None = None
    cap_share: float = 1
    """How much of the day's paid calls may be spent before this one is refused."""

    def failure(self, cause: Remark, kind: type[SourceFailed] = SourceFailed) -> SourceFailed:
        return kind("error.about", subject=self.title or self.name, causes=[cause])

    def setting(self, what: str) -> str:
        return f"XUANPIN_{self.name.upper()}_{what}"

    def request(self, path: str, params: Mapping[str, str], body: object = None) -> httpx.Request:
        query, headers, key = dict(params), dict(HEADERS), self._secret
        if (self.paid and not key) or not (key.isascii() and key.isprintable()):
            raise self.failure(remark("source.bad_key", setting=self.setting("API_KEY")))
        if self.key_param:
            query[self.key_param] = key
        elif key:
            headers["Authorization"] = f"Bearer {key}"
        try:
            url = self.base_url.rstrip("/") + path
            request = httpx.Request("POST" if body else "GET", url, params=query or None, headers=headers, json=body)
            if (request.url.port or 0) < 2**16:
                return request
        except (httpx.InvalidURL, UnicodeError):
            pass  # It quotes the address, so it is not chained to the failure below.
        raise self.failure(remark("source.bad_address"))

    def without_key(self, value: Any) -> Any:
        """A reply may quote the request. The key is hidden as the reply comes in, so nothing made of it holds one."""
        key = self._secret
        forms = (key, quote(key, safe=""), quote_plus(key)) if len(key) >= SHORTEST_SECRET else ()
        whole = to_json(value)
        return _hidden(value, forms) if any(to_json(form)[1:-1] in whole for form in forms) else value

    @property
    def _secret(self) -> str:
        return self.key.get_secret_value().strip() if self.key else ""
