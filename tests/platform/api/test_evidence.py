import json
from datetime import UTC, datetime, timedelta

import pytest

from shops import note_rows
from xuanpin.crises.detection import detect
from xuanpin.crises.service import open_crisis
from xuanpin.evidence.store import notes

NOTES = "/v1/products/CUP-1/notes"


def ago(**time):
    return (datetime.now(UTC) - timedelta(**time)).isoformat()


def covered(shop):
    with shop.database.read() as connection:
        return notes.covered(connection, "CUP-1", datetime.now(UTC) - timedelta(days=99))


def test_one_bad_file_does_not_keep_the_others_out(client):
    sheet, junk = ("C:\\桌面\\候选.csv", "sku,成本\nA,10\nB,便宜\n".encode("gbk")), ("photo.csv", b"\x89PNG\x00\x01")
    stored = client.post("/v1/imports", files=[("files", junk), ("files", sheet)]).json()
    (file,), (failure,) = stored["files"], stored["failures"]
    assert (file["file"], file["kind"], file["problems"][0]["row"]) == ("候选.csv", "candidates", 3)
    assert "A" in file["products"] and failure["file"] == "photo.csv"
    assert client.post("/v1/imports", files={"files": junk}).status_code == 422


def test_an_upload_can_name_its_product(client, stocked):
    upload = {"files": ("notes.csv", "text\n很好用，推荐\n".encode())}
    assert client.post("/v1/imports", files=upload).json()["files"][0]["unmatched"] == 1
    assert client.post("/v1/imports", files=upload, data={"product": "MAT-1"}).json()["files"][0]["products"] == [
        "MAT-1"
    ]


def test_good_notes_are_kept_and_bad_ones_reported(client, stocked):
    body = json.dumps([{"id": "1", "text": "很好用\ud83d"}, {"id": "2"}, 7, {"id": "4", "text": "太差了"}])
    for _ in range(2):
        stored = client.post(NOTES, content=body).json()
        assert (stored["records"], sorted(problem["row"] for problem in stored["problems"])) == (2, [2, 3])
    assert {note["text"] for note in client.get(NOTES).json()["items"]} == {"很好用", "太差了"}
    assert client.post("/v1/products/NONE/notes", content=body).status_code == 404


@pytest.mark.parametrize("body", ["", "{}", "null", '[{"colour": "red"}]', '[{"id": "1", "text": ""}]', "[{"])
def test_a_broken_collector_does_not_pass_for_a_quiet_one(client, shop, stocked, body):
    assert client.post(NOTES, content=body, params={"covered_from": ago(hours=1)}).status_code == 422
    assert covered(shop) == []


def test_a_span_must_be_in_order_in_the_past_and_zoned(client, shop, stocked):
    for span in (
        {"covered_to": ago(hours=1)},
        {"covered_from": ago(hours=1), "covered_to": ago(hours=2)},
        {"covered_from": ago(hours=1), "covered_to": ago(hours=-8)},
        {"covered_from": ago(hours=1).removesuffix("+00:00")},
    ):
        assert client.post(NOTES, json=[], params=span).status_code == 422
    assert covered(shop) == []


def test_a_pushed_burst_opens_a_crisis_and_quiet_polls_calm_it(client, shop, stocked, monkeypatch):
    usual = note_rows("随行杯", 60, "positive", ago=timedelta(days=30), over=timedelta(days=25))
    burst = note_rows("随行杯", 60, "negative", ago=timedelta(hours=100), over=timedelta(hours=1))
    with monkeypatch.context() as then:
        then.setattr("xuanpin.crises.pushes.detect", lambda *a: detect(*a, datetime.now(UTC) - timedelta(hours=98.9)))
        client.post(NOTES, json=usual + burst, params={"covered_from": ago(days=30), "covered_to": ago(hours=99)})
    assert open_crisis(shop, "CUP-1")

    assert client.post(NOTES, json=[]).json() == {"records": 0, "problems": []}
    assert open_crisis(shop, "CUP-1")
    client.post(NOTES, json=[], params={"covered_from": ago(hours=99)})
    assert [crisis["status"] for crisis in client.get("/v1/crises").json()["items"]] == ["calmed"]
