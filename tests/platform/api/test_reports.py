import io
from contextlib import closing
from datetime import datetime, timedelta
from urllib.parse import quote

from openpyxl import load_workbook
from pydantic import TypeAdapter
from sqlalchemy import update

from shops import CUP, cli_json, give, note_rows
from xuanpin.infra.context import AppContext
from xuanpin.render.json import report_json
from xuanpin.reports.packing import BULK, pack
from xuanpin.reports.service import get_report, stored_document
from xuanpin.reports.tables import latest
from xuanpin.reports.update import current_report
from xuanpin_contracts.report import Report

LATEST = "/v1/products/CUP-1/reports/latest"


def every_page(client, path, limit=1):
    page = client.get(path, params={"limit": limit}).json()
    items = page["items"]
    while page["next"]:
        page = client.get(path, params={"limit": limit, "cursor": page["next"]}).json()
        assert 0 < len(page["items"]) <= limit
        items += page["items"]
    return items


def test_rest_and_the_command_line_give_the_same_reports(each_database, client, reported):
    assert client.get(LATEST).json() == cli_json("show", "CUP-1")
    assert every_page(client, "/v1/reports/latest") == cli_json("show")["reports"]


def test_an_edit_gives_a_new_version_and_a_new_etag(client, reported):
    first = client.get(LATEST)
    unchanged = client.get(LATEST, headers={"If-None-Match": f'"other", W/{first.headers["ETag"]}'})
    assert (unchanged.status_code, unchanged.content, unchanged.headers["ETag"]) == (304, b"", first.headers["ETag"])

    product = client.patch("/v1/products/CUP-1", json={"sheet": {"成本": 12.125, "name": None}, "watched": True}).json()
    assert (float(product["sheet"]["cost"]["amount"]), product["sheet"]["name"], product["watched"]) == (
        12.125,
        None,
        True,
    )

    second = client.get(LATEST, headers={"If-None-Match": first.headers["ETag"]}).json()
    assert (second["version"], second["cost"]) == (2, product["sheet"]["cost"])
    overtaken = first.json() | {"outdated": True}
    assert client.get("/v1/products/CUP-1/reports/1").json() == overtaken
    assert every_page(client, "/v1/products/CUP-1/reports") == [second, overtaken]
    assert client.get("/v1/products/CUP-1/reports/3").status_code == 404


def test_what_another_process_stores_is_served_at_once(client, shop, reported):
    assert client.get(LATEST).json()["outdated"] is False
    with closing(AppContext(shop.settings)) as other:
        give(other, "dearer.csv", [CUP | {"cost": 15}])
        assert client.get(LATEST).json()["outdated"] is True
        current_report(other, "CUP-1")
    assert [client.get(LATEST).json()[key] for key in ("version", "outdated")] == [2, False]


def test_the_bulk_that_is_passed_on_unparsed_gives_the_same_bytes(client, shop, reported):
    assert client.get(LATEST).content == report_json(get_report(shop, "CUP-1"), shop.settings.lang)


def test_nothing_in_the_bulk_needs_wording():
    for name in BULK:
        assert "Remark" not in TypeAdapter(Report.model_fields[name].annotation).json_schema()["$defs"]


def test_what_an_earlier_release_stored_gains_the_new_fields(client, shop, reported):
    stored = stored_document(shop, "CUP-1", 1)
    earlier = stored._replace(markets=stored.markets.replace(b'"asking":null,', b""), release=b"0.0.1")
    assert b"asking" not in earlier.markets
    with shop.database.write() as connection:
        connection.execute(update(latest).where(latest.c.product_id == "CUP-1").values(compressed_body=pack(earlier)))
    assert client.get(LATEST).json()["markets"][0]["asking"] is None


def test_a_bad_edit_changes_nothing(client, stocked):
    before = client.get("/v1/products/CUP-1").json()
    assert client.patch("/v1/products/CUP-1", json={"sheet": {"cost": "cheap"}, "archived": True}).status_code == 422
    assert client.get("/v1/products/CUP-1").json() == before


def test_a_product_with_no_report_has_no_versions(client, stocked):
    assert client.get("/v1/products/CUP-1/reports").json() == {"items": [], "next": None}
    assert client.get(LATEST).status_code == client.get("/v1/products/NONE/reports").status_code == 404


def test_the_format_and_language_are_negotiated(client, reported):
    def served(accept, query=""):
        return client.get(LATEST + query, headers={"Accept": accept}).headers["Content-Type"].partition(";")[0]

    assert served("text/html,application/xml;q=0.9,*/*;q=0.8") == "text/html"
    assert served("text/html;q=0.1, text/markdown") == served("text/html", "?format=markdown") == "text/markdown"
    assert (
        served("application/json, text/plain, */*") == served("application/json; charset=UTF-8") == "application/json"
    )
    chinese, english = client.get(LATEST), client.get(LATEST, headers={"Accept-Language": "en"})
    assert english.json()["reasons"][0]["text"] != chinese.json()["reasons"][0]["text"]
    assert english.headers["ETag"] != chinese.headers["ETag"]


def test_text_is_not_kept_past_its_day(client, reported, monkeypatch):
    class NextWeek(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(days=7)

    today = client.get(LATEST + "?format=markdown").text
    monkeypatch.setattr("xuanpin.locales.words.datetime", NextWeek)
    assert client.get(LATEST + "?format=markdown").text != today


def test_an_id_may_hold_any_character(client, shop):
    ids = ["杯 子/蓝", "A/reports", "50%2F50", "a+b?c#d"]
    give(shop, "odd.csv", [CUP | {"sku": name} for name in ids])
    for name in ids:
        current_report(shop, name)
        path = f"/v1/products/{quote(name, safe='')}"
        assert client.get(path).json()["id"] == client.get(f"{path}/reports/latest").json()["product_id"] == name
    assert [product["id"] for product in every_page(client, "/v1/products")] == sorted(ids)


def test_a_cursor_that_was_never_given_is_refused(client, reported):
    for path in ("/v1/reports/latest", "/v1/products/CUP-1/reports", "/v1/products/CUP-1/notes", "/v1/crises"):
        assert client.get(path, params={"cursor": "page two"}).status_code == 422


def test_the_ranking_is_downloaded_whole(client, reported):
    book = client.get("/v1/reports/latest?format=xlsx&limit=1")
    assert book.headers["Content-Disposition"] == 'attachment; filename="reports.xlsx"'
    cells = {cell for row in load_workbook(io.BytesIO(book.content)).worksheets[0].values for cell in row}
    assert {"CUP-1", "MAT-1"} <= cells
    for kind in ("html", "markdown"):
        text = client.get(f"/v1/reports/latest?format={kind}").text
        assert "Steel cup" in text and "Felt mat" in text


def test_the_candidates_sheet_can_be_edited_and_sent_back(client, stocked):
    edited = client.get("/v1/products?format=csv").content.replace(b"Steel cup", b"Glass cup")
    assert client.post("/v1/imports", files={"files": ("candidates.csv", edited)}).status_code == 200
    assert client.get("/v1/products/CUP-1").json()["sheet"]["name"] == "Glass cup"
    assert load_workbook(io.BytesIO(client.get("/v1/products?format=xlsx").content)).active.max_row == 3


def test_a_corrected_label_reaches_the_report(client, shop, stocked):
    give(shop, "notes.csv", note_rows("随行杯", 4, "negative", prefix="a/b"))
    assert client.patch("/v1/products/CUP-1/notes/a%2Fb-3", json={"label": "positive"}).status_code == 204
    notes = every_page(client, "/v1/products/CUP-1/notes", limit=3)
    assert [note["labelled_by"] for note in notes] == ["seller", "file", "file", "file"]
    assert client.get(LATEST).json()["sentiment"]["negative_ratio"] == 0.75
