import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import delete, select, update
from zstandard import ZstdError

from shops import CUP, give
from xuanpin.ops.mending import Damage, damaged_reports, mend_report
from xuanpin.reports import store
from xuanpin.reports.differences import applied, difference
from xuanpin.reports.saving import save
from xuanpin.reports.service import get_report, ranking, reports_of
from xuanpin.reports.tables import latest, reports
from xuanpin.reports.update import take_snapshot
from xuanpin.reports.versions import CHAIN, lineage


@pytest.fixture
def add_versions(shop):
    give(shop, "sheet.csv", [CUP])
    snapshot = take_snapshot(shop, "CUP-1")
    report = snapshot.stages.without_a_crew()

    def add(numbers):
        for number in numbers:
            save(shop, snapshot, report.model_copy(update={"name": f"Cup {number}"}), None, "inputs")

    return add


def overwrite(shop, version, packed, table=reports):
    with shop.database.write() as connection:
        connection.execute(update(table).where(table.c.version == version).values(compressed_body=packed))


def assert_whole(shop, numbers):
    assert [get_report(shop, "CUP-1", number).name for number in numbers] == [f"Cup {number}" for number in numbers]


@pytest.mark.slow
def test_every_version_opens_though_most_hold_only_what_changed(each_database, shop, add_versions):
    add_versions(numbers := range(1, CHAIN + 3))
    assert_whole(shop, numbers)
    with shop.database.read() as connection:
        sizes = list(map(len, connection.scalars(select(reports.c.compressed_body).order_by(reports.c.version))))
        assert store.find(connection, "CUP-1", CHAIN + 3) is None
    assert [number for number in numbers if sizes[number - 1] > sizes[0] / 4] == [1, CHAIN + 1]


def test_no_version_is_built_from_more_than_22_rows():
    assert max(len([*lineage(version)]) for version in range(1, 3 * CHAIN)) == 22


FIGURES = [
    "0",
    "7",
    "10",
    "0.0",
    "0.09",
    "9.99",
    "10.00",
    "-3.5",
    "007",
    "1e-7",
    "1.",
    "9" * 18,
    "9" * 19,
    "0." + "3" * 18,
]
LINES = st.lists(st.tuples(st.sampled_from(['"a":{},', '"b":"{}"}}', "{}"]), st.sampled_from(FIGURES)), max_size=8).map(
    lambda fields: "".join(field.format(figure) for field, figure in fields).encode()
)


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.tuples(LINES, LINES), min_size=1, max_size=2))
def test_a_difference_gives_back_the_very_bytes(lines):
    text, earlier = map(b"\n".join, zip(*lines, strict=True))
    assert applied(difference(text, earlier), earlier) == text


def test_figures_that_move_a_little_take_little_room():
    def prices(step):
        return b"".join(b'{"amount":"%d.%02d"},' % divmod(n * 7919 % 100_000 + step * (n % 3), 100) for n in range(300))

    assert len(difference(prices(37), prices(0))) < 100


@pytest.mark.parametrize("garbage", [b"", b"\0" * 40, b"x\x9c\0", b"Damaged"])
@pytest.mark.parametrize(("table", "version"), [(reports, 1), (reports, 3), (reports, 9), (reports, 11), (latest, 11)])
def test_one_damaged_row_loses_nothing(shop, add_versions, table, version, garbage):
    add_versions(range(1, 12))
    overwrite(shop, version, garbage, table)
    assert list(damaged_reports(shop)) == [Damage("CUP-1", version, mendable=True)]
    add_versions([12])
    assert_whole(shop, range(1, 13))


@pytest.mark.slow
def test_a_mended_product_can_lose_another_row(each_database, shop, add_versions):
    add_versions(range(1, 5))
    overwrite(shop, 1, b"damaged")
    mend_report(shop, "CUP-1")
    assert not list(damaged_reports(shop))
    overwrite(shop, 2, b"damaged")
    assert_whole(shop, range(1, 5))


def test_a_ranking_gives_the_versions_that_it_names_whatever_became_of_the_latest_copy(shop, add_versions):
    add_versions([1])
    rows = ranking(shop)
    add_versions([2])
    rows += ranking(shop)
    assert [report.name for report in reports_of(shop, rows)] == ["Cup 1", "Cup 2"]
    overwrite(shop, 2, b"damaged", latest)
    assert [report.name for report in reports_of(shop, rows)] == ["Cup 1", "Cup 2"]


def test_a_damaged_parity_is_found(shop, add_versions):
    add_versions([1, 2])
    with shop.database.write() as connection:
        connection.execute(update(latest).values(parity=b"damaged"))
    assert list(damaged_reports(shop)) == [Damage("CUP-1", 2, mendable=True)]


def test_the_latest_report_outlives_all_before_it_and_later_ones_recover(shop, add_versions):
    add_versions(range(1, 5))
    for version in (1, 2):
        overwrite(shop, version, b"damaged")
    assert_whole(shop, [4])
    with pytest.raises(ZstdError):
        get_report(shop, "CUP-1", 3)
    assert [damage.mendable for damage in damaged_reports(shop)] == [False, False]
    add_versions(range(5, 20))
    assert_whole(shop, range(17, 20))


def test_a_version_of_format_1_stands_alone_and_comes_under_the_parity(shop, add_versions):
    add_versions([1, 2])
    for version, report in [(version, get_report(shop, "CUP-1", version)) for version in (1, 2)]:
        overwrite(shop, version, zlib.compress(report.model_dump_json().encode(), 1))
    with shop.database.write() as connection:
        connection.execute(delete(latest))
    add_versions(range(3, 19))
    overwrite(shop, 1, b"damaged")
    assert_whole(shop, range(1, 19))
