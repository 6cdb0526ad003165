import re
from zipfile import ZipFile

import pytest
from fastapi.testclient import TestClient

from shops import cli, cli_json
from xuanpin.infra import keys
from xuanpin.infra.keys import add_key
from xuanpin.products.service import get_product


def using(secret):
    return {"Authorization": f"Bearer {secret}"}


def status(client, secret):
    return client.get("/v1/runs", headers=using(secret)).status_code


def test_each_key_works_at_once_and_is_revoked_by_itself(client):
    made = client.post("/v1/keys", json={"name": "小王/a"})
    by_command = cli_json("keys", "add", "erp", "--read-only")["key"]
    assert (made.status_code, status(client, made.json()["key"]), status(client, by_command)) == (201, 200, 200)
    listed = client.get("/v1/keys").json()["items"]
    assert [(key["name"], key["read_only"], "key" in key) for key in listed] == [
        ("erp", True, False),
        ("小王/a", False, False),
    ]
    assert cli_json("keys", "list")["items"] == listed
    assert client.delete("/v1/keys/%E5%B0%8F%E7%8E%8B%2Fa").status_code == 204
    assert (status(client, made.json()["key"]), status(client, by_command)) == (401, 200)
    assert cli("keys", "revoke", "ERP").exit_code == 0
    assert (status(client, by_command), client.get("/v1/runs").status_code) == (401, 200)
    assert (cli("keys", "revoke", "erp").exit_code, client.delete("/v1/keys/owner").status_code) == (2, 404)


def test_a_key_is_stored_nowhere_and_a_restore_neither_revives_nor_loses_one(shop, stocked, client):
    leaver = cli("keys", "add", "leaver").stdout.strip()
    assert cli("backup", "shop.zip").exit_code == 0
    assert not [path for path in shop.settings.home.iterdir() if leaver.encode() in path.read_bytes()]
    with ZipFile("shop.zip") as archive:
        assert not [name for name in archive.namelist() if b"leaver" in archive.read(name)]
    cli("keys", "revoke", "leaver")
    newcomer = add_key(shop, "newcomer").key
    assert cli("restore", "shop.zip", "--replace").exit_code == 0
    assert (status(client, leaver), status(client, newcomer)) == (401, 200)


@pytest.mark.parametrize("name", ["", " ", "..", "Owner", "worker", "Ann ", "ａｎｎ", "a\nb", "x" * 41])
def test_no_two_keys_can_be_taken_for_the_same_person(shop, client, name):
    add_key(shop, "ann")
    assert client.post("/v1/keys", json={"name": name}).status_code == 422


def test_a_read_only_key_is_refused_on_every_route_that_changes_anything(shop, stocked, client):
    headers, paths = using(add_key(shop, "viewer", read_only=True).key), client.get("/openapi.json").json()["paths"]
    changing = [
        (method, path)
        for path in paths
        for method in paths[path]
        if method != "get" and not path.endswith(("/dry-run", "/previews"))
    ]
    assert len(changing) > 10
    for method, path in changing:
        answer = client.request(method, re.sub("{.*?}", "CUP-1", path), json={"archived": True}, headers=headers)
        assert answer.status_code == 403, path
    assert client.get("/v1/products/CUP-1", headers=headers).is_success
    assert not get_product(shop, "CUP-1").archived


@pytest.mark.slow
def test_a_full_key_acts_under_its_name_and_manages_no_keys(shop, stocked, client):
    headers = using(add_key(shop, "小王").key)
    client.patch("/v1/products/CUP-1", json={"archived": True}, headers=headers).raise_for_status()
    client.patch("/v1/products/CUP-1", json={"archived": False}).raise_for_status()
    assert [item["by"] for item in cli_json("history", "CUP-1")["items"][:2]] == ["owner", "小王"]
    for method, path in [("GET", "/v1/keys"), ("POST", "/v1/keys"), ("DELETE", "/v1/keys/x"), ("POST", "/v1/%6Beys")]:
        assert client.request(method, path, json={"name": "more"}, headers=headers).status_code == 403


def test_guessing_is_throttled_for_that_address_on_rest_and_the_pages_together(shop, client, monkeypatch):
    assert {status(client, f"guess-{number}") for number in range(keys.MOST_GUESSES)} == {401}
    slowed = client.get("/v1/runs")
    assert slowed.status_code == 429 and 0 < int(slowed.headers["Retry-After"]) <= 61
    sign_in = {"data": {"key": keys.api_key(shop)}, "headers": {"Origin": "http://testserver"}}
    assert client.post("/sign-in", **sign_in).status_code == 429
    assert status(TestClient(client.app, client=("127.0.0.2", 1)), keys.api_key(shop)) == 200
    later = keys.time.monotonic() + 61
    monkeypatch.setattr(keys, "time", type("Clock", (), {"monotonic": lambda: later}))
    assert client.get("/v1/runs").status_code == 200


def test_a_program_that_keeps_sending_one_wrong_key_locks_nobody_out(client):
    assert {status(client, secret) for secret in ["revoked", ""] * 20} == {401}
    assert client.get("/v1/runs").status_code == 200


def test_the_owner_gets_in_though_the_others_keys_are_damaged(shop, client):
    other = add_key(shop, "ann").key
    (shop.settings.home / "keys.json").write_text("{")
    assert (client.get("/v1/runs").status_code, status(client, other)) == (200, 503)
