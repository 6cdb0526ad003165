import os
import subprocess
import sys

import pytest

from shops import CUP, write_table


@pytest.mark.slow
@pytest.mark.parametrize("writable", [True, False])
def test_a_report_needs_no_home_directory_and_leaves_nothing_in_one(tmp_path, writable):
    user, scratch = tmp_path / "user", tmp_path / "scratch"
    (user.mkdir if writable else user.touch)()  # Not even root can make a folder inside a file.
    scratch.mkdir()
    env = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "CREWAI_"))}
    command = [sys.executable, "-m", "xuanpin", "report", write_table(tmp_path / "sheet.csv", [CUP])]
    done = subprocess.run(
        command, env=env | {"HOME": str(user), "TMPDIR": str(scratch)}, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    assert [*user.rglob("*"), *scratch.rglob("*"), *tmp_path.glob("crewai*")] == []
