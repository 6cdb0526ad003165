"""One event loop in a thread of its own, which holds the rate limits and the connections for all the others.

A blocking client can only time each read, so a server that drips bytes would hold a worker for ever. A task can be
cancelled at any moment. And a Throttler has no lock, so it must stay on one loop.
"""

import asyncio
import logging
import threading
import time
from collections.abc import Coroutine, Mapping
from concurrent.futures import wait
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import httpx
from asyncio_throttle.throttler import Throttler
from pydantic_core import from_json

from xuanpin_contracts.base import remark
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.live import Fault, is_loopback

T = TypeVar("T")

MAX_REPLY_MB = 20
THREAD_NAME = "xuanpin-sources"
CANCEL_CHECK_SECONDS = 0.1


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str] = field(repr=False)
    text: str = field(repr=False)
    document: dict[str, Any] = field(repr=False)
    """The text as a JSON object. Empty if it is anything else."""

    @property
    def is_passing(self) -> bool:
        return self.status in (408, 429) or self.status >= 500

    @property
    def retry_after(self) -> float:
        """The seconds asked for, or 0. The header gives seconds or a date."""
        value = self.headers.get("retry-after", "").strip()
        try:
            return float(value) if value.isdecimal() else max(0, parsedate_to_datetime(value).timestamp() - time.time())
        except (ValueError, TypeError, OverflowError):
            return 0


def _from_another_thread(record: logging.LogRecord) -> bool:
    return threading.current_thread().name != THREAD_NAME


# These log whole URLs and headers, and two of the services take their key in the URL.
for _name in ("httpx", "httpcore.connection", "httpcore.http11", "httpcore.proxy", "httpcore.socks"):
    logging.getLogger(_name).addFilter(_from_another_thread)


class Wire:
    def __init__(self) -> None:
        self._queues: dict[str, tuple[asyncio.Lock, Throttler]] = {}
        self._clients: dict[bool, httpx.AsyncClient] = {}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name=THREAD_NAME, daemon=True)
        self._thread.start()

    def take_turn(self, source: str, per_minute: float, seconds: float, deadline: Deadline) -> bool:
        """Waits until the source's rate allows one more call. False if that takes more than `seconds`."""
        return bool(self._run(self._turn(source, per_minute), seconds, deadline))

    def send(self, request: httpx.Request, seconds: float, deadline: Deadline) -> Reply:
        """`seconds` covers it all, from looking up the host to the last byte. Redirects are not followed."""
        outcome = self._run(self._exchange(request), seconds, deadline)
        if isinstance(outcome, Reply):
            return outcome
        raise outcome or Fault(remark("source.timed_out", seconds=seconds), "later")

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._hang_up(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, work: Coroutine[Any, Any, T], seconds: float, deadline: Deadline) -> T | None:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        ends_at = time.monotonic() + seconds
        try:
            while (left := ends_at - time.monotonic()) > 0:
                if wait([future], deadline.cap(min(left, CANCEL_CHECK_SECONDS))).done:
                    return None if future.cancelled() else future.result()
            return None
        finally:
            # Left alone, an abandoned wait would still take a turn, and a download would go on.
            future.cancel()

    async def _turn(self, source: str, per_minute: float) -> bool:
        queue, throttler = self._queues.setdefault(source, (asyncio.Lock(), Throttler(1, period=60 / per_minute)))
        # The lock serves waiters in order, and lets only one of them poll the throttler.
        async with queue, throttler:
            return True

    async def _exchange(self, request: httpx.Request) -> Reply | Fault:
        """A fault is returned, so that httpx's error is not chained to it."""
        # Such an address is called directly: a system proxy would not find a model or a relay on this machine.
        local = is_loopback(request.url.host)
        try:
            if local not in self._clients:
                direct = httpx.AsyncHTTPTransport() if local else None
                self._clients[local] = httpx.AsyncClient(timeout=None, transport=direct)
        except (ImportError, ValueError, OSError, httpx.InvalidURL):
            return Fault(remark("source.bad_proxy"), "later")
        try:
            return await _read(await self._clients[local].send(request, stream=True))
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            passing = isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError)
            return Fault(remark("source.no_connection", kind=type(error).__name__), "now" if passing else "later")

    async def _hang_up(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for client in self._clients.values():
            await client.aclose()


async def _read(response: httpx.Response) -> Reply | Fault:
    body = bytearray()
    try:
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_REPLY_MB * 2**20:
                return Fault(remark("source.reply_too_large", limit=MAX_REPLY_MB))
    finally:
        await response.aclose()
    text = body.decode(response.encoding or "utf-8", "replace")
    try:
        document = from_json(text, allow_inf_nan=False)
    except ValueError:
        document = None
    return Reply(response.status_code, response.headers, text, document if isinstance(document, dict) else {})
