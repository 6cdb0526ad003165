"""The group bots of Feishu (and Lark), DingTalk and WeCom. Each may refuse a message inside a 200."""

import base64
import hmac
import time
from collections.abc import Mapping
from typing import NamedTuple

import httpx
from pydantic_core import to_json

from xuanpin.alerts.channels import Channel
from xuanpin.alerts.message import Message
from xuanpin.alerts.senders.http import USUAL_PAUSE_SECONDS, Caller, status_fault
from xuanpin_contracts.base import remark
from xuanpin_contracts.live import Fault
from xuanpin_pipelines.connectors.wire import Reply

REQUEST_BYTES = 20_000
"""For the whole request, at Feishu and at DingTalk."""
WECOM_TEXT_BYTES = 2048
SERVER_BUSY = -1


class Codes(NamedTuple):
    pauses: Mapping[int, int]
    """Those that ask for a pause, with its seconds."""
    causes: Mapping[int, str]
    """The refusals that have a known cause."""

    def fault_of(self, reply: Reply) -> Fault | None:
        code = next(
            (reply.document[name] for name in ("errcode", "code", "StatusCode") if name in reply.document), None
        )
        # Feishu throttles with a 400, and gives 9499 for that as well as for a malformed request.
        throttled = code == 9499 and "too many" in str(reply.document.get("msg")).lower()
        if throttled or (isinstance(code, int) and code in self.pauses):
            reset = reply.headers.get("x-ogw-ratelimit-reset", "")
            pause = int(reset) if reset.isdecimal() else self.pauses.get(code or 0, USUAL_PAUSE_SECONDS)
            return Fault(remark("alert_error.too_fast", number=code), "later", pause)
        if fault := status_fault(reply):
            return fault
        if not isinstance(code, int):
            return Fault(remark("alert_error.not_a_bot"))
        if code == SERVER_BUSY:
            return Fault(remark("alert_error.busy", number=code), "later")
        return Fault(remark(f"alert_error.{self.causes.get(code, 'refused')}", number=code)) if code else None


FEISHU = Codes({11232: 60, 99991400: 60}, {19001: "address", 19021: "signature", 19022: "ip", 19024: "keyword"})
DINGTALK = Codes(
    {130101: 600, 410100: 600, 660026: 600},
    {90030: "quota", 310000: "security"} | dict.fromkeys((300001, 300005, 400101, 400106), "address"),
)
WECOM = Codes({45009: 60}, {93000: "address"})


def feishu(caller: Caller, channel: Channel, message: Message, keyword: str) -> None:
    signed = {}
    if channel.secret:
        seconds = str(int(time.time()))
        signed = {"timestamp": seconds, "sign": _sign(key=f"{seconds}\n{channel.secret.get_secret_value()}", text="")}

    def request(text: str) -> bytes:
        return to_json({**signed, "msg_type": "text", "content": {"text": text}})

    text = message.text_within(REQUEST_BYTES, lambda text: len(request(text)), keyword)
    caller.post(_url(channel), request(text), FEISHU.fault_of)


def dingtalk(caller: Caller, channel: Channel, message: Message, keyword: str) -> None:
    url = _url(channel)
    if channel.secret:
        millis, secret = str(int(time.time() * 1000)), channel.secret.get_secret_value()
        url = url.copy_merge_params({"timestamp": millis, "sign": _sign(key=secret, text=f"{millis}\n{secret}")})
    text = message.text_within(REQUEST_BYTES, lambda text: len(_text_request(text)), keyword)
    caller.post(url, _text_request(text), DINGTALK.fault_of)


def wecom(caller: Caller, channel: Channel, message: Message, keyword: str) -> None:
    text = message.text_within(WECOM_TEXT_BYTES, lambda text: len(text.encode()), keyword)
    caller.post(_url(channel), _text_request(text), WECOM.fault_of)


def _url(channel: Channel) -> httpx.URL:
    return httpx.URL(channel.url.get_secret_value())


def _text_request(text: str) -> bytes:
    return to_json({"msgtype": "text", "text": {"content": text}})


def _sign(key: str, text: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), text.encode(), "sha256")).decode()
