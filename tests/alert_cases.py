"""Builders for tests of alerts."""

from datetime import UTC, datetime

from xuanpin.alerts import store as alerts
from xuanpin.alerts.channels import channels
from xuanpin.alerts.message import Message


def message(title="Hello", lines=("a line",), link=None):
    return Message(id=f"msg_{title}", event="test", at=datetime.now(UTC), title=title, lines=lines, link=link)


def queue(shop, *messages):
    """Each is a message or a title."""
    with shop.database.write() as connection:
        for one in messages:
            alerts.add(connection, message(one) if isinstance(one, str) else one, channels(shop.settings))


def titles(receiver):
    return [text.partition("\n")[0] for text in receiver.texts]
