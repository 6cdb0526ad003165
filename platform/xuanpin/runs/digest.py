"""What a scheduled run changed, as one alert."""

from collections.abc import Mapping
from pathlib import PurePath

from sqlalchemy import Connection

from xuanpin.alerts import store as alerts
from xuanpin.alerts import wording
from xuanpin.alerts.channels import channels
from xuanpin.alerts.outbox import crisis_event
from xuanpin.infra.context import AppContext
from xuanpin.infra.settings import Settings
from xuanpin.reports import store as reports
from xuanpin.runs.store import runs


def queue_digest(ctx: AppContext, key: str, schedule: str, versions: Mapping[str, int], failed: int) -> None:
    """One message for the run `key`, however often it is called, and none if the run changed nothing."""
    if not (names := channels(ctx.settings)):
        return
    with ctx.database.read() as connection:
        failures = [name for name, _ in runs.failures(connection, key)]
        files = len(failures) - failed  # They come first. Their folders are nobody else's business.
        news = wording.News(failures=[PurePath(name).name for name in failures[:files]] + failures[files:])
        # A file is named from the schedule's folder on, and only the folder itself by its whole path.
        news.folder_failed = any(PurePath(name).is_absolute() for name in failures[:files])
        for product_id, version in versions.items():
            if version == 1:
                news.added += 1
            elif flip := _flip(connection, ctx.settings, product_id, version):
                news.flips.append(flip)
    if news.flips or news.added or news.failures:
        with ctx.database.write() as connection:
            alerts.add(connection, wording.digest_message(ctx.settings, key, schedule, news), names)


def _flip(connection: Connection, settings: Settings, product_id: str, version: int) -> wording.Flip | None:
    """A flip that a crisis's own message has told is left out."""
    previous, report = (reports.find(connection, product_id, number) for number in (version - 1, version))
    if previous and report and previous.verdict != report.verdict and not crisis_event(previous, report):
        return wording.flip(settings, previous.verdict, report)
    return None
