"""Empties the outbox: each channel in order, at its own pace, by one process at a time.

No transaction is open during a send. A process marks the channel busy, sends, and records the outcome; if it dies in
between, the mark runs out and the alert is sent again.
"""

import logging
import time
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from xuanpin.alerts import store as alerts
from xuanpin.alerts.channels import PACES, Channel, channels
from xuanpin.alerts.message import Message
from xuanpin.alerts.store import Alert, Line
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.infra.standby import on_standby
from xuanpin.locales.words import Words
from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.live import Fault

log = logging.getLogger(__name__)

ATTEMPTS = 30
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 5, 1800
STALE_AFTER = timedelta(days=3)
KEEP = timedelta(days=30)
BUSY_FOR = timedelta(minutes=2)
LONGEST_PAUSE_SECONDS = 3600
GONE = remark("alert_error.gone")
REPLY_SECONDS = 15
ROUND_SECONDS = 5
"""After this long `deliver` starts no further send, so that neither a command nor a stopping worker waits long."""


class Due(NamedTuple):
    channel: str
    key: str
    """New for each attempt."""


def due(ctx: AppContext) -> list[Due]:
    """The channels on which an alert can be sent now."""
    found, now = [], datetime.now(UTC)
    for channel in channels(ctx.settings).values():
        with ctx.database.read() as connection:
            line, alert = alerts.line(connection, channel.name), alerts.first_waiting(connection, channel.name)
        if alert and max(_free_at(channel, line, now), alert.retry_at or now) <= now:
            found.append(Due(channel.name, f"{alert.message.id}-{line.turn}"))
    return [] if found and on_standby(ctx) else found


def deliver(ctx: AppContext, channel: str, reply_seconds: float = REPLY_SECONDS) -> Remark | None:
    """Sends what is due on the channel, and gives the last failure, if there was one."""
    if on_standby(ctx):
        return remark("standby.notice")
    target = channels(ctx.settings).get(channel)
    cause, until = None, datetime.now(UTC) + timedelta(seconds=ROUND_SECONDS)
    while target and datetime.now(UTC) < until:
        with ctx.database.write() as connection:
            line, now = _lock(connection, target), datetime.now(UTC)
            if line.gone == target.fingerprint:
                alerts.give_up(connection, channel, now, GONE)
                return line.last_error
            alerts.give_up(connection, channel, now - STALE_AFTER, remark("alert_error.stale", days=STALE_AFTER.days))
            alert, free_at = alerts.first_waiting(connection, channel), _free_at(target, line, now)
            if alert is None or (alert.retry_at or now) > now or free_at > until:
                break
            if free_at <= now:
                line = _take(connection, target, line, now)
        if free_at > now:
            time.sleep((free_at - now).total_seconds())
        elif failure := _attempt(ctx, target, alert, line.turn, reply_seconds):
            cause = failure.remark
            if failure.retry != "never":
                break
    return cause


def deliver_at_once(ctx: AppContext, channel: Channel, message: Message) -> Remark | None:
    """One attempt, ahead of the queue and even on a channel that is off, but still at the channel's pace."""
    until = datetime.now(UTC) + timedelta(seconds=ROUND_SECONDS)
    while True:
        with ctx.database.write() as connection:
            line, now = _lock(connection, channel), datetime.now(UTC)
            if (free_at := _free_at(channel, line, now)) <= now:
                line = _take(connection, channel, line, now)
                break
        if free_at > until:
            return remark("alert_error.not_now", seconds=round((free_at - now).total_seconds()))
        time.sleep((free_at - now).total_seconds())
    alert = Alert(channel=channel.name, message=message, queued_at=now)
    failure = _attempt(ctx, channel, alert, line.turn, REPLY_SECONDS, attempts=1)
    return failure.remark if failure else None


def prune(ctx: AppContext) -> None:
    with ctx.database.write() as connection:
        alerts.prune(connection, datetime.now(UTC) - KEEP)


def _lock(connection: Connection, channel: Channel) -> Line:
    take_turns(connection, f"alerts {channel.name}")
    return alerts.line(connection, channel.name)


def _take(connection: Connection, channel: Channel, line: Line, now: datetime) -> Line:
    taken = line.model_copy(update={"turn": line.turn + 1, "busy_until": now + BUSY_FOR})
    alerts.save_line(connection, channel.name, taken)
    return taken


def _free_at(channel: Channel, line: Line, now: datetime) -> datetime:
    pace = PACES[channel.kind]
    paced = line.recent[-pace.messages] + timedelta(seconds=pace.seconds) if len(line.recent) >= pace.messages else now
    return max(paced, line.busy_until or now)


def _attempt(
    ctx: AppContext, channel: Channel, alert: Alert, turn: int, reply_seconds: float, attempts: int = ATTEMPTS
) -> Fault | None:
    from xuanpin.alerts.senders import Caller, send  # Most commands send nothing, and need no HTTP client.

    keyword = channel.keyword or ctx.settings.alert_keyword
    failure = send(Caller(ctx.outbound.http, reply_seconds), channel, alert.message, keyword)
    with ctx.database.write() as connection:
        line, now = _lock(connection, channel), datetime.now(UTC)
        # A process that was suspended past its mark must not undo the work of the one that took over.
        if line.turn == turn:
            alerts.save_line(connection, channel.name, _line_after(channel, line, failure, now))
        if line.turn == turn or not failure:
            alerts.save(connection, _alert_after(alert, failure, now, attempts))
    about = {"channel": channel.name, "alert": alert.message.id}
    if failure:
        log.warning("alert not sent", extra=about | {"cause": Words("en")(failure.remark)})
    else:
        log.info("alert sent", extra=about)
    return failure


def _line_after(channel: Channel, line: Line, failure: Fault | None, now: datetime) -> Line:
    recent = (*line.recent, now)[-PACES[channel.kind].messages :]
    if failure is None:
        return Line(turn=line.turn, recent=recent, last_sent_at=now)
    return Line(
        turn=line.turn,
        busy_until=now + timedelta(seconds=min(failure.pause, LONGEST_PAUSE_SECONDS)),
        recent=recent,
        last_sent_at=line.last_sent_at,
        last_error=failure.remark,
        gone=channel.fingerprint if failure.remark == GONE else None,
    )


def _alert_after(alert: Alert, failure: Fault | None, now: datetime, attempts: int) -> Alert:
    outcome: dict[str, object]
    if failure is None:
        outcome = {"status": "sent", "sent_at": now}
    elif failure.retry != "never" and alert.attempts + 1 < attempts:
        back_off = min(FIRST_RETRY_SECONDS * 4**alert.attempts, LONGEST_RETRY_SECONDS)
        outcome = {"retry_at": now + timedelta(seconds=back_off)}
    else:
        outcome = {"status": "failed"}
    error = failure.remark if failure else None
    return alert.model_copy(update={"attempts": alert.attempts + 1, "retry_at": None, "error": error} | outcome)
