import asyncio
import json
import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xuanpin.api.bodies import Nesting
from xuanpin.infra.keys import api_key, key_path
from xuanpin.infra.settings import load_settings
from xuanpin_contracts.errors import BadInput, StoreFailed

JSON = {"Content-Type": "application/json"}
MEGABYTE = 2**20


def problem(response, status):
    assert (response.status_code, response.headers["Content-Type"]) == (status, "application/problem+json")
    assert response.json()["status"] == status
    return response.json()


def send_endlessly(client, path, first, piece, headers):
    """The status, and how many pieces of the body the server took before it answered."""
    taken, sent = [], []

    async def receive():
        taken.append(piece if taken else first)
        return {"type": "http.request", "body": taken[-1], "more_body": True}

    async def send(message):
        sent.append(message)

    given = {name.lower(): value for name, value in (dict(client.headers) | headers).items()}
    scope = {"type": "http", "method": "POST", "path": path, "raw_path": path.encode(), "query_string": b""}
    asyncio.run(client.app(scope | {"headers": [(n.encode(), v.encode()) for n, v in given.items()]}, receive, send))
    return sent[0]["status"], len(taken)


@pytest.mark.slow
def test_every_route_but_healthz_needs_the_key(client):
    paths = client.get("/openapi.json").json()["paths"]
    routes = [(method, re.sub("{.*?}", "1", path)) for path in paths for method in paths[path] if path != "/healthz"]
    key = client.headers.pop("Authorization")
    for method, path in [*routes, ("get", "/openapi.json"), ("get", "/v1/unheard-of")]:
        for headers in ({}, {"Authorization": key[:-1]}, {"Authorization": "Bearer 密钥".encode()}):
            response = client.request(method, path, headers=headers)
            problem(response, 401)
            assert response.headers["WWW-Authenticate"] == "Bearer"
    assert client.get("/healthz").json() == {"status": "ok"}
    assert "xuanpin_" in client.get("/metrics", headers={"Authorization": key.replace("Bearer", "bearer")}).text


def test_no_docs_page_is_served(client):
    assert client.get("/docs").status_code == client.get("/redoc").status_code == 404


def test_the_key_is_checked_before_the_body_is_read(client):
    assert send_endlessly(client, "/v1/runs", b"{", b" ", {"authorization": "Bearer wrong"}) == (401, 0)


def test_a_key_is_made_once_and_kept_private(shop):
    with ThreadPoolExecutor(4) as pool:
        (key,) = set(pool.map(api_key, [shop] * 4))
    assert key_path(shop).read_text().strip() == key
    assert os.name == "nt" or key_path(shop).stat().st_mode & 0o077 == 0


def test_an_empty_or_short_key_opens_nothing(shop):
    key_path(shop).write_text("\n")
    with pytest.raises(BadInput, match="delete the file"):
        api_key(shop)
    with pytest.raises(BadInput, match="at least 16"):
        load_settings(api_key="1234")


def test_a_body_is_refused_as_soon_as_it_passes_a_limit(client, stocked):
    spaces = b" " * MEGABYTE
    assert send_endlessly(client, "/v1/runs", b"{", spaces, JSON) == (413, 11)
    assert send_endlessly(client, "/v1/runs", b"{", spaces, JSON | {"Content-Length": str(11 * MEGABYTE)}) == (413, 0)
    assert send_endlessly(client, "/v1/products/CUP-1/notes", b"[" * 60, b"[" * 60, JSON) == (413, 2)
    part = b'--edge\r\nContent-Disposition: form-data; name="files"; filename="a.csv"\r\n\r\n'
    form = {"Content-Type": "multipart/form-data; boundary=edge"}
    assert send_endlessly(client, "/v1/imports", part, spaces, form) == (413, 102)


def test_a_run_of_too_many_products_is_refused(client):
    problem(client.post("/v1/runs", json={"products": [str(n) for n in range(50_001)]}), 413)


def depth(value):
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if children is None else 1 + max(map(depth, children), default=0)


tricky_text = st.text('[]{}"\\杯a')


@given(
    st.recursive(tricky_text, lambda inner: st.lists(inner) | st.dictionaries(tricky_text, inner)), st.integers(1, 9)
)
def test_depth_is_followed_however_the_body_is_cut(value, size):
    body, nesting = json.dumps(value, ensure_ascii=False).encode(), Nesting()
    assert max(nesting.deepest_in(body[at : at + size]) for at in range(0, len(body), size)) == depth(value)


def test_every_kind_of_error_is_a_problem(client):
    problem(client.get("/v1/unheard-of"), 404)
    problem(client.get("/v1/runs/none"), 404)
    problem(wrong_method := client.put("/v1/runs"), 405)
    assert wrong_method.headers["Allow"] == "GET, POST"
    problem(client.get("/v1/reports/latest", headers={"Accept": "image/png"}), 406)
    problem(client.post("/v1/runs", data={"products": "CUP-1"}), 415)
    for body in (
        b"{not json",
        '{"products": ["杯"]}'.encode("gbk"),
        b'{"products": ["\\ud83d"]}',
        b'{"products": NaN}',
    ):
        problem(client.post("/v1/runs", content=body, headers=JSON), 400)
    problem(client.post("/v1/imports", content=b"junk", headers={"Content-Type": "multipart/form-data"}), 400)


def test_a_fault_is_pointed_at(client):
    faults = problem(client.post("/v1/crises", json={"negative_ratio": 30, "a/b": 1}), 422)["errors"]
    assert {fault["pointer"]: fault["detail"] for fault in faults} == {
        "#/product_id": "缺少这一项",
        "#/negative_ratio": "不能大于 1.0",
        "#/a~1b": "没有这一项",
    }
    assert problem(client.get("/v1/crises?limit=0"), 422)["errors"][0]["parameter"] == "limit"


def test_a_misspelt_parameter_changes_nothing(client, stocked):
    assert "product" in problem(client.post("/v1/runs?product=CUP-1"), 422)["detail"]
    problem(client.post("/v1/runs", json={"product": "CUP-1"}), 422)
    assert client.get("/v1/runs").json() == {"items": [], "next": None}


def test_a_misspelt_filter_or_form_field_is_refused_and_not_passed_over(client, stocked):
    assert "product" in problem(client.get("/v1/crises?product=CUP-1"), 422)["detail"]
    upload = {"files": ("notes.csv", "text\n很好用，推荐\n".encode())}
    assert "product_id" in problem(client.post("/v1/imports", files=upload, data={"product_id": "A"}), 422)["detail"]
    blank = dict.fromkeys(("product", "group", "encoding", "currency"), "")
    assert client.post("/v1/imports", files=upload, data=blank).json()["files"][0]["unmatched"] == 1


@pytest.mark.parametrize("field", ["negative_ratio", "negative_notes", "influencers", "window_hours"])
def test_true_is_not_a_number(client, stocked, field):
    crisis = {"product_id": "CUP-1", "text": "差评很多"}
    assert field in problem(client.post("/v1/crises", json=crisis | {field: True}), 422)["detail"]
    assert client.post("/v1/crises", json=crisis | {field: 1}).status_code == 202


def test_a_monitor_can_ask_for_liveness_with_head(client):
    assert client.head("/healthz").status_code == 200


@pytest.mark.parametrize(("error", "status"), [(RuntimeError("private"), 500), (StoreFailed("database.full"), 503)])
def test_a_failure_of_the_server_is_a_problem_too(client, shop, monkeypatch, error, status):
    def fail():
        raise error

    monkeypatch.setattr(shop.database, "read", fail)
    assert "private" not in str(problem(client.get("/v1/reports/latest"), status))


@pytest.mark.parametrize(
    ("asked", "language"),
    [("en-GB,en;q=0.9", "en"), ("zh-CN,en;q=0.8", "zh"), ("zh;q=0.2, EN", "en"), ("th", "zh"), ("*", "zh"), ("", "zh")],
)
def test_a_problem_is_in_the_language_asked_for_or_the_shops(client, asked, language):
    detail = client.get("/v1/products/X", headers={"Accept-Language": asked}).json()["detail"]
    assert detail == {"en": "there is no product X", "zh": "没有编号为 X 的商品"}[language]
