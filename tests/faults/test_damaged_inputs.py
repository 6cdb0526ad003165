"""Sound input, damaged at random, gives a result or a `BadInput`. tests/sources/test_fuzz.py has values and exports."""

import json
import re
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fake_sources import KEYS, Call, FakeSources, Product
from sheet_files import read
from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers.counts import read_counts
from xuanpin_pipelines.profit.terms import load_terms

pytestmark = pytest.mark.slow

ASIN = "B0FAKE0001"
WORDS = re.compile(r'"[^"\n]{0,30}"|[\w.-]+|.', re.DOTALL)
NONSENSE = [
    *re.split(" ", "0 -1 0.0 1e400 1e-400 1e30 nan inf NaN null true [] {} [[]] [null] ² ٣ % , < > <1 100% 1,2.3"),
    *('""', '"x"', '"-5%"', '"1e999"', '"NaN"', '"', "", "\n", "\x00", "9" * 30, "9" * 5000),
    *("0001-01-01", "9999-12-31", "2026-02-30", "9999-12-31T23:59:59-23:00"),
]
edits = st.lists(st.tuples(st.integers(0, 10**6), st.sampled_from(NONSENSE)), min_size=1, max_size=3)


def damaged(text, changes):
    words = WORDS.findall(text)
    places = [place for place, word in enumerate(words) if any(map(str.isdigit, word))]
    for choice, nonsense in changes:
        words[places[choice % len(places)] if choice % 4 else choice // 4 % len(words)] = nonsense
    return "".join(words)


@pytest.fixture(scope="module")
def sound_files():
    with FakeSources() as sources:
        sources.products[ASIN] = Product("Neck fan")
        sources.trends["fan", "TH"] = [10, 20, 30]
        page = sources.answer(Call("amazon", f"/dp/{ASIN}", {}, {})).body
        search = {"api_key": KEYS["serpapi"], "q": "fan", "geo": "TH", "data_type": "TIMESERIES"}
        series = sources.answer(Call("serpapi", "/search", search, {})).body
    history = [None, [8_000_000, 2499], None, [8_000_000, 850], *[None] * 12, [8_000_000, 45], [8_000_000, 1200]]
    product = {"asin": ASIN, "domainId": 1, "title": "Fan", "csv": history, "lastUpdate": 8_050_000}
    return {
        "page.html": page,
        "keepa.json": json.dumps({"tokensLeft": 5, "products": [product | {"packageWeight": 350, "monthlySold": 50}]}),
        "serpapi.json": json.dumps(series),
        "multiTimeline.csv": "Week,fan: (Thailand)\n2026-01-04,10\n2026-01-11,<1\n2026-01-18,100\n",
        "geoMap.csv": "Region,fan: (1/4/25 - 1/4/26)\nBangkok,100\nPhuket,40\n",
    }


@pytest.mark.parametrize("name", ["page.html", "keepa.json", "serpapi.json", "multiTimeline.csv", "geoMap.csv"])
@given(changes=edits)
def test_pages_and_trends(sound_files, name, changes):
    assert read(sound_files[name], name, currency="USD").records
    with suppress(BadInput):
        read(damaged(sound_files[name], changes), name, currency="USD").model_dump_json()


@given(edits)
def test_counts(changes):
    table = "timestamp,value\n2026-01-01T00:00:00,3\n2026-01-01T01:00:00,0\n2026-01-01T02:00:00,12\n"
    assert read_counts(table.encode(), ReadOptions())
    with suppress(BadInput):
        read_counts(damaged(table, changes).encode(), ReadOptions())


@given(changes=edits)
def test_rate_cards(tmp_path_factory, changes):
    card = (files("xuanpin_pipelines.profit") / "data/cards/shopee-my.toml").read_text(encoding="utf-8")
    path = Path(tmp_path_factory.getbasetemp(), "damaged-cards", "cards", "shopee-my.toml")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(card + "[", encoding="utf-8")
    with pytest.raises(BadInput):  # So it is this file that is read.
        load_terms(path.parents[1])
    path.write_text(damaged(re.sub(r"(?m)^#.*\n", "", card), changes), encoding="utf-8")
    with suppress(BadInput):
        load_terms(path.parents[1])
