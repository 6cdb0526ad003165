"""What a person asks of the channels: how they are, a new one, a test, and a try at what has not gone."""

import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from pydantic import AwareDatetime, Field

from xuanpin.alerts import delivery
from xuanpin.alerts import store as alerts
from xuanpin.alerts.channels import BOTS, Bot, channels, in_settings
from xuanpin.alerts.store import Alert as Alert
from xuanpin.alerts.wording import trial_message
from xuanpin.infra.context import AppContext
from xuanpin_contracts.base import Contract, Remark, remark
from xuanpin_contracts.errors import BadInput, NotFound

BRIEF_REPLY_SECONDS, BRIEF_SECONDS = 5, 20
MAX_KEYWORD, MAX_SECRET = 40, 200


class ChannelState(Contract):
    name: str
    last_sent_at: AwareDatetime | None
    last_error: Remark | None = Field(description="None once a later message has gone through")
    waiting: int
    in_settings: bool = Field(description="It can be changed only in the settings")


def channel_states(ctx: AppContext) -> list[ChannelState]:
    BOTS.read(ctx.settings.home)  # Sending passes over a damaged file, so it is told here.
    with ctx.database.read() as connection:
        waiting = alerts.waiting(connection)
        lines = {name: alerts.line(connection, name) for name in channels(ctx.settings)}
    return [
        ChannelState(
            name=name,
            last_sent_at=line.last_sent_at,
            last_error=line.last_error,
            waiting=waiting.get(name, 0),
            in_settings=name in in_settings(ctx.settings),
        )
        for name, line in lines.items()
    ]


def record(ctx: AppContext, limit: int) -> list[Alert]:
    """The newest alerts first."""
    with ctx.database.read() as connection:
        return alerts.newest(connection, limit)


def failed(ctx: AppContext, limit: int) -> list[Alert]:
    """The newest that were given up, tests aside."""
    with ctx.database.read() as connection:
        return [alert for alert in alerts.newest(connection, 1000, "failed") if alert.message.event != "test"][:limit]


def set_up_bot(ctx: AppContext, bot: Bot) -> dict[str, Remark | None]:
    """In place of an earlier one of its vendor. It is kept even if its test fails, as it may for a passing cause."""
    bot = Bot(url=bot.url.strip(), secret=bot.secret.strip(), keyword=bot.keyword.strip())
    if not (kind := bot.kind):
        raise BadInput("channel.not_a_vendors")
    if len(bot.keyword) > MAX_KEYWORD or len(bot.secret) > MAX_SECRET:
        raise BadInput("channel.too_long", keyword=MAX_KEYWORD, secret=MAX_SECRET)
    if kind in in_settings(ctx.settings):
        raise BadInput("channel.in_settings", name=kind)
    with BOTS.editing(ctx) as bots:
        bots[kind] = bot
    return send_test(ctx, kind)


def remove_bot(ctx: AppContext, name: str) -> None:
    if name in in_settings(ctx.settings):
        raise BadInput("channel.in_settings", name=name)
    with BOTS.editing(ctx) as bots:
        if not bots.pop(name, None):
            raise NotFound("channel.no_such_channel", name=name)
    with ctx.database.write() as connection:
        alerts.give_up(connection, name, datetime.now(UTC), remark("channel.removed"))


def resend(ctx: AppContext, alert_id: str) -> dict[str, Remark | None]:
    """Tries again on each channel that has not got it, and gives that channel's failure."""
    with ctx.database.write() as connection:
        began, names = datetime.now(UTC), alerts.queue_again(connection, alert_id, list(channels(ctx.settings)))
    if not names:
        raise NotFound("channel.nothing_to_resend", id=alert_id)
    failures, left = send_waiting(ctx, began), _waiting(ctx, began)
    return {name: failures.get(name) or (remark("channel.queued") if name in left else None) for name in names}


def send_test(ctx: AppContext, only: str | None = None) -> dict[str, Remark | None]:
    """Each channel's failure. A test that goes through turns a channel that was off on again."""
    known, message = channels(ctx.settings), trial_message(ctx.settings)
    return _on_each([only] if only else known, lambda name: delivery.deliver_at_once(ctx, known[name], message))


def send_waiting(
    ctx: AppContext, queued_since: datetime | None = None, *, patient: bool = False
) -> dict[str, Remark | None]:
    """Tries each channel that has an alert queued since then, without waiting for a back-off, and gives its failure.

    A channel is left at its first failure. Unless `patient`, it is also left when its rate limit stops it.
    """

    def try_now(name: str) -> Remark | None:
        with ctx.database.write() as connection:
            alerts.retry_now(connection, name)
        return delivery.deliver(ctx, name, BRIEF_REPLY_SECONDS)

    began, wanted = time.monotonic(), _waiting(ctx, queued_since)
    names = [name for name in channels(ctx.settings) if name in wanted]
    failures: dict[str, Remark | None] = {}
    while names and (patient or time.monotonic() - began < BRIEF_SECONDS):
        before = _waiting(ctx)
        failures |= _on_each(names, try_now)
        after = _waiting(ctx)
        names = [name for name in names if name in after and not failures[name]]
        if not patient:
            names = [name for name in names if after[name] != before.get(name)]
        elif names:
            time.sleep(1)
    return failures


def _waiting(ctx: AppContext, since: datetime | None = None) -> dict[str, int]:
    with ctx.database.read() as connection:
        return alerts.waiting(connection, since)


def _on_each(names: Collection[str], send: Callable[[str], Remark | None]) -> dict[str, Remark | None]:
    """Side by side, so that a dead channel delays no other."""
    with ThreadPoolExecutor(len(names) or 1) as pool:
        return dict(zip(names, pool.map(send, names), strict=True))
