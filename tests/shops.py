"""Builders for tests that drive a whole shop."""

import csv
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

from typer.testing import CliRunner

from xuanpin.cli.commands import app
from xuanpin.evidence.ingest import Owner
from xuanpin.evidence.service import import_paths
from xuanpin.evidence.snapshot import read_evidence
from xuanpin.reports.update import detect_crises
from xuanpin_pipelines.files.options import ReadOptions

CUP = {"sku": "CUP-1", "name": "Steel cup", "keyword": "随行杯", "cost": 10, "weight_g": 100, "price_th": 399}
MAT = CUP | {"sku": "MAT-1", "name": "Felt mat", "keyword": "桌垫"}
_PLACES = "北京 上海 广州 成都 杭州 西安 武汉 南京 重庆 长沙 厦门 青岛 昆明".split()  # noqa: SIM905
_MARKS = "甲乙丙丁戊己庚辛壬癸子"
_OPENINGS = ["春天买的", "室友借我的", "店里看中的", "生日收到的", "上班路上用的", "旅行前下单的", "姐姐寄来的"]


def write_table(path, rows):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def note_rows(keyword, count, label, *, ago=timedelta(days=20), over=timedelta(days=19), says="说说感受", prefix=None):
    """Labelled notes by distinct authors, spread evenly from `ago` onwards."""
    prefix = prefix or f"{keyword}-{label}-{ago.total_seconds():.0f}"
    start = datetime.now(UTC) - ago
    return [
        {
            "id": f"{prefix}-{i}",
            "author": f"author-{prefix}-{i}",
            "label": label,
            "published_at": (start + over * i / count).isoformat(timespec="seconds"),
            "text": f"{_OPENINGS[i % 7]}{keyword}，{says}，人在{_PLACES[i % 13]}，{_MARKS[i % 11]}{label}",
        }
        for i in range(count)
    ]


def rivals(title="Steel cup", shelf_price=480, sold=400, currency="THB"):
    """Twelve offers that sell around this price. By default they bear out the price of `CUP` and `MAT`."""
    return [
        {
            "title": f"{title} {i}",
            "price": round(shelf_price * (0.9 + i / 55)),
            "sold": sold,
            "shop": f"shop {i}",
            "currency": currency,
        }
        for i in range(12)
    ]


def give_rivals(shop, *product_ids):
    """Without them a product earns `check` at best."""
    for product_id in product_ids:
        give(shop, f"rivals-{product_id}.csv", rivals(product_id), product=product_id)


def give(shop, name, rows, **owner):
    """Imports rows as the file `name`, which may lie in sub-folders of the shop's inbox, and runs the detector."""
    inbox = shop.settings.home.parent / "in"
    path = write_table(inbox / name, rows)
    imported = import_paths(shop, [inbox if "/" in name else path], ReadOptions(), Owner(**owner))
    assert not imported.failures, imported.failures
    detect_crises(shop)
    return imported


def evidence_of(shop, product_id):
    with shop.database.read() as connection:
        return read_evidence(connection, product_id)


def cli(*args):
    """Runs a command in this process, in the test's own home."""
    return CliRunner().invoke(app, [str(arg) for arg in args], catch_exceptions=False)


def cli_json(*args):
    result = cli(*args, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)
