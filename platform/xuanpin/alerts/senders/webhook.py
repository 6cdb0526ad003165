"""A Standard Webhooks endpoint. Receivers rely on the payload: keys may be added, never renamed or removed."""

from datetime import UTC, datetime

import httpx
from pydantic_core import to_json
from standardwebhooks import Webhook

from xuanpin.alerts.channels import Channel
from xuanpin.alerts.message import Message
from xuanpin.alerts.senders.http import Caller, status_fault


def send(caller: Caller, channel: Channel, message: Message, keyword: str) -> None:
    assert channel.secret
    data = message.data | {"text": message.text(keyword), "url": message.link}
    body = to_json({"type": message.event, "timestamp": message.at, "data": data})
    now = datetime.now(UTC)
    headers = {
        "webhook-id": message.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(channel.secret.get_secret_value()).sign(message.id, now, body.decode()),
    }
    caller.post(httpx.URL(channel.url.get_secret_value()), body, status_fault, headers)
