"""One long run on a real server that is killed along the way, with a busy seller and nothing outside to rely on.

It works in the current folder and `XUANPIN_HOME`, and reads /proc, so it needs Linux.
"""

import math
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx

from fake_model import FAN_WORDS
from fake_sources import Post, Product
from faults.soak_checks import Sample, Soaked, backlog, left_behind
from faults.soak_seller import Seller
from faults.unreliable import TIMEOUT_SECONDS, Luck, UnreliableModel, UnreliableSources
from receivers import Endpoint
from servers import Server, until
from shops import give
from xuanpin.infra.context import AppContext
from xuanpin.runs.service import get_run
from xuanpin_contracts.errors import StoreFailed

THREADS = 8
TERMS = 50
STALL_SECONDS = 300
"""Longer than the two minutes for which a channel stays marked when a kill cuts a send short."""
NO_CAP = 10**9


def soak(products, crises, kills, seed, spoiled_share, minutes=math.inf, tell=lambda _: None):
    """The kills all fall in the first half, which leaves one long life in which a leak would show.

    After `minutes` the run is cancelled. Then, after Ctrl-C, and whatever goes wrong, it still gives what was seen.
    """
    costs = {f"B0S{number:07}": 10 + number % 30 for number in range(products)}
    sources, model = UnreliableSources(Luck(seed, spoiled_share)), UnreliableModel(Luck(seed + 1, spoiled_share))
    endpoint = Endpoint()
    server = Server(threads=THREADS, markets="TH", heartbeat_seconds=1, paid_calls_per_day=NO_CAP, **endpoint.settings)
    server.variables |= sources.environment(source_timeout_seconds=TIMEOUT_SECONDS)
    server.variables |= model.environment(
        model_timeout_seconds=TIMEOUT_SECONDS, model_calls_per_day=NO_CAP, model_tokens_per_day=NO_CAP
    )
    client = httpx.Client(
        base_url=server.url,
        headers={"Authorization": f"Bearer {server.key}", "Connection": "close"},
        timeout=STALL_SECONDS,
        trust_env=False,
    )
    with sources, model, closing(endpoint), client, closing(AppContext.open()) as shop:
        _stock(shop, sources, costs)
        course = _Course(shop, server, Seller(shop, client, costs, crises, seed), random.Random(seed), tell)
        try:
            with course.noting("the soak ended early", KeyboardInterrupt):
                course.follow([products // 2 * number // (kills + 1) for number in range(1, kills + 1)], minutes)
        finally:
            course.over.set()
            server.kill()
        seconds = time.monotonic() - course.began
        tell("Reading what is stored")
        return Soaked(
            seconds=seconds,
            threads=THREADS,
            calls={"sources": sources.luck.calls, "model": model.luck.calls},
            lives=course.lives,
            cut_short=course.cut_short,
            mishaps=course.mishaps,
            ledger=course.seller.ledger,
            heard=[request.json for request in endpoint.requests],
            log=server.log,
            **left_behind(shop, course.run_id, course.seller.ledger, course.noting),
        )


def _stock(shop, sources, costs):
    """Most products have words of their own. For every tenth the model must choose them."""
    rows, now = [], datetime.now(UTC)
    for term in (FAN_WORDS["th"], *(f"term {number}" for number in range(TERMS))):
        sources.trends[term, "TH"] = list(range(30, 50))
        sources.regions[term, "TH"] = {"North": 100, "South": 40}
    for number, (asin, cost) in enumerate(costs.items()):
        keyword = f"风扇{number:05}号"
        words = {"keyword": keyword, "keyword_th": f"term {number % TERMS}"} if number % 10 else {}
        rows.append({"asin": asin, "cost": cost, "price_th": 399, "stock": 50, **words})
        sources.products[asin] = Product(f"Neck fan {number}")
        if number % 5 == 1:
            sources.notes[keyword] = [
                Post(f"{asin}-{hours}", f"{keyword}{says}", now - timedelta(hours=hours))
                for hours, says in ((3, "质量很差，后悔"), (50, "到了，先用几天看看"), (90, "很好用，推荐"))
            ]
    give(shop, "products.csv", rows)


class _Course:
    def __init__(self, shop, server, seller, chance, tell):
        self.shop, self.server, self.seller, self.chance, self.tell = shop, server, seller, chance, tell
        self.began, self.over, self.run_id = time.monotonic(), threading.Event(), None
        self.lives, self.mishaps, self.cut_short = [], [], 0
        self._sampled = None

    @contextmanager
    def noting(self, what, *also):
        try:
            yield
        except (Exception, *also) as error:
            self.mishaps.append(f"{what}: {error!r}")
            self.tell(self.mishaps[-1])

    def follow(self, kills_at, minutes):
        """Kills and deeds fall due by the number of products done."""
        threading.Thread(target=self._watch, daemon=True).start()
        self._start()
        self.run_id = self.seller.client.post("/v1/runs", json={}).raise_for_status().json()["id"]
        while (kills_at or self.seller.agenda) and self._minutes() < minutes:
            deed_at = self.seller.agenda[0].after if self.seller.agenda else math.inf
            if kills_at and kills_at[0] <= deed_at:
                self._wait(self._products_left, kills_at.pop(0), minutes)
                self._kill()
            else:
                self._wait(self._products_left, deed_at, minutes)
                self._do(self.seller.agenda.pop(0))
        self._wait(self._products_left, math.inf, minutes)
        if self._products_left(math.inf):
            self.seller.client.post(f"/v1/runs/{self.run_id}/cancel").raise_for_status()
        self._sampled = None
        self.tell("Waiting for the last reports and alerts")
        self._wait(backlog, self.shop)

    def _minutes(self):
        return (time.monotonic() - self.began) / 60

    def _products_left(self, goal):
        run = get_run(self.shop, self.run_id)
        return 0 if run.status == "finished" else max(0, min(goal, run.total + 1) - run.done - run.failed)

    def _wait(self, count_left, of, minutes=math.inf):
        """For as long as the count keeps moving, however slow the machine is."""
        last, moved_at = None, time.monotonic()
        while (left := count_left(of)) and self._minutes() < minutes:
            assert self.server.process.poll() is None, "the server died by itself"
            if left != last:
                last, moved_at = left, time.monotonic()
            assert time.monotonic() - moved_at < STALL_SECONDS, f"stalled with {left} to go"
            time.sleep(0.2)

    def _do(self, deed, again=False):
        with self.noting(f"{deed.action} of {deed.subject}"):
            self.seller.do(deed, again)

    def _kill(self):
        """With a request of each kind under way or just answered. Afterwards each is sent again."""
        deeds, self._sampled = self.seller.one_of_each_kind(), None
        with ThreadPoolExecutor(len(deeds) or 1) as pool:
            sent = [pool.submit(self.seller.do, deed) for deed in deeds]
            until(lambda: not sent or any(one.done() for one in sent), STALL_SECONDS)
            time.sleep(self.chance.random() / 2)
            self.server.kill()
        for deed, one in zip(deeds, sent, strict=True):
            if isinstance(one.exception(), httpx.TransportError):
                self.cut_short += 1
            else:
                with self.noting(f"{deed.action} of {deed.subject}"):
                    one.result()
        self.tell(f"Killed the server: {self.cut_short} requests cut short so far")
        self._start(deeds)

    def _start(self, deeds=()):
        """Memory is sampled from when the process has loaded all that it needs."""
        self.server.start()
        self.lives.append([])
        for deed in deeds:
            self._do(deed, again=True)
        until(lambda: self.server.log.count('"worker ready"') >= len(self.lives), STALL_SECONDS)
        self._sampled = self.server.process.pid

    def _watch(self):
        last = None
        while not self.over.wait(0.3):
            with suppress(OSError, KeyError, StoreFailed):  # It has just been killed.
                if self.run_id and (pid := self._sampled) and (done := get_run(self.shop, self.run_id).done) != last:
                    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
                    sample = Sample(last := done, int(status["VmRSS"].split()[0]) / 1024, int(status["Threads"]))
                    self.lives[-1].append(sample)
                    self.tell(sample)
