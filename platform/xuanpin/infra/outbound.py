"""The process's outbound client, and its ledger: what was spent, and how each service last answered."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from xuanpin.infra import spending
from xuanpin.infra.database import Database
from xuanpin.infra.settings import Settings
from xuanpin_contracts.base import Remark
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.errors import SourceFailed
from xuanpin_contracts.live import Fault

if TYPE_CHECKING:
    from xuanpin_pipelines.connectors.http import Http


log = logging.getLogger(__name__)

KEEPA, AMAZON, SERPAPI, TIKHUB, RATES, MODEL = "Keepa", "Amazon", "SerpApi", "TikHub", "ExchangeRate-API", "model"
PAGE_QUEUE_SECONDS = 20
SAME_SUCCESS_SECONDS = 1
"""A success so soon after another is no news."""


class Outbound:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings, self._database = settings, database
        self._lock = threading.Lock()
        self._http: Http | None = None
        self._questions: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._pages: deque[float] = deque()
        self._succeeded_at: dict[str, float] = {}

    @property
    def http(self) -> "Http":
        from xuanpin_pipelines.connectors.http import Http  # Most commands call nobody.

        with self._lock:
            self._http = self._http or Http(self._settings, self)
            return self._http

    def close(self) -> None:
        with self._lock:
            http, self._http = self._http, None
        if http:
            http.close()

    @contextmanager
    def alone(self, question: str, deadline: Deadline) -> Iterator[None]:
        """Variants share their search words, so one thread asks while the others wait for its answer."""
        with self._lock:
            turn = self._questions.setdefault(question, threading.Lock())
        if not turn.acquire(timeout=deadline.remaining()):
            raise deadline.error()
        try:
            yield
        finally:
            turn.release()

    def may_fetch_a_page(self) -> bool:
        """Amazon is asked slowly, so in any minute only the few pages that make a short queue are taken on."""
        now, most = time.monotonic(), max(1, self._settings.amazon_calls_per_minute * PAGE_QUEUE_SECONDS // 60)
        with self._lock:
            while self._pages and now - self._pages[0] >= 60:
                self._pages.popleft()
            if len(self._pages) >= most:
                return False
            self._pages.append(now)
            return True

    def answered(self, source: str, error: Remark | None) -> None:
        if error:
            log.warning("call failed", extra={"source": source, "cause": error})
            self._succeeded_at.pop(source, None)
        elif time.monotonic() - self._succeeded_at.get(source, -math.inf) < SAME_SUCCESS_SECONDS:
            return
        else:
            self._succeeded_at[source] = time.monotonic()
        with self._database.write_singly() as connection:
            spending.note_answer(connection, source, error)

    @contextmanager
    def paying(self, source: str, share: float) -> Iterator[None]:
        cap, day = int(self._settings.paid_calls_per_day * share), self._settings.today
        with self._database.write_singly() as connection:
            if not spending.reserve(connection, source, day, cap):
                raise SourceFailed("source.day_limit", source=source, cap=cap)
        try:
            yield
        except Fault as fault:
            if fault.free:
                with self._database.write() as connection:
                    spending.correct(connection, source, day, calls=-1)
            raise
