"""Measures against the first release, which is taken from git."""

import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[1]
FIRST_RELEASE = "571cb4f"
COMMANDS = (("--version",), ("show", "CUP-1"))
ROUNDS = 7
FORMER_WORKBOOK = """
import sys
from itertools import cycle, islice
from pathlib import Path
import in_process, stock
from xuanpin.services import downloads
from xuanpin.shop import Shop

home, samples, count = Path(sys.argv[1]), *map(int, sys.argv[2:])
stock.stock_shop(home, samples)
in_process.run_all(home, True)
shop = Shop.open(home)
rows = list(islice(cycle(downloads.ranking(shop)), count))
downloads.ranking = lambda shop: rows
print(in_process.cost_of(lambda: downloads.ranking_file(shop, "xlsx", "zh")).cpu)
"""


def _first_release(folder):
    if not (released := folder / "released").exists():
        released.mkdir()
        archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "x"], cwd=released, input=archive, check=True)
    return released


def _python(tree, home, *arguments):
    folders = ("platform", "contracts", "pipelines", "risk_subsystem", "benchmarks")
    packages = os.pathsep.join(str(tree / name) for name in folders)
    environment = os.environ | {"PYTHONPATH": packages, "XUANPIN_HOME": str(home), "PYTHONDONTWRITEBYTECODE": ""}
    return subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True).stdout


def former_workbook_seconds(folder, samples, count):
    """Of CPU, on the first release's own made-up products, whose stored reports it reads in turn."""
    home = folder / "former-workbook"
    return float(_python(_first_release(folder), home, "-c", FORMER_WORKBOOK, home, str(samples), str(count)))


def _cpu_seconds(tree, home, command):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    _python(tree, home, "-m", "xuanpin", *command)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def seconds_to_run(folder):
    """Each command with its median CPU seconds, now and then. The two take turns, on copies of one shop."""
    released = _first_release(folder)
    (sheet := folder / "candidates.csv").write_text("sku,cost,weight_g,price_th\nCUP-1,12,200,399\n", encoding="utf-8")
    _cpu_seconds(released, folder / "then", ["report", sheet])
    trees = {ROOT: shutil.copytree(folder / "then", folder / "now"), released: folder / "then"}
    for command in COMMANDS:
        rounds = [[_cpu_seconds(tree, home, command) for tree, home in trees.items()] for _ in range(ROUNDS)]
        yield " ".join(command), *map(median, zip(*rounds, strict=True))
