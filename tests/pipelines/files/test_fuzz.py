"""Whatever comes in, a reader gives a result or a `BadInput`."""

import json
import random
import re
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sheet_files import read, workbook
from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.files.readers import amazon_exports, candidate_columns, notes, offers
from xuanpin_pipelines.files.values import amounts as values
from xuanpin_pipelines.files.values.times import date_order, parse_time

PIECES = [
    *re.split(" ", "0 1 7 12 000 2026 99999999999 . , ' - + / : ( ) % e E x # = ;"),
    *re.split(" ", "$ ¥ ฿ 元 k 万 kg in T Z pm May 年 月 日 ² ٣ ５ 带电"),
    *(" ", '"', "\n", "\x00", "\u200b", "B0ABCDEF12", "THB", "amazon.com/dp/", "2026-05-13", "23:07", "0001-01-01"),
]
LAYOUTS = [*notes.LAYOUTS, *amazon_exports.LAYOUTS, offers.LAYOUT, candidate_columns.LAYOUT]
PARSERS = [
    values.parse_number,
    values.parse_count,
    values.parse_ratio,
    values.parse_grams,
    values.parse_size,
    values.parse_asin_cell,
    values.parse_site,
    lambda text: values.parse_money(text, "CNY"),
    lambda text: parse_time(text, "Asia/Shanghai"),
    lambda text: parse_time("2026-05-13", text),
]


def jumble(chance):
    return "".join(chance.choices(PIECES, k=chance.choice([0, 1, 1, 2, 3, 6])))


def table(chance):
    """Real headers over cells that are now good, now nonsense."""
    layout = chance.choice(LAYOUTS)
    needed = {need.split("|")[0] for need in layout.needs}
    fields = [field for field in layout.columns if field in needed or chance.random() < 0.3]
    units = ["", "", "", "(kg)", "($)", "(%)"]
    headers = [chance.choice(layout.columns[field].split("|")) + chance.choice(units) for field in fields]
    rows = [["B0ABCDEF12" if field == "asin" else jumble(chance) for field in fields] for _ in range(4)]
    return [headers, *rows]


def survives(content, name):
    with suppress(BadInput):
        return len(read(content, name, currency="THB").model_dump_json()) > 0
    return False


@pytest.mark.parametrize("parse", PARSERS)
def test_a_value_parser_never_crashes(parse):
    chance = random.Random(1)
    for text in [*(jumble(chance) for _ in range(1500)), "1 " * 50_000, "1" * 50_000]:
        with suppress(BadInput):
            assert parse(text) is not None


def test_a_table_of_nonsense_never_crashes():
    chance = random.Random(2)
    usable = 0
    for _ in range(150):
        headers, *rows = table(chance)
        usable += survives("\n".join(chance.choice(",,,;").join(row) for row in [headers, *rows]), "a.csv")
        usable += survives([dict(zip(headers, row, strict=True)) for row in rows], "a.json")
    assert usable > 30  # The nonsense gets past the header.


def test_damaged_bytes_never_crash():
    chance = random.Random(3)
    for _ in range(25):
        rows = table(chance)
        for whole in (workbook(rows), json.dumps([dict(zip(*rows[:2], strict=True))]).encode()):
            data = bytearray(whole)
            data[chance.randrange(len(data))] = chance.randrange(256)
            for content in (whole, bytes(data), whole[: chance.randrange(len(whole))]):
                survives(content, "a.xlsx")


KEYS = "text id user desc content result params data items item_basic name price noteCard feeds listItems note_id"
documents = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(PIECES),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5),
    max_leaves=15,
)


@given(documents)
def test_json_of_any_shape_never_crashes(document):
    survives(json.dumps(document), "a.json")


@given(st.decimals(0, 10**9, places=2), st.sampled_from([",.", ".,", " ,", "'."]))
def test_an_amount_survives_any_locale(amount, marks):
    text = f"{amount:,.2f}".translate(str.maketrans(",.", marks))
    assert values.parse_money(f"{text} EUR", None).amount == amount


@given(st.decimals(0, 10**4, places=3))
def test_a_spelt_number_reads_back_under_either_mark(number):
    assert {values.parse_number(values.spell(number), mark) for mark in (None, ".", ",")} == {Decimal(number)}


@given(
    st.integers(0, 10**9),
    st.sampled_from(["", ",", ".", " "]),
    st.sampled_from(["{}", "{}+", "{} sold", "已售{}件", "Đã bán {}"]),
)
def test_a_count_survives_any_grouping_and_wording(count, separator, wording):
    assert values.parse_count(wording.format(f"{count:,}".replace(",", separator))) == count


MOMENTS = st.datetimes(datetime.fromisoformat("2002-01-01"), datetime.fromisoformat("2025-12-31")).map(
    lambda moment: moment.replace(second=0, microsecond=0, fold=0, tzinfo=ZoneInfo("Asia/Bangkok"))
)
SPELLINGS = [
    "%Y-%m-%d %H:%M",
    "%Y/%m/%d_%H:%M:%S",
    "%Y年%m月%d日 %H时%M分",
    "%b %d, %Y %I:%M %p",
    "%a, %d %B %Y %H:%M %z",
]


@given(MOMENTS, st.sampled_from(SPELLINGS))
def test_a_time_survives_any_spelling(moment, spelling):
    for text in (moment.strftime(spelling), f"{moment.timestamp() * 1000:.0f}"):
        assert parse_time(text, "Asia/Bangkok") == moment


@given(
    st.lists(MOMENTS, min_size=1, max_size=4),
    st.sampled_from(["%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M"]),
    st.sampled_from([0, 543]),
)
def test_a_column_of_dates_is_read_right_or_refused_but_never_swapped(moments, spelling, era):
    cells = [moment.strftime(spelling.replace("%Y", str(moment.year + era))) for moment in moments]
    try:
        assert [parse_time(cell, "Asia/Bangkok", date_order(cells)) for cell in cells] == moments
    except BadInput:
        assert all(moment.day <= 12 for moment in moments)


def test_midnight_in_the_evening_falls_on_the_next_date():
    assert parse_time("2026年5月2日 晚上12:30", "UTC") == parse_time("2026-05-03 00:30", "UTC")
