"""What is built and installed works away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import xuanpin
import xuanpin_contracts

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
TOP_FOLDERS = ("platform", "contracts", "pipelines", "risk_subsystem")
DEMO = """
import sys
sys.path.insert(0, sys.argv.pop(1))
from xuanpin.cli.commands import app
try:
    app()
finally:
    ours = [module.__file__ for name, module in sys.modules.items() if name.startswith("xuanpin")]
    strays = [file for file in ours if sys.path[0] not in file]
    assert not strays, strays
"""


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, timeout=600, **options)


def test_no_top_folder_is_a_package_since_platform_would_hide_the_standard_librarys():
    assert [folder for folder in TOP_FOLDERS if (ROOT / folder / "__init__.py").exists()] == []


@pytest.mark.parametrize("package", [xuanpin, xuanpin_contracts])
def test_every_public_name_exists(package):
    assert [name for name in package.__all__ if not hasattr(package, name)] == []


def test_the_demo_runs_when_installed_from_a_git_url_which_builds_the_wheel(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in TOP_FOLDERS:
        shutil.copytree(ROOT / folder, source / folder)
    for file in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / file, source)
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "all"],
    ):
        run("git", *step, cwd=source)
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, f"git+{source.as_uri()}")

    done = run(sys.executable, "-c", DEMO, site, "demo", "--json", env=os.environ | {"PYTHONUTF8": "1"})
    assert json.loads(done.stdout)["reports"][-1]["verdict"] == "stop"
    shipped = {path.relative_to(site) for path in site.glob("xuanpin*/**/*")}
    written = {path.relative_to(ROOT / top) for top in TOP_FOLDERS for path in (ROOT / top).glob("*/**/*")}
    assert {path for path in written - shipped if "__pycache__" not in path.parts} == set()
