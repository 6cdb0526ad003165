"""Real processes, really killed."""

import json
import signal
import socket
import sys
import threading
from collections import defaultdict
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from job_cases import finished, jobs, stock, stored_versions
from postgres import Postgres
from receivers import WeCom
from servers import Server, Worker, until
from shops import cli
from xuanpin.crises.service import get_crisis, report_crisis
from xuanpin.infra.context import AppContext
from xuanpin.infra.queue import busy_workers
from xuanpin.runs.service import get_run, list_runs, start_run

pytestmark = pytest.mark.slow


def assert_reported_once(shop, run, ids):
    run = finished(shop, run)
    assert (run.done, run.failed) == (len(ids), 0)
    assert stored_versions(shop) == [(name, 1) for name in ids]


@pytest.fixture
def own_postgres(postgres, monkeypatch):
    """One that a test may stop."""
    server = Postgres(postgres.programs)
    server.start()
    monkeypatch.setenv("XUANPIN_DATABASE_URL", server.new_database())
    yield server
    server.remove()


@pytest.fixture
def collector():
    """An address that accepts anything, and the bodies that were sent to each path."""
    bodies = defaultdict(list)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies[self.path].append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"errcode": 0}')

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", bodies
        server.shutdown()


def test_a_server_killed_in_mid_run_reports_each_product_once(each_database, shop):
    ids = stock(shop, 200)
    with Server() as server:
        assert server.call("POST", "/v1/runs", json={}).status_code == 202
        [run] = list_runs(shop)
        until(lambda: get_run(shop, run.id).done >= 20)
        server.kill()
        assert get_run(shop, run.id).done < 200
        server.start()
        assert_reported_once(shop, run, ids)


def test_two_workers_share_a_run_and_one_finishes_it_through_a_restart_of_postgresql(own_postgres):
    with closing(AppContext.open()) as shop, Worker() as doomed, Worker() as survivor:
        ids = stock(shop, 300)
        until(lambda: all("worker ready" in worker.log for worker in (doomed, survivor)))
        run = start_run(shop)
        until(lambda: len(busy_workers(shop)) == 2)
        doomed.kill()
        until(lambda: get_run(shop, run.id).done >= 60)
        assert get_run(shop, run.id).done < 250
        own_postgres.stop()
        until(lambda: "upkeep failed" in survivor.log)
        own_postgres.start()
        assert_reported_once(shop, run, ids)
        assert not jobs(shop, status="ERROR")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")
def test_a_server_alerts_logs_measures_and_traces_without_secrets_and_stops_on_sigterm(shop, collector):
    url, received = collector
    bodies, hook = received["/v1/traces"], "/send?key=the-hooks-secret"
    stock(shop, 1)
    with Server(traces_url=f"{url}/v1/traces", wecom_url=url + hook, log_level="debug") as server:
        run = finished(shop, start_run(shop))
        crisis = report_crisis(shop, "P-000", "近两小时多了127篇负面笔记，很多人说漏液").crisis
        until(lambda: get_crisis(shop, crisis.id).status == "open" and "crisis settled" in server.log)
        until(lambda: received[hook])
        assert not cli("schedule", "add", "morning", "--cron", "7 9 * * *").stderr
        metrics = server.call("GET", "/metrics?token=in-the-query").text
        assert server.stop() == 0

    assert server.url in server.log
    assert server.key not in server.log
    assert "in-the-query" not in server.log
    assert jobs(shop, "deliver")
    assert "the-hooks-secret" not in server.log + str([vars(job) for job in jobs(shop)])
    events = {line["event"]: line for line in (json.loads(text) for text in server.log.splitlines() if text[0] == "{")}
    assert (events["product reported"]["run_id"], events["product reported"]["product_id"]) == (run.id, "P-000")
    assert events["request"]["path"] == "/metrics"

    for line in ('stage_seconds_count{stage="profit"} 2', "crisis_to_report_seconds_count 1", "workers 1"):
        assert f"xuanpin_{line}.0" in metrics
    assert 'xuanpin_queue_depth{queue="reports"} 0.0' in metrics
    assert "P-000" not in metrics

    sent = [ExportTraceServiceRequest.FromString(body).resource_spans[0] for body in bodies]
    scopes = [scope for batch in sent for scope in batch.scope_spans]
    traces = {span.name: span.trace_id for scope in scopes for span in scope.spans}
    assert traces["settle"] == traces["stage report"] == traces["invoke_agent ProfitCalculatorProxy"]
    assert not any("crewai" in scope.scope.name.lower() for scope in scopes)
    assert not any(text.encode() in body for body in bodies for text in ("漏液", "Steel cup"))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")
def test_a_stopping_worker_leaves_waiting_alerts_alone(shop):
    stock(shop, 1)
    with closing(WeCom()) as bot:
        bot.replies.append((503, b"", {"Retry-After": 3600}))
        with Worker(**bot.settings, lang="en") as worker:
            report_crisis(shop, "P-000", "近两小时多了127篇负面笔记")
            until(lambda: "alert not sent" in worker.log)
            assert worker.stop() == 0
    assert "alerts waiting" not in worker.log


def test_a_busy_port_is_a_clear_message(monkeypatch):
    monkeypatch.setenv("XUANPIN_LANG", "en")
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1])
    assert result.exit_code == 2
    assert "--port" in result.stderr
