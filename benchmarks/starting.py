"""Commands that need no crew, in this tree and in the first release, which is taken from git."""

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


def _cpu_seconds(tree, home, command):
    packages = os.pathsep.join(str(tree / name) for name in ("platform", "contracts", "pipelines", "risk_subsystem"))
    environment = os.environ | {"PYTHONPATH": packages, "XUANPIN_HOME": str(home), "PYTHONDONTWRITEBYTECODE": ""}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "xuanpin", *command], env=environment, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def seconds_to_run(folder):
    """Each command with its median CPU seconds, now and then. The two take turns, on copies of one shop."""
    (released := folder / "released").mkdir()
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, check=True, capture_output=True).stdout
    subprocess.run(["tar", "x"], cwd=released, input=archive, check=True)
    (sheet := folder / "candidates.csv").write_text("sku,cost,weight_g,price_th\nCUP-1,12,200,399\n", encoding="utf-8")
    _cpu_seconds(released, folder / "then", ["report", sheet])
    trees = {ROOT: shutil.copytree(folder / "then", folder / "now"), released: folder / "then"}
    for command in COMMANDS:
        rounds = [[_cpu_seconds(tree, home, command) for tree, home in trees.items()] for _ in range(ROUNDS)]
        yield " ".join(command), *map(median, zip(*rounds, strict=True))
