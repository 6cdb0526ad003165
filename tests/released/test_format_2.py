"""A shop of 0.1.0 that release 0.2.0 (commit 3372272) went on with. A failure here is mended in the code."""

import base64
import json
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest
from sqlalchemy import update

from released_cases import as_much_as, contents, contents_then
from shops import cli, cli_json
from xuanpin.infra.context import AppContext
from xuanpin.ops.mending import Damage, damaged_reports
from xuanpin.reports.edits import edit_product
from xuanpin.reports.service import get_report
from xuanpin.reports.tables import reports

pytestmark = pytest.mark.slow

STORED = Path(__file__).with_name("format-2")
CUP_VERSIONS = 35


def costs(shop, versions):
    return [str(get_report(shop, "CUP-1", version).cost.amount) for version in versions]


def costs_then(versions):
    stored = contents_then(STORED)["products"]["CUP-1"]["reports"]
    return [stored[version - 1]["cost"]["amount"] for version in versions]


def test_its_backup_restores_whole(each_database):
    assert cli("restore", STORED / "backup.zip").exit_code == 0
    with closing(AppContext.open()) as shop:
        then = contents_then(STORED)
        assert as_much_as(contents(shop), then) == then
        assert not list(damaged_reports(shop))
    assert {report["outdated"] for report in cli_json("show")["reports"]} == {True}  # They followed other rules.


def test_its_versions_are_built_on_and_come_under_the_parity():
    assert cli("restore", STORED / "backup.zip").exit_code == 0
    with closing(AppContext.open()) as shop:
        assert edit_product(shop, "CUP-1", {"cost": "20"}).version == CUP_VERSIONS + 1
        with shop.database.write() as connection:
            connection.execute(update(reports).where(reports.c.version == 17).values(compressed_body=b"damaged"))
        assert costs(shop, range(1, CUP_VERSIONS + 2)) == [*costs_then(range(1, CUP_VERSIONS + 1)), "20"]


def test_a_damaged_version_takes_no_more_with_it_than_it_did_then(tmp_path):
    def damaged(line):
        row = json.loads(line)
        return json.dumps([*row[:2], base64.b64encode(b"damaged").decode()] if row[:2] == ["CUP-1", 31] else row)

    with ZipFile(STORED / "backup.zip") as stored, ZipFile(tmp_path / "damaged.zip", "w") as changed:
        for name in stored.namelist():
            content = stored.read(name)
            changed.writestr(name, "\n".join(map(damaged, content.splitlines())) if "xp_reports" in name else content)
    assert cli("restore", tmp_path / "damaged.zip").exit_code == 0
    with closing(AppContext.open()) as shop:
        assert list(damaged_reports(shop)) == [Damage("CUP-1", version, mendable=False) for version in (31, 32)]
        kept = [*range(1, 31), *range(33, CUP_VERSIONS + 1)]
        assert costs(shop, kept) == costs_then(kept)
