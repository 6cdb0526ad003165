from datetime import UTC, datetime, timedelta

import pytest

from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers.counts import read_counts

CLEAN = "timestamp,value\n2026-03-13 08:00,3\n2026-03-13 09:00,0\n2026-03-13 10:00,1200\n"
ROWS = [(datetime(2026, 3, 13, hour, tzinfo=UTC), count) for hour, count in enumerate([3, 0, 1200])]


def read(text, encoding="utf-8"):
    return read_counts(text.encode(encoding), ReadOptions())


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Negative notes\n\n Value ;TIMESTAMP\n1.200;13/03/2026 10:00\n;\n0;13/03/2026 09:00\n3;13/03/2026 08:00\n",
        '时间,数量\n2026/3/13 8:00,3\n2026/3/13 9:00,0\n2026/3/13 10:00,"1,200"\n',
        "timestamp,value\n2026-03-13T00:00Z,3.0\n2026-03-13T01:00Z,0.0\n2026-03-13T02:00Z,1200.0\n",
        CLEAN + CLEAN,
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert read(text, "gb18030") == (timedelta(hours=1), ROWS, ())


@pytest.mark.parametrize("row", ["soon,4", "2026-03-13 11:00,", "2026-03-13 11:00,-1", "2026-03-13 11:00,1,200"])
def test_a_bad_row_is_left_out_and_named(row):
    counts = read(CLEAN + row)
    assert (counts.rows, [problem.row for problem in counts.problems]) == (ROWS, [5])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("timestamp,value\n", "fewer than two rows"),
        ("timestamp,value\n01/02/2026,1\n02/02/2026,1\n", "which is the month"),
        (CLEAN + "2026-03-13 09:00,7", "row 5 repeats"),
        ("timestamp,value\n2026-03-01,1\n2026-03-08,1\n", "more than a day apart"),
        (CLEAN + "1999-01-01,1", "20 years"),
        ("timestamp,value,count\n", "more than one"),
    ],
)
def test_a_table_that_cannot_be_used_names_the_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        read(text)


@pytest.mark.parametrize("text", ["text,timestamp,count\n漏水,2026-03-13,1\n", '[{"timestamp": 1, "value": 2}]'])
def test_other_files_are_not_counts(text):
    assert read(text) is None


def test_the_interval_is_the_commonest_step():
    assert read(CLEAN + "2026-03-20 10:00,1\n2026-03-20 10:01,1").interval == timedelta(hours=1)
