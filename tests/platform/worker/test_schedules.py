import shutil
from datetime import UTC, datetime

import pytest

from job_cases import finished, idle, jobs, miss_ticks, stock, stored_versions
from servers import until
from shops import CUP, MAT, cli, cli_json, write_table
from xuanpin.infra.queue import NotYet
from xuanpin.locales.words import Words
from xuanpin.reports.update import current_report
from xuanpin.runs import execution, schedules
from xuanpin.runs.schedules import add_schedule, list_schedules, next_tick, remove_schedule, tick_job
from xuanpin.runs.service import cancel_run, list_runs, run_failures
from xuanpin.worker.jobs import Work
from xuanpin.worker.process import working
from xuanpin_contracts.errors import BadInput

pytestmark = pytest.mark.slow

NOW = datetime(2026, 10, 31, 12, tzinfo=UTC)


def daily_in_twelve_hours(shop, name, path=None):
    return add_schedule(shop, name, f"0 {(datetime.now(UTC).hour + 12) % 24} * * *", "UTC", path)


def test_a_tick_is_in_the_schedules_zone():
    assert next_tick("7 9 * * *", "Asia/Bangkok", NOW) == datetime(2026, 11, 1, 2, 7, tzinfo=UTC)


def test_the_hour_that_comes_twice_has_one_tick():
    first = next_tick("30 1 * * *", "America/New_York", NOW)
    second = next_tick("30 1 * * *", "America/New_York", first)
    assert (first, second) == (datetime(2026, 11, 1, 5, 30, tzinfo=UTC), datetime(2026, 11, 2, 6, 30, tzinfo=UTC))


@pytest.mark.parametrize(
    "bad",
    [
        *(
            {"cron": cron}
            for cron in ("often", "", "* * * * * *", "61 * * * *", "0 0 30 2 *", "*/0 * * * *", "² * * * *")
        ),
        *({"timezone": zone} for zone in ("Mars/Olympus", "../zone", "Asia", "a\0")),
        *({"name": name} for name in ("", " x", "a/b", "..", "a\nb", "x" * 65, "taken")),
    ],
)
def test_a_bad_schedule_is_refused_and_changes_nothing(shop, bad):
    taken = add_schedule(shop, "taken", "7 9 * * *")
    with pytest.raises(BadInput):
        add_schedule(shop, **{"name": "new", "cron": "* * * * *"} | bad)
    assert (list_schedules(shop), len(jobs(shop))) == ([taken], 1)


def test_the_commands_work_with_no_server(each_database, tmp_path, monkeypatch):
    monkeypatch.setenv("XUANPIN_LANG", "en")
    assert cli("schedule", "add", "早报", "--cron", "7 9 * * *", "--path", "in").exit_code == 2
    (tmp_path / "in").mkdir()
    added = cli("schedule", "add", "早报", "--cron", "7 9 * * *", "--path", "in")
    assert "09:07 Asia/Shanghai" in added.stdout
    assert "not running" in added.stderr
    [listed] = cli_json("schedule", "list")["schedules"]
    assert (listed["name"], listed["path"]) == ("早报", str(tmp_path / "in"))
    assert [cli("schedule", "remove", "早报").exit_code for _ in range(2)] == [0, 2]


def test_a_schedule_fires_by_the_clock_until_it_is_removed(shop, monkeypatch):
    every_second = lambda cron, zone, after: datetime.fromtimestamp(int(after.timestamp()) + 1, UTC)  # noqa: E731
    for module in ("xuanpin.runs.schedules", "xuanpin.runs.execution"):
        monkeypatch.setattr(f"{module}.next_tick", every_second)
    with working(shop):
        first = schedules.add_schedule(shop, "often", "* * * * *")
        until(lambda: len(list_runs(shop)) >= 2)
        remove_schedule(shop, "often")
        until(lambda: not jobs(shop, status=["DELAYED", "ENQUEUED", "PENDING"]))
    assert list_runs(shop)[-1].created_at >= first.next_at


def test_after_downtime_a_schedule_runs_once_on_its_folder(each_database, shop, tmp_path, monkeypatch):
    digests = []
    monkeypatch.setattr(execution, "queue_digest", lambda _, run: digests.append(run.id))
    current_report(shop, *stock(shop, 1))
    folder = write_table(tmp_path / "daily" / "sheet.csv", [CUP, MAT]).parent
    (folder / "broken.xlsx").write_bytes(b"PK not a workbook")
    next_at = daily_in_twelve_hours(shop, "morning", folder).next_at
    miss_ticks(shop, "morning", days=9)
    with working(shop):
        run = finished(shop, *until(lambda: list_runs(shop)))
        until(lambda: idle(shop))
    assert (list_runs(shop), run.schedule, run.done) == ([run], "morning", 3)
    assert list_schedules(shop)[0].next_at == next_at
    assert [name for name, _ in run_failures(shop, run.id)] == ["broken.xlsx"]
    assert digests[0] == run.id
    assert len(stored_versions(shop)) == 3
    assert "broken.xlsx" in cli("schedule", "list").stderr


def test_a_missing_folder_is_recorded_and_runs_of_a_schedule_never_overlap(shop, tmp_path):
    stock(shop, 2)
    (tmp_path / "daily").mkdir()
    daily_in_twelve_hours(shop, "morning", tmp_path / "daily")
    shutil.rmtree(tmp_path / "daily")
    first = tick_job(miss_ticks(shop, "morning", days=2))
    for _ in range(2):
        Work(shop).do(first)
    [run] = list_runs(shop)
    assert run.total == 2
    assert "does not exist" in Words("en")(run_failures(shop, run.id)[0][1])

    second = tick_job(miss_ticks(shop, "morning", days=1))
    with pytest.raises(NotYet):
        Work(shop).do(second)
    cancel_run(shop, run.id)
    Work(shop).do(second)
    assert len(list_runs(shop)) == 2


def test_an_empty_folder_is_a_failure_and_has_its_digest_even_in_a_shop_with_no_product(shop, tmp_path, monkeypatch):
    digests = []
    monkeypatch.setattr(execution, "queue_digest", lambda _, run: digests.append(run.id))
    (tmp_path / "daily").mkdir()
    daily_in_twelve_hours(shop, "morning", tmp_path / "daily")
    Work(shop).do(tick_job(miss_ticks(shop, "morning", days=1)))
    [run] = list_runs(shop)
    assert "no data file" in Words("en")(run_failures(shop, run.id)[0][1])
    assert digests == [run.id]
