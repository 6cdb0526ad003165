from concurrent.futures import ThreadPoolExecutor

import pytest

from xuanpin.infra import idempotency
from xuanpin.infra import idempotency as requests
from xuanpin.reports.service import awaiting_reassessment

ONCE = {"Idempotency-Key": "first"}
RUN, CRISIS = {"products": ["CUP-1"]}, {"product_id": "CUP-1", "text": "24小时内新增80条负面笔记"}
BOTH = pytest.mark.parametrize(("path", "body"), [("/v1/runs", RUN), ("/v1/crises", CRISIS)])


def count(client, path):
    return len(client.get(path).json()["items"])


def test_a_run_is_queued_read_and_cancelled(client, stocked):
    started = client.post("/v1/runs")
    run = client.get(started.headers["Location"]).json()
    assert (started.status_code, run["status"], run["total"], run["failures"]) == (202, "queued", 2, [])
    assert client.post(f"/v1/runs/{run['id']}/cancel").json()["status"] == "cancelled"
    assert client.post("/v1/runs", json={"products": ["NONE"]}).status_code == 404


def test_a_crisis_is_stored_and_resolved(client, shop, stocked):
    heard = client.post("/v1/crises", json=CRISIS)
    assert (heard.status_code, heard.json()["status"]) == (202, "pending")
    assert "80" in heard.json()["understood"]["text"] and [*awaiting_reassessment(shop)] == ["CUP-1"]
    assert client.get(heard.headers["Location"]).json()["events"][0]["negative_notes"] == 80
    for _ in range(2):
        assert client.post(heard.headers["Location"] + "/resolve").json()["status"] == "resolved"
    assert (count(client, "/v1/crises?status=resolved"), count(client, "/v1/crises?product_id=MAT-1")) == (1, 0)


def test_a_schedule_is_made_listed_and_removed_but_names_no_path(client, tmp_path):
    daily = {"name": "每天 早上", "cron": "7 9 * * *"}
    assert client.post("/v1/schedules", json=daily | {"path": str(tmp_path)}).status_code == 422
    made = client.post("/v1/schedules", json=daily)
    assert (made.status_code, client.get("/v1/schedules").json()["items"]) == (201, [made.json()])
    assert [client.delete("/v1/schedules/每天 早上").status_code for _ in range(2)] == [204, 404]


@BOTH
def test_repeats_that_arrive_together_get_one_answer(each_database, client, stocked, path, body):
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: client.post(path, json=body, headers=ONCE), range(6)))
    assert {(answer.status_code, answer.text) for answer in answers} == {(202, answers[0].text)}
    assert count(client, path) == 1
    other = {"products": ["MAT-1"]} if body is RUN else CRISIS | {"influencers": 3}
    assert "Idempotency-Key" in client.post(path, json=other, headers=ONCE).json()["detail"]


@BOTH
def test_a_refused_request_does_not_use_up_its_key(client, stocked, path, body):
    unknown = {"products": ["NONE"]} if body is RUN else CRISIS | {"product_id": "NONE"}
    assert client.post(path, json=unknown, headers=ONCE).status_code == 404
    assert client.post(path, json=body, headers=ONCE).status_code == 202


@BOTH
def test_dying_between_the_work_and_its_record_doubles_nothing(client, stocked, monkeypatch, path, body):
    with monkeypatch.context() as dying:
        dying.setattr(requests, "record", lambda *_: 1 / 0)
        assert client.post(path, json=body, headers=ONCE).status_code == 500
    for crisis in client.get("/v1/crises").json()["items"]:
        client.post(f"/v1/crises/{crisis['id']}/resolve")
    answer = client.post(path, json=body, headers=ONCE).json()
    assert [item["id"] for item in client.get(path).json()["items"]] == [answer["id"]]


def test_a_key_expires(client, stocked, monkeypatch):
    first = client.post("/v1/runs", headers=ONCE).json()
    monkeypatch.setattr(idempotency, "KEY_HOURS", 0)
    assert client.post("/v1/runs", headers=ONCE).json()["id"] != first["id"]
