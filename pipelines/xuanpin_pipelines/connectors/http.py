"""The one way out, to a source, the model or an alert's channel: the retries, the rate limit and the breaker."""

import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Protocol, TypeVar

import httpx

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.errors import BadInput, OutOfTime, SourceFailed
from xuanpin_contracts.live import Fault, LiveSettings, NothingFound, is_loopback
from xuanpin_pipelines.connectors.service import NOT_UNDERSTOOD, Service
from xuanpin_pipelines.connectors.wire import Reply, Wire

T = TypeVar("T")
Read = Callable[[Reply], T | None]
"""Makes a result of a reply. It raises `Fault` or `NothingFound`, or gives None for a reply that makes no sense."""
Meter = Callable[[], AbstractContextManager[object]]
"""Wraps each attempt, to pay for it. It forbids one by raising, and sees its `Fault`."""

FIRST_BACKOFF_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 65
"""Just over the minute in which Keepa refills its tokens."""
LONGEST_PAUSE_SECONDS = 24 * 3600
FAILURES_BEFORE_A_PAUSE, FAILURES_PAUSE_SECONDS = 3, 300


class Ledger(Protocol):
    def paying(self, source: str, share: float) -> AbstractContextManager[object]:
        """The meter of a paid source."""

    def answered(self, source: str, error: Remark | None) -> None: ...


class Http:
    """Make one for the process and share it among threads: the limits hold for each `Http`."""

    def __init__(self, settings: LiveSettings, ledger: Ledger) -> None:
        self.settings, self._ledger = settings, ledger
        self._failures: Counter[str] = Counter()
        self._pauses: dict[str, tuple[float, Remark]] = {}
        self._wire = Wire()

    def close(self) -> None:
        self._wire.close()

    def get(self, service: Service, path: str, params: Mapping[str, str], read: Read[T], deadline: Deadline) -> T:
        meter = partial(self._ledger.paying, service.name, service.cap_share) if service.paid else nullcontext
        return self.call(service, service.request(path, params), read, deadline, meter)

    def call(self, service: Service, request: httpx.Request, read: Read[T], deadline: Deadline, meter: Meter) -> T:
        """The result, or SourceFailed. OutOfTime when the run's own deadline passes."""
        for attempt in range(1, service.attempts + 1):
            self._await_turn(service, deadline)
            try:
                with meter():
                    result = self.attempt(service, request, read, deadline)
            except Fault as fault:
                failure = service.failure(fault.remark)
                self._pause(service, fault.pause, failure.remark)
                wait = fault.pause or FIRST_BACKOFF_SECONDS * 2 ** (attempt - 1)
                if fault.retry != "now" or attempt == service.attempts or not _can_wait(wait, deadline):
                    break
            except NothingFound as nothing:
                self._ended(service, None)
                raise service.failure(nothing.remark, NothingFound) from None
            except OutOfTime as error:
                self._ended(service, error.remark)
                raise
            else:
                self._ended(service, None)
                return result
            deadline.sleep(wait)
        self._ended(service, failure.remark)
        raise failure

    def attempt(self, service: Service, request: httpx.Request, read: Read[T], deadline: Deadline) -> T:
        """One try, for a caller that keeps its own pace and retries across processes, as the outbox does."""
        if self.settings.offline and not is_loopback(request.url.host):
            raise Fault(remark("source.offline"), "later")
        reply = self._wire.send(request, service.seconds or self.settings.source_timeout_seconds, deadline)
        reply = replace(reply, document=service.without_key(reply.document))
        if reply.status != httpx.codes.OK and (fault := service.fault_of(service, reply)):
            raise fault
        try:
            result = read(reply)
        except BadInput as error:  # What would be the user's mistake in a file is here the source's.
            raise Fault(error.remark) from None
        if result is None:
            raise Fault(NOT_UNDERSTOOD)
        return result

    def _await_turn(self, service: Service, deadline: Deadline) -> None:
        self._sit_out_pause(service, deadline)
        if service.per_minute:
            if not self._wire.take_turn(service.name, service.per_minute, LONGEST_WAIT_SECONDS, deadline):
                raise service.failure(remark("source.queue_full"))
            self._sit_out_pause(service, deadline)  # Another thread may have been told to stop while this one queued.

    def _ended(self, service: Service, error: Remark | None) -> None:
        self._failures[service.name] = self._failures[service.name] + 1 if error else 0
        if error and self._failures[service.name] >= FAILURES_BEFORE_A_PAUSE:
            self._pause(service, FAILURES_PAUSE_SECONDS, error)
        self._ledger.answered(service.name, error)

    def _pause(self, service: Service, seconds: float, error: Remark) -> None:
        """The breaker, which holds every thread off. Callers sit out a short pause, and fail at once in a long one."""
        until = time.monotonic() + min(seconds, LONGEST_PAUSE_SECONDS)
        if until > self._pauses.get(service.name, (0, error))[0]:
            self._pauses[service.name] = until, error

    def _sit_out_pause(self, service: Service, deadline: Deadline) -> None:
        deadline.check()
        until, error = self._pauses.get(service.name, (0, None))
        if error and (seconds := until - time.monotonic()) > 0:
            if not _can_wait(seconds, deadline):
                raise SourceFailed(error)
            deadline.sleep(seconds)


def _can_wait(seconds: float, deadline: Deadline) -> bool:
    return seconds < min(LONGEST_WAIT_SECONDS, deadline.remaining())
