"""One long run on a real server that is killed along the way, with crises posted and nothing outside to rely on.

It works in the current folder and `XUANPIN_HOME`, and reads /proc, so it needs Linux.
"""

import random
import time
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from fake_model import FAN_WORDS
from fake_sources import Post, Product
from faults.soak_checks import Sample, Soaked, counted_as_done, stored_reports
from faults.unreliable import TIMEOUT_SECONDS, Luck, UnreliableModel, UnreliableSources
from servers import Server, until
from shops import give
from xuanpin.crises.service import get_crisis
from xuanpin.infra.context import AppContext
from xuanpin.reports.service import awaiting_reassessment
from xuanpin.runs.service import get_run

THREADS = 8
TERMS = 50
STALL_SECONDS = 300
NO_CAP = 10**9
SENTENCES = ("近两小时多了127篇负面笔记，很多人说漏液", "24小时内新增12条差评", "今天新增45条负面笔记，其中3位万粉博主")


def soak(products, crises, kills, seed, spoiled_share, tell=lambda _: None):
    """The kills all fall in the first half, which leaves one long life in which a leak would show.

    After Ctrl-C it still gives what was seen.
    """
    ids = [f"B0S{number:07}" for number in range(products)]
    sources, model = UnreliableSources(Luck(seed, spoiled_share)), UnreliableModel(Luck(seed + 1, spoiled_share))
    server = Server(threads=THREADS, markets="TH", heartbeat_seconds=1, paid_calls_per_day=NO_CAP)
    server.variables |= sources.environment(source_timeout_seconds=TIMEOUT_SECONDS)
    server.variables |= model.environment(
        model_timeout_seconds=TIMEOUT_SECONDS, model_calls_per_day=NO_CAP, model_tokens_per_day=NO_CAP
    )
    with sources, model, closing(AppContext.open()) as shop:
        _stock(shop, sources, ids)
        began, course = time.monotonic(), _Course(shop, server, tell)
        try:
            server.start()
            with suppress(KeyboardInterrupt):
                course.follow(
                    dict(zip(_spread(crises, products), random.Random(seed).sample(ids, crises), strict=True)),
                    _spread(kills, products // 2),
                )
            if server.process.poll() is None:
                until(lambda: not awaiting_reassessment(shop), STALL_SECONDS)
        finally:
            server.kill()
        return Soaked(
            products=counted_as_done(shop),
            run=get_run(shop, course.run_id),
            seconds=time.monotonic() - began,
            threads=THREADS,
            calls={"sources": sources.luck.calls, "model": model.luck.calls},
            lives=course.lives,
            answers=course.answers,
            crises=[get_crisis(shop, answers[0]) for answers in course.answers.values()],
            reports=stored_reports(shop),
            log=server.log,
        )


def _spread(count, over):
    return [over * number // (count + 1) for number in range(1, count + 1)]


def _stock(shop, sources, ids):
    """Most products have words of their own. For every tenth the model must choose them."""
    rows, now = [], datetime.now(UTC)
    for term in (FAN_WORDS["th"], *(f"term {number}" for number in range(TERMS))):
        sources.trends[term, "TH"] = list(range(30, 50))
        sources.regions[term, "TH"] = {"North": 100, "South": 40}
    for number, asin in enumerate(ids):
        keyword = f"风扇{number:05}号"
        words = {"keyword": keyword, "keyword_th": f"term {number % TERMS}"} if number % 10 else {}
        rows.append({"asin": asin, "cost": 10 + number % 30, "price_th": 399, "stock": 50, **words})
        sources.products[asin] = Product(f"Neck fan {number}")
        if number % 5 == 1:
            sources.notes[keyword] = [
                Post(f"{asin}-{hours}", f"{keyword}{says}", now - timedelta(hours=hours))
                for hours, says in ((3, "质量很差，后悔"), (50, "到了，先用几天看看"), (90, "很好用，推荐"))
            ]
    give(shop, "products.csv", rows)


class _Course:
    def __init__(self, shop, server, tell):
        self.shop, self.server, self.tell = shop, server, tell
        self.run_id = None
        self.lives = [[]]
        self.answers = {}

    def follow(self, crises_at, kills_at):
        """Both are keyed by the number of products done."""
        self.run_id = self._post("/v1/runs", {}, "run")
        crises, kills, done = sorted(crises_at.items()), list(kills_at), 0
        while True:
            run = until(lambda done=done: self._run_past(done), STALL_SECONDS)
            done = run.done + run.failed
            self._sample(done)
            killing = bool(kills) and done >= kills[0]
            posted = []
            # A kill always finds a crisis just accepted.
            while crises and (crises[0][0] <= done or (killing and not posted)):
                posted.append(crises.pop(0)[1])
                self._report_crisis(posted[-1])
            if killing:
                kills.pop(0)
                self._restart(posted)
            if run.status == "finished":
                return

    def _run_past(self, done):
        assert self.server.process.poll() is None, "the server died by itself"
        run = get_run(self.shop, self.run_id)
        return run if run.status == "finished" or run.done + run.failed > done else None

    def _restart(self, just_posted):
        self.server.kill()
        self.server.start()
        self.lives.append([])
        for product_id in just_posted:  # As would a caller who never got the answer.
            self._report_crisis(product_id)

    def _report_crisis(self, product_id):
        body = {"product_id": product_id, "text": SENTENCES[int(product_id[3:]) % len(SENTENCES)]}
        crisis_id = self._post("/v1/crises", body, product_id)
        self.answers.setdefault(product_id, []).append(crisis_id)

    def _post(self, path, body, key):
        reply = self.server.call("POST", path, json=body, headers={"Idempotency-Key": key})
        assert reply.status_code == 202, reply.text
        return reply.json()["id"]

    def _sample(self, done):
        lines = Path(f"/proc/{self.server.process.pid}/status").read_text().splitlines()
        status = dict(line.split(":", 1) for line in lines)
        sample = Sample(done, int(status["VmRSS"].split()[0]) / 1024, int(status["Threads"]))
        self.lives[-1].append(sample)
        self.tell(sample)
