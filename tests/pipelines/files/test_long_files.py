"""A file is read a piece at a time and kept a page at a time. Neither may show in what is read."""

import tracemalloc

import pytest

from sheet_files import faults, read, workbook
from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.files import packed
from xuanpin_pipelines.files.containers import texts

LINES = [f'n{number},2026-03-01,"第{number}条,\r\n很好用😊"' for number in range(60)]
AWKWARD = "\r\n".join(
    [
        "sep=,",
        "id,time,text",
        *LINES[:30],
        'stray,2026-03-01,"没有结尾',
        "n3,2026-03-01,别的话",
        "text,id",
        "粘贴在下面,pasted",
        "id,time,text",
        *LINES[29:],
        *[",,"] * 2000,
    ]
)


@pytest.fixture
def in_small_parts(monkeypatch):
    def shrink():
        monkeypatch.setattr(packed, "PAGE", 7)
        monkeypatch.setattr(texts, "PIECE", 50)

    return shrink


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_a_text_reads_the_same_in_small_parts(in_small_parts, encoding):
    whole = read(AWKWARD.encode(encoding))
    assert [note.id for note in whole.records[29:33]] == ["n29", "stray", "pasted", "n30"]
    assert (len(whole.records), whole.records[-1].text) == (62, "第59条,\r\n很好用😊")
    assert [row for row, _ in faults(whole)] == [32, 33]
    expected = whole.model_dump()
    in_small_parts()
    assert read(AWKWARD.encode(encoding)).model_dump() == expected


def test_units_and_merged_cells_reach_across_pages(in_small_parts):
    in_small_parts()
    rows = [["sku", "group", "weight"], ["", "", "kg"], *([f"P{number}", "", 2] for number in range(20))]
    products = read(workbook(rows, finish=lambda _, sheet: sheet.merge_range(5, 1, 16, 1, "cups")), "a.xlsx").records
    assert [product.group for product in products] == [None] * 3 + ["cups"] * 12 + [None] * 5
    assert {product.weight_g for product in products} == {2000}


def test_bytes_that_are_no_text_far_down_refuse_the_whole_file():
    with pytest.raises(BadInput, match="not text"):
        read(("text\n" + "很好用的杯子\n" * 40_000).encode() + b"\xff\xfe\n")


@pytest.mark.slow
def test_a_read_file_is_held_in_less_memory_than_twice_its_size():
    data = "\n".join(["id,text", *(f"{number:024x},{'很好用的杯子' * 5}{number}" for number in range(10_000))]).encode()
    read("text\n很好")
    tracemalloc.start()
    reading = read(data)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(reading.records) == 10_000
    assert held < 2 * len(data)
