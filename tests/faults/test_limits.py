"""Input past each limit, at its real size, is refused by a process that has little memory and little CPU time."""

import io
import sys
import zipfile
from pathlib import Path

import pytest

from faults.commands import ending, start
from sheet_files import workbook
from xuanpin.products.service import product_ids
from xuanpin.runs.service import MAX_PRODUCTS
from xuanpin_pipelines.files.options import MAX_CELLS, MAX_FILE_BYTES, MAX_ROWS, MAX_UNPACKED_BYTES

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits")]

CAPS = {"RLIMIT_AS": 2**30, "RLIMIT_CPU": 30}
SHEET = "xl/worksheets/sheet1.xml"


def huge(path):
    with path.open("wb") as file:
        file.truncate(40 * MAX_FILE_BYTES)


def zip_bomb(path, declared_size=None):
    with (
        zipfile.ZipFile(io.BytesIO(workbook([["sku"], ["A"]]))) as source,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb,
    ):
        for name in set(source.namelist()) - {SHEET}:
            bomb.writestr(name, source.read(name))
        head, tag, tail = source.read(SHEET).partition(b"<sheetData>")
        with bomb.open(SHEET, "w") as sheet:
            sheet.write(head)
            for _ in range(MAX_UNPACKED_BYTES // 2**20 + 1):
                sheet.write(b" " * 2**20)
            sheet.write(tag + tail)
        if declared_size:
            bomb.getinfo(SHEET).file_size = declared_size


FILES = {
    "huge.csv": (huge, "100 MB"),
    "bomb.xlsx": (zip_bomb, "500 MB"),
    "lying-bomb.xlsx": (lambda path: zip_bomb(path, declared_size=1000), "damaged"),
    "long.csv": (lambda path: path.write_text("text\n" + "a\n" * (MAX_ROWS + 1)), "1,000,000 rows"),
    "long.jsonl": (lambda path: path.write_text('{"text":"a"}\n' * (MAX_ROWS + 1)), "1,000,000 rows"),
    "wide.csv": (lambda path: path.write_text(("a," * 1000 + "a\n") * (MAX_CELLS // 1000 + 1)), "25,000,000 cells"),
    "deep.json": (lambda path: path.write_text("[" * 10**6), "100 deep"),
}


@pytest.fixture(autouse=True)
def one_numpy_thread(monkeypatch):
    """Each reserves address space, so the cap would mean less on a larger machine."""
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused(name):
    write, limit = FILES[name]
    write(Path(name))
    status, told = ending(start("import", name, limits=CAPS))
    assert status == 2, told
    assert limit in told


def test_a_report_on_too_many_products_is_refused_and_changes_nothing(shop):
    Path("many.csv").write_text("sku\n" + "".join(f"P{number}\n" for number in range(MAX_PRODUCTS + 1)))
    status, told = ending(start("report", "many.csv", limits=CAPS))
    assert status == 2, told
    assert "50,000 products" in told
    assert not product_ids(shop)
