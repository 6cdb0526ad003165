import json
import os
from pathlib import Path

import pytest
from typer.testing import CliRunner

from streams import burst, day, steady
from xuanpin.cli.commands import app

COUNTS = "timestamp,value\n" + "".join(
    f"2026-03-{1 + hour // 24:02} {hour % 24:02}:00,{45 if hour == 60 else 0}\n" for hour in range(120)
)


@pytest.fixture
def replay(tmp_path):
    def run(text, *flags):
        (tmp_path / "past.csv").write_text(text, encoding="utf-8")
        return CliRunner().invoke(app, ["replay", str(tmp_path / "past.csv"), *flags])

    return run


def test_counts_are_read_and_answered_in_the_sellers_zone_and_nothing_is_stored(replay, monkeypatch):
    monkeypatch.setenv("XUANPIN_TIMEZONE", "Asia/Bangkok")
    alerts = json.loads(replay(COUNTS, "--json").stdout)["alerts"]
    assert [(alert["at"], alert["change"], alert["severity"]) for alert in alerts] == [
        ("2026-03-03T13:00:00+07:00", "opened", "serious"),
        ("2026-03-05T13:00:00+07:00", "calmed", "serious"),
    ]
    assert not Path(os.environ["XUANPIN_HOME"]).exists()


@pytest.mark.parametrize(
    ("language", "words"), [("zh", ["触发", "采集中断", "还没有平息"]), ("en", ["opened", "gap", "not calmed"])]
)
def test_notes_give_a_table_that_names_their_gaps(replay, monkeypatch, language, words):
    monkeypatch.setenv("XUANPIN_LANG", language)
    notes = steady(0, 4, 20, "positive") + burst(day(9))
    rows = "".join(f"{number},{note.published_at},{note.label}\n" for number, note in enumerate(notes))
    printed = replay("text,published_at,label\n" + rows).stdout
    assert [word for word in words if word not in printed] == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("text\n太难用了\n", "published_at"),
        ("sku,cost\nCUP,10\n", "timestamp,value"),
        ("a,b\n1,2\n", "timestamp,value"),
    ],
)
def test_a_file_that_cannot_be_replayed_exits_2_with_the_cause(replay, text, cause):
    done = replay(text)
    assert (done.exit_code, done.stdout) == (2, "")
    assert cause in done.stderr
