import pytest
from selectolax.lexbor import LexborHTMLParser
from starlette.testclient import TestClient

from shops import cli, cli_json
from xuanpin.evidence.editing import add_products
from xuanpin.evidence.snapshot import read_evidence
from xuanpin.infra.keys import api_key
from xuanpin.locales.words import catalogue
from xuanpin.server import create_app
from xuanpin_contracts.product import Candidate
from xuanpin_pipelines.files.kinds import KINDS, LAYOUTS

EXPORT = "Artikel,Preis (THB),Stück,Farbe\nfan,99,5,<i>rot\n"
SAID = ["Artikel=title", "Preis (THB)=price", "Stück=Sold"]
FLAGS = [word for one in SAID for word in ("--column", one)]


@pytest.fixture
def export(tmp_path, monkeypatch):
    monkeypatch.setenv("XUANPIN_LANG", "en")
    (tmp_path / "export.csv").write_text(EXPORT, encoding="utf-8")
    return tmp_path / "export.csv"


@pytest.fixture
def client(shop):
    client = TestClient(create_app(shop), headers={"Origin": "http://testserver"})
    client.post("/sign-in?lang=en", data={"key": api_key(shop)}).raise_for_status()
    client.headers["Authorization"] = f"Bearer {api_key(shop)}"
    return client


def test_every_field_that_a_column_can_be_read_as_has_a_name():
    fields = {field for layout in LAYOUTS for field in layout.columns} | {f for k in KINDS.values() for f in k.fields}
    assert sorted(field for field in fields if f"web.field.{field}" not in catalogue("en")) == []


def test_an_import_remembers_the_columns_for_that_layout_until_they_are_taken_back(each_database, shop, export):
    assert cli_json("inspect", export, *FLAGS)["unread_columns"] == ["Farbe"]
    assert cli("inspect", export).exit_code == 2
    assert cli_json("import", export, *FLAGS)["files"][0]["kind"] == "offers"
    later = export.with_name("later.csv")
    later.write_text("Stück,Farbe,ARTIKEL,Preis (THB)\n8,blau,cup,50\n", encoding="utf-8")
    assert cli_json("import", later)["files"][0]["records"] == 1
    assert cli_json("inspect", later)["records"][0]["sold"] == 8
    cli_json("import", export, "--column", "Stück=")
    assert cli_json("inspect", later)["records"][0]["sold"] is None


def test_undoing_an_import_forgets_what_was_said_of_its_columns(each_database, shop, export):
    cli_json("import", export, *FLAGS)
    undoing = cli_json("undo", cli_json("history")["items"][0]["id"])
    assert cli("inspect", export).exit_code == 2
    cli_json("undo", undoing["id"])
    assert cli_json("inspect", export)["kind"] == "offers"


def test_a_mistyped_header_or_field_is_named(export):
    assert 'did you mean "title"' in cli("import", export, "--column", "Artikel=titel").stderr
    for command in ("inspect", "import"):
        assert '"Farbbe"' in cli(command, export, *FLAGS, "--column", "Farbbe=shop").stderr


def test_rest_previews_the_columns_and_stores_nothing_until_the_import(client):
    upload = {"files": ("export.csv", EXPORT.encode())}
    (unknown,) = client.post("/v1/previews", files=upload).json()["files"]
    assert (unknown["inspection"], unknown["columns"][2]["samples"]) == (None, ["5"])
    (shown,) = client.post("/v1/previews", files=upload, data={"columns": SAID}).json()["files"]
    assert shown["inspection"]["records"][0]["sold"] == 5
    assert client.post("/v1/imports", files=upload).status_code == 422
    assert client.post("/v1/imports", files=upload, data={"columns": SAID}).json()["files"][0]["records"] == 1
    assert client.post("/v1/imports", files={"files": ("b.csv", EXPORT.replace("fan", "cup").encode())}).is_success


def test_the_page_leads_from_a_refused_file_to_its_import_without_choosing_it_again(client):
    def send(answer, form, address, fields=()):
        sent = {"field": list(fields)}
        for node in LexborHTMLParser(answer.text).css(f"{form} input"):
            sent.setdefault(node.attributes["name"], []).append(node.attributes.get("value") or "")
        return client.post(address, data=sent)

    refused = client.post("/data", files={"files": ("export.csv", EXPORT.encode())})
    asked = send(refused, "#imported form[action='/data/columns']", "/data/columns")
    assert "&lt;i&gt;rot" in asked.text
    previewed = send(asked, "#columns", "/data/columns", ["title", "price", "sold", ""])
    page = LexborHTMLParser(previewed.text)
    assert [cell.text().strip() for cell in page.css(".preview td")][:3] == ["fan", "99 THB", "5"]
    assert [option.attributes["value"] for option in page.css("option[selected]")] == ["title", "price", "sold"]
    assert "Local competitors" in send(previewed, "#columns", "/data", ["title", "price", "sold", ""]).text
    assert client.post("/data/columns", data={"content": "bm90IHpsaWI="}).status_code == 400


def test_a_file_whose_columns_are_corrected_takes_the_place_of_its_misreading(shop, export):
    add_products(shop, [Candidate(product_id="FAN", sku="FAN")])
    cli_json("import", export, "--product", "FAN", "--column", "Artikel=text")
    cli_json("import", export, "--product", "FAN", *FLAGS)
    with shop.database.read() as connection:
        evidence = read_evidence(connection, "FAN")
    assert (list(evidence.notes), [offer.record.sold for offer in evidence.offers]) == ([], [5])
