"""The one way out to a live source: rate limits, the cap on paid calls, retries, and errors that hold no key."""

import time
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Self, TypeVar
from urllib.parse import quote, quote_plus

import httpx
from pydantic import SecretStr
from pydantic_core import from_json

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.errors import BadInput, SourceFailed
from xuanpin_contracts.live import SHORTEST_SECRET, LiveSettings
from xuanpin_pipelines.connectors.wire import Fault, Reply, Wire

T = TypeVar("T")

HEADERS = {"User-Agent": "xuanpin/1 (product research tool)", "Accept": "*/*", "Accept-Encoding": "gzip"}
PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
ACCOUNT_STATUSES = {401, 402, 403}
FIRST_BACKOFF_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 65
"""Just over the minute in which Keepa refills its tokens."""
ACCOUNT_PAUSE_SECONDS = 600
LONGEST_PAUSE_SECONDS = 24 * 3600

NOT_UNDERSTOOD = remark("source.not_understood")


def retry_after(reply: Reply | httpx.Response) -> float | None:
    """The header gives seconds or a date."""
    value = reply.headers.get("retry-after", "").strip()
    try:
        return float(value) if value.isdecimal() else (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError, OverflowError):
        return None


def json_object(reply: Reply) -> dict[str, Any]:
    """Empty if the reply is anything else."""
    try:
        document = from_json(reply.text, allow_inf_nan=False)
    except ValueError:
        return {}
    return document if isinstance(document, dict) else {}


@dataclass(frozen=True)
class Service:
    """How to call one source. It is paid if it takes a key, which goes in `key_param` or else as a bearer token."""

    name: str
    base_url: str
    per_minute: float
    paid: bool = False
    key: SecretStr | None = None
    key_param: str | None = None
    attempts: int = 3
    asked_wait: Callable[[Reply], float | None] = retry_after

    def failure(self, cause: Remark, kind: type[SourceFailed] = SourceFailed) -> SourceFailed:
        return kind(
            "error.about", subject=self.name, causes=[Remark.model_validate_json(self.hide(cause.model_dump_json()))]
        )

    def complaint(self, document: Mapping[str, Any]) -> str:
        """The service's own words for an error, which may quote the request."""
        said: object = document.get("error") or document.get("detail") or document
        if isinstance(said, dict):
            said = said.get("message") or said.get("msg") or said.get("type") or said.get("error-type")
        return " ".join(self.hide(said).split())[:200] if isinstance(said, str) else ""

    def status_cause(self, reply: Reply, key_setting: str | None) -> Remark:
        detail = f"HTTP {reply.status} {self.complaint(json_object(reply))}".strip()
        if key_setting and reply.status in ACCOUNT_STATUSES:
            return remark("source.refused", detail=detail, key_setting=key_setting)
        return remark("source.failed", detail=detail)

    def refusal(self, document: Mapping[str, Any]) -> SourceFailed:
        """For an error inside a 200."""
        said = self.complaint(document)
        return self.failure(remark("source.reported_error", said=said) if said else NOT_UNDERSTOOD)

    def parse(self, read: Callable[[], T | None], kind: type[SourceFailed] = SourceFailed) -> T:
        """Runs a file reader on a reply: what would be the user's bad input is here the source's failure."""
        cause = NOT_UNDERSTOOD
        try:
            if (result := read()) is not None:
                return result
        except BadInput as error:
            cause = error.remark
        # Raised out here, so that no exception that quotes the reply is chained to it.
        raise self.failure(cause, kind)

    @property
    def secret(self) -> str:
        return self.key.get_secret_value().strip() if self.key else ""

    def hide(self, text: str) -> str:
        if len(self.secret) >= SHORTEST_SECRET:
            for spelling in (self.secret, quote(self.secret, safe=""), quote_plus(self.secret)):
                text = text.replace(spelling, "***")
        return text


class Http:
    """Make one for the process and share it among threads: the limits hold for each `Http`.

    `reserve(name)` is called in the caller's thread before each paid attempt, and raises SourceFailed to forbid it.
    """

    def __init__(self, settings: LiveSettings, reserve: Callable[[str], None]) -> None:
        self.settings = settings
        self._reserve = reserve
        self._pauses: dict[str, tuple[float, Remark]] = {}
        self.wire = Wire()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.wire.close()

    def pause(self, service: Service, seconds: float, cause: Remark) -> None:
        """Holds every thread off a source. Callers sit out a short pause, and fail at once during a long one."""
        until = time.monotonic() + min(seconds, LONGEST_PAUSE_SECONDS)
        if until > self._pauses.get(service.name, (0, cause))[0]:
            self._pauses[service.name] = until, cause

    def get_json(self, service: Service, path: str, params: Mapping[str, str], deadline: Deadline) -> dict[str, Any]:
        document = json_object(self.get(service, path, params, deadline))
        if not document:
            raise service.failure(NOT_UNDERSTOOD)
        return document

    def get(
        self,
        service: Service,
        path: str,
        params: Mapping[str, str],
        deadline: Deadline,
        accept: Container[int] = (200,),
    ) -> Reply:
        """A reply with an accepted status, or SourceFailed. OutOfTime when the run's own deadline passes."""
        request = _request(service, path, params)
        attempt = 1
        while True:
            outcome = self._attempt(service, request, deadline)
            if isinstance(outcome, Reply) and outcome.status in accept:
                return outcome
            fault = outcome if isinstance(outcome, Fault) else self._fault(service, outcome)
            told_when = isinstance(outcome, Reply) and service.asked_wait(outcome) is not None
            backoff = 0 if told_when else FIRST_BACKOFF_SECONDS * 2 ** (attempt - 1)
            if not fault.passing or attempt == service.attempts or backoff >= deadline.remaining():
                raise service.failure(fault.cause)
            deadline.sleep(backoff)
            attempt += 1

    def _attempt(self, service: Service, request: httpx.Request, deadline: Deadline) -> Reply | Fault:
        self._sit_out_pause(service, deadline)
        if not self.wire.take_turn(service.name, service.per_minute, LONGEST_WAIT_SECONDS, deadline):
            return Fault(remark("source.queue_full"))
        # Another thread may have been told to stop while this one queued.
        self._sit_out_pause(service, deadline)
        if service.paid:
            self._reserve(service.name)
        return self.wire.send(request, self.settings.source_timeout_seconds, deadline)

    def _sit_out_pause(self, service: Service, deadline: Deadline) -> None:
        deadline.check()
        if pause := self._pauses.get(service.name):
            until, cause = pause
            seconds = max(0, until - time.monotonic())
            if seconds > min(LONGEST_WAIT_SECONDS, deadline.remaining()):
                raise service.failure(cause)
            deadline.sleep(seconds)

    def _fault(self, service: Service, reply: Reply) -> Fault:
        cause = service.status_cause(reply, _key_setting(service) if service.paid else None)
        if service.paid and reply.status in ACCOUNT_STATUSES:
            self.pause(service, ACCOUNT_PAUSE_SECONDS, cause)
            return Fault(cause)
        passing = reply.status in PASSING_STATUSES
        if passing and (seconds := service.asked_wait(reply)) is not None:
            cause = remark("source.asked_to_wait", cause=cause, seconds=round(seconds))
            self.pause(service, seconds, cause)
        return Fault(cause, passing)


def _key_setting(service: Service) -> str:
    return f"XUANPIN_{service.name.upper()}_API_KEY"


def _request(service: Service, path: str, params: Mapping[str, str]) -> httpx.Request:
    query, headers, key = dict(params), dict(HEADERS), service.secret
    if service.paid:
        if not (key and key.isascii() and key.isprintable()):
            setting = _key_setting(service)
            cause = remark("source.bad_key", setting=setting)
            raise service.failure(cause)
        if service.key_param:
            query[service.key_param] = key
        else:
            headers["Authorization"] = f"Bearer {key}"
    try:
        request = httpx.Request("GET", service.base_url.rstrip("/") + path, params=query or None, headers=headers)
        if (request.url.port or 0) < 2**16:
            return request
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise service.failure(remark("source.bad_address"))
