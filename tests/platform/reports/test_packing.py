import zlib

import pytest
from sqlalchemy import select, update

from shops import CUP, give
from xuanpin.reports import store
from xuanpin.reports.packing import CHAIN
from xuanpin.reports.saving import save
from xuanpin.reports.service import get_report
from xuanpin.reports.tables import reports
from xuanpin.reports.update import take_snapshot


@pytest.fixture
def add_versions(shop):
    give(shop, "sheet.csv", [CUP])
    snapshot = take_snapshot(shop, "CUP-1")
    report = snapshot.stages.without_a_crew()

    def add(numbers):
        for number in numbers:
            save(shop, snapshot, report.model_copy(update={"name": f"Cup {number}"}), None, "inputs")

    return add


def overwrite(shop, version, packed):
    with shop.database.write() as connection:
        connection.execute(update(reports).where(reports.c.version == version).values(compressed_body=packed))


def test_every_version_opens_though_most_hold_only_what_changed(each_database, shop, add_versions):
    add_versions(numbers := range(1, CHAIN + 3))
    assert [get_report(shop, "CUP-1", number).name for number in numbers] == [f"Cup {number}" for number in numbers]
    with shop.database.read() as connection:
        sizes = list(map(len, connection.scalars(select(reports.c.compressed_body).order_by(reports.c.version))))
        assert store.find(connection, "CUP-1", CHAIN + 3) is None
    assert [number for number in numbers if sizes[number - 1] > sizes[0] / 4] == [1, CHAIN + 1]


def test_damage_reaches_no_further_than_its_chain(shop, add_versions):
    add_versions(range(1, CHAIN + 3))
    overwrite(shop, 3, b"damaged")
    assert [get_report(shop, "CUP-1", number).version for number in (2, CHAIN + 1)] == [2, CHAIN + 1]


def test_a_version_of_format_1_stands_alone_and_the_next_builds_on_it(shop, add_versions):
    add_versions([1, 2])
    overwrite(shop, 2, zlib.compress(get_report(shop, "CUP-1").model_dump_json().encode(), 1))
    overwrite(shop, 1, b"damaged")
    add_versions([3])
    assert [get_report(shop, "CUP-1", number).name for number in (2, 3)] == ["Cup 2", "Cup 3"]
