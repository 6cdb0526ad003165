import io
import zipfile

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from sheet_files import faults, only, read, workbook
from xuanpin_contracts.errors import BadInput, TooLarge
from xuanpin_pipelines.files.containers import sheets as tables
from xuanpin_pipelines.files.containers import xlsx_survey
from xuanpin_pipelines.files.containers.texts import Text
from xuanpin_pipelines.files.options import MAX_FILE_BYTES, MAX_JSON_DEPTH, ReadOptions
from xuanpin_pipelines.files.read import Unrecognised
from xuanpin_pipelines.files.tables import documents

SHEET = [["sku"], ["A"]]


def rewritten(data, part, old, new):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as target:
        assert old in source.read(part)
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new) if name == part else source.read(name))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("photo.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256))),
        ("README.md", "| sku | cost |\n|---|---|\n| A | 5 |\n"),
        ("todo.txt", "Call the supplier.\n"),
        ("letter.docx", b"PK\x03\x04 not a workbook"),
        ("page.html", "<html><body>Hello</body></html>"),
        ("report.json", '{"schema_version": 1, "items": [{"text": "why"}]}'),
        ("reports.xlsx", workbook([["Product ID", "Product", "Rank", "Verdict", "Price"], ["A", "Fan", 1, "test", 5]])),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value[-6:] else "",
)
def test_what_is_plainly_not_ours_is_unrecognised(name, content):
    with pytest.raises(Unrecognised):
        read(content, name)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("a.xls", b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        ("a.json", '[{"text": "a"},\n{"te', "line 2"),
        ("a.csv", "", "empty"),
        ("a.csv", "colour,size\nred,L\n", "colour"),
        ("a.csv", "asin,cost\nA,5\n", "row 2"),
    ],
)
def test_a_damaged_data_file_is_a_failure_with_its_cause(name, content, cause):
    with pytest.raises(BadInput, match=cause) as caught:
        read(content, name)
    assert not isinstance(caught.value, Unrecognised)


def test_the_content_decides_and_not_the_name():
    assert only(workbook(SHEET), "sheet.csv") == only("sku\nA\n", "sheet.xls")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", ["保温杯", "挂脖风扇", "瑜伽垫", "筋膜枪", "帆布袋"]),
        ("big5", ["保溫杯", "手持小風扇", "不鏽鋼保溫瓶"]),
        ("cp874", ["พัดลม", "พัดลมมือถือ", "แก้วเก็บความเย็น"]),
        ("cp1252", ["Café mug", "Crème brûlée torch", "Größe M", "Fan 360° £5"]),
    ],
)
def test_a_short_file_in_a_usual_encoding_is_read_unasked(encoding, names):
    text = "sku,name\n" + "".join(f"A{number},{name}\n" for number, name in enumerate(names))
    assert [record.name for record in read(text.encode(encoding)).records] == names


@pytest.mark.parametrize("name", ["保温杯", "挂脖风扇", "瑜伽垫", "帆布袋"])
def test_one_word_of_gbk_is_not_taken_for_big5_or_thai(name):
    assert only(f"sku,name\nA,{name}\n".encode("gbk")).name == name


def test_another_encoding_is_read_when_it_is_named():
    data = "sku,name\nA,扇風機です\n".encode("cp932")
    assert only(data, encoding="cp932").name == "扇風機です"
    for wrong in ("utf-8", "no-such-codec", "hex"):
        with pytest.raises(BadInput, match="--encoding"):
            read(data, encoding=wrong)


def test_a_page_saved_as_one_file_is_unpacked():
    page = '<html><input id=3D"ASIN" name=3D"ASIN" value=3D"B0ABCDEF12"><span id=3D"productTitle">Fan</span></html>'
    archive = (
        'From: <Saved by Blink>\nContent-Type: multipart/related; boundary="b"\n\n'
        f"--b\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n{page}\n--b--\n"
    )
    assert read(archive, "page.mhtml").records[0].title == "Fan"


def test_sheets_of_one_kind_are_all_read_and_another_kind_is_named():
    reading = read(workbook(SHEET, [["sku"], ["B"]], [["text"], ["好用"]]))
    assert [record.product_id for record in reading.records] == ["A", "B"]
    assert "Sheet3" in faults(reading)[0][1]


def test_a_file_past_the_size_limit_is_refused():
    with pytest.raises(TooLarge, match="100 MB"):
        read(bytes(MAX_FILE_BYTES + 1))


@pytest.mark.parametrize(
    "make",
    [
        lambda rows: "text\n" + "a\n" * rows + ",\n" * 5000,
        lambda rows: '{"text": "a"}\n' * rows,
        lambda rows: [{"text": "a"}] * rows,
        lambda rows: workbook([["text"], *[["a"]] * rows]),
    ],
)
def test_the_row_limit_is_exact(make, monkeypatch):
    for module in (documents, tables, xlsx_survey):
        monkeypatch.setattr(module, "MAX_ROWS", 20)
    assert len(read(make(20)).records) == 20
    with pytest.raises(TooLarge):
        read(make(21))


@pytest.mark.parametrize(
    ("depth", "error"), [(MAX_JSON_DEPTH, Unrecognised), (MAX_JSON_DEPTH + 1, TooLarge), (10**5, TooLarge)]
)
def test_the_depth_limit_is_exact(depth, error):
    with pytest.raises(error):
        read("[" * depth + "]" * depth, "deep.json")


def test_a_tiny_workbook_that_spans_billions_of_cells_is_refused():
    with pytest.raises(TooLarge, match="16,384 columns"):
        read(workbook(SHEET, finish=lambda _, sheet: sheet.write(900_000, 16_383, "x")))


def test_a_range_or_count_that_is_only_declared_costs_nothing():
    data = rewritten(workbook(SHEET), "xl/worksheets/sheet1.xml", b'ref="A1:A2"', b'ref="A1:XFD1048576"')
    assert only(rewritten(data, "xl/sharedStrings.xml", b'uniqueCount="2"', b'uniqueCount="99999999999"')).sku == "A"


def test_a_workbook_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(xlsx_survey, "MAX_UNPACKED_BYTES", 100_000)
    padded = rewritten(workbook(SHEET), "xl/worksheets/sheet1.xml", b"<sheetData>", b" " * 100_000 + b"<sheetData>")
    for data in (padded, workbook([["text"], *[["a" * 10_000]] * 11])):
        with pytest.raises(TooLarge, match="unpacked"):
            read(data)


@given(st.text("พัดลมแก้วน้ำéüñçôëãßÉ฿°×µ¥ạữệđ保温😀 ab\x1b\xa0"))
@example("Raë Gôbé-Guçlônî")
@example("<meta charset=gb2312>é")
def test_valid_utf8_is_never_taken_for_another_encoding(text):
    for encoding in ("utf-8", "utf-8-sig"):
        assert Text(text.encode(encoding), ReadOptions()).whole() == text
