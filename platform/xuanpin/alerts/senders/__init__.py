"""One attempt to send one message. Nothing here knows the database."""

from xuanpin.alerts.channels import Channel
from xuanpin.alerts.message import Message
from xuanpin.alerts.senders import bots, others, webhook
from xuanpin.alerts.senders.http import Caller as Caller
from xuanpin_contracts.base import remark
from xuanpin_contracts.live import Fault

_SENDERS = {
    "feishu": bots.feishu,
    "dingtalk": bots.dingtalk,
    "wecom": bots.wecom,
    "webhook": webhook.send,
    "apprise": others.send,
}


def send(caller: Caller, channel: Channel, message: Message, keyword: str) -> Fault | None:
    try:
        _SENDERS[channel.kind](caller, channel, message, keyword)
    except Fault as fault:
        return fault
    except Exception as error:  # Only its kind is kept: its text may quote the address.
        return Fault(remark("alert_error.unexpected", kind=type(error).__name__), "later")
    return None
