"""Measures of real server and worker processes, over loopback."""

import asyncio
import os
import time
from contextlib import ExitStack
from itertools import cycle
from statistics import quantiles

import httpx
import uvicorn
from fastapi import FastAPI, Response

from fake_sources import FakeSources, Product
from postgres import Postgres, find_programs
from servers import KEY, Server, Worker, until
from stock import candidate, give, product_id
from xuanpin.infra.context import AppContext
from xuanpin.runs.service import get_run, start_run

CRISIS = "近两小时多了127篇负面笔记，很多人说漏液、发热，还有3位万粉博主发了视频"
CONNECTIONS = 16
SEARCHES = (
    {},
    {"q": "steel cup", "sort": "margin"},
    {"q": "model 1", "verdict": "test"},
    {"card": "shopee-th", "sort": "monthly_sales"},
    {"q": "lid", "verdict": "watch", "sort": "score"},
)
USUAL = {"heartbeat_seconds": 2, "takeover_seconds": 20}


def crisis_seconds(home, products, crises):
    """The 95th percentile from asking to reading the revised report, while a run of all products goes on."""
    with Server(home=home, **USUAL) as server, server_client(server) as client:
        until(lambda: "worker ready" in server.log)
        run = client.post("/v1/runs", json={}).json()
        until(lambda: client.get(f"/v1/runs/{run['id']}").json()["done"] > 10)
        took = []
        for number in range(0, products, products // crises):
            began = time.perf_counter()
            client.post("/v1/crises", json={"product_id": product_id(number), "text": CRISIS}).raise_for_status()
            while not _negotiated(client.get(f"/v1/products/{product_id(number)}/reports/latest").json()):
                time.sleep(0.02)
            took.append(time.perf_counter() - began)
            time.sleep(0.2)
        assert client.get(f"/v1/runs/{run['id']}").json()["status"] == "running", "the run ended before the crises did"
    return quantiles(took, n=20, method="inclusive")[-1]


def _negotiated(report):
    """The stop alone comes sooner."""
    return report.get("verdict") == "stop" and report["reassessment"]["transcript"]


def server_client(server):
    return httpx.Client(base_url=server.url, headers={"Authorization": f"Bearer {KEY}"}, timeout=120, trust_env=False)


def latest_report_rates(home, products, seconds):
    """One report's bytes, and requests a second: over 200 products again and again, and over products not yet read."""
    paths = [f"/v1/products/{product_id(number)}/reports/latest" for number in range(products)]
    with Server(home=home, **USUAL) as server:
        until(lambda: "worker ready" in server.log)
        bodies = [server.call("GET", path).content for path in paths[:200]]
        return (
            bodies[0],
            request_rate(server.port, cycle(paths[:200]), seconds),
            request_rate(server.port, iter(paths[200:]), seconds),
        )


def ranking_page_seconds(home, views):
    """The first view, and the 95th percentile of those that follow."""
    with Server(home=home, **USUAL) as server, httpx.Client(base_url=server.url, trust_env=False) as browser:
        until(lambda: "worker ready" in server.log)
        browser.post("/sign-in", data={"key": KEY}, headers={"Origin": server.url})
        took = []
        for number, search in zip(range(views + 1), cycle(SEARCHES)):
            began = time.perf_counter()
            page = browser.get("/", params=search | {"page": 1 + number % 3}, timeout=120)
            took.append(time.perf_counter() - began)
            assert "Travel Cup" in page.text, (search, page.status_code)
    return took[0], quantiles(took[1:], n=20, method="inclusive")[-1]


def serve_from_memory(port, body):
    app = FastAPI()

    @app.get("/v1/products/{product_id}/reports/latest")
    async def latest(product_id: str):
        return Response(body, media_type="application/json")

    uvicorn.run(app, port=port, log_level="warning")


def request_rate(port, paths, seconds):
    """The client is bare sockets, since a full one costs more than the server that it measures."""

    async def connection(ends_at):
        reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=2**20)
        answered = 0
        while time.perf_counter() < ends_at and (path := next(paths, None)):
            writer.write(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {KEY}\r\n\r\n".encode())
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            assert head.startswith(b"http/1.1 200"), head
            await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
            answered += 1
        writer.close()
        return answered

    async def load():
        began = time.perf_counter()
        counts = await asyncio.gather(*(connection(began + seconds) for _ in range(CONNECTIONS)))
        return sum(counts) / (time.perf_counter() - began)

    return asyncio.run(load())


class SlowSources(FakeSources):
    def answer(self, call):
        time.sleep(0.2)
        return super().answer(call)


def products_a_second(home, workers, threads, products):
    """On PostgreSQL. Each product takes a call to Keepa and six to SerpApi, at 200 ms a call."""
    with ExitStack() as stack:
        postgres = Postgres(find_programs())
        postgres.start()
        stack.callback(postgres.remove)
        sources = stack.enter_context(SlowSources())
        for number in range(products):
            sources.products[product_id(number)] = Product(f"Cup {number}")
            sources.trends |= {(f"term {number}", market): [40] * 261 for market in ("TH", "VN", "MY")}
        os.environ |= sources.environment(
            home=home, database_url=postgres.new_database(), paid_calls_per_day=10**6, tikhub_api_key=None
        )
        shop = AppContext.open()
        stack.callback(shop.close)
        give(shop, "candidates", map(candidate, range(products)), "sheet")
        started = [stack.enter_context(Worker(threads=threads, **USUAL)) for _ in range(workers)]
        until(lambda: all("worker ready" in worker.log for worker in started))
        began, run = time.perf_counter(), start_run(shop)
        while (run := get_run(shop, run.id)).status != "finished":
            time.sleep(0.2)
        assert run.done == len(sources.calls("keepa")) == products, run
        return products / (time.perf_counter() - began)
