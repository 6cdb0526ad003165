"""What has changed since the last digest, as one alert at the end of a scheduled run."""

from collections.abc import Mapping
from pathlib import PurePath

from sqlalchemy import Connection

from xuanpin.alerts import store as alerts
from xuanpin.alerts import wording
from xuanpin.alerts.channels import recipients
from xuanpin.alerts.outbox import crisis_event
from xuanpin.infra.context import AppContext
from xuanpin.infra.settings import Settings
from xuanpin.reports import store as reports
from xuanpin.runs.store import digested, runs


def queue_digest(ctx: AppContext, run: runs.Run) -> None:
    """One message for the run, however often it is called, and none if nothing has changed."""
    assert run.schedule
    with ctx.database.read() as connection:
        names, versions = recipients(connection, ctx.settings), digested.changed(connection)
        news = _news(connection, ctx.settings, run, versions) if names else None
    with ctx.database.write() as connection:
        digested.advance(connection, versions)
        if news and (news.flips or news.added or news.failures):
            alerts.add(connection, wording.digest_message(ctx.settings, run.id, run.schedule, news), names)


def _news(
    connection: Connection, settings: Settings, run: runs.Run, versions: Mapping[str, tuple[int, int]]
) -> wording.News:
    failures = [name for name, _ in runs.failures(connection, run.id)]
    files = len(failures) - run.failed  # They come first. Their folders are nobody else's business.
    news = wording.News(failures=[PurePath(name).name for name in failures[:files]] + failures[files:])
    # A file is named from the schedule's folder on, and only the folder itself by its whole path.
    news.folder_failed = any(PurePath(name).is_absolute() for name in failures[:files])
    for product_id, (then, now) in versions.items():
        if not then:
            news.added += 1
            continue
        previous, report = (reports.find(connection, product_id, number) for number in (then, now))
        # A flip that a crisis's own message has told is left out.
        if previous and report and previous.verdict != report.verdict and not crisis_event(previous, report):
            news.flips.append(wording.flip(settings, previous.verdict, report))
    return news
