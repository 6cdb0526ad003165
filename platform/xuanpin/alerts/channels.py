"""The channels: those that the settings name, and the chat bots that were set up on a page or by REST."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pydantic import Field, SecretStr, TypeAdapter
from sqlalchemy import Connection

from xuanpin.alerts.store import tried_channels
from xuanpin.infra.digest import digest
from xuanpin.infra.private_files import PrivateFile
from xuanpin.infra.settings import Settings
from xuanpin_contracts.base import Contract
from xuanpin_contracts.errors import StoreFailed

Kind = Literal["feishu", "dingtalk", "wecom", "webhook", "apprise"]


class Pace(NamedTuple):
    messages: int
    seconds: float


PACES: dict[Kind, Pace] = {
    "feishu": Pace(4, 3),  # It allows 5 a second and 100 a minute.
    "dingtalk": Pace(18, 60),  # Past 20 a minute, the bot is blocked for ten.
    "wecom": Pace(18, 60),  # It allows 20 a minute.
    "webhook": Pace(10, 1),
    "apprise": Pace(1, 1),  # Slack allows one a second.
}


# Whole addresses, so that a request can have the server call nothing but a vendor's bot.
BOT_ADDRESSES: dict[Kind, str] = {
    "feishu": r"https://open\.(feishu\.cn|larksuite\.com)/open-apis/bot/v2/hook/[\w-]{8,200}",
    "dingtalk": r"https://oapi\.dingtalk\.com/robot/send\?access_token=[\w-]{8,200}",
    "wecom": r"https://qyapi\.weixin\.qq\.com/cgi-bin/webhook/send\?key=[\w-]{8,200}",
}


@dataclass(frozen=True)
class Channel:
    name: str
    """All that is ever stored, logged or shown of it."""
    kind: Kind
    url: SecretStr
    secret: SecretStr | None = None
    keyword: str = ""

    @property
    def fingerprint(self) -> str:
        """Tells whether the address has been changed."""
        return digest(self.url.get_secret_value())


class Bot(Contract):
    url: str = Field(repr=False, description="The bot's webhook address, on its vendor's own host")
    secret: str = Field("", repr=False, description="Its signing secret, if it checks signatures")
    keyword: str = Field("", description="A word that starts every message, if it requires one")

    @property
    def kind(self) -> Kind | None:
        return next((kind for kind, form in BOT_ADDRESSES.items() if re.fullmatch(form, self.url, re.ASCII)), None)


BOTS = PrivateFile("channels.json", TypeAdapter(dict[str, Bot]))


def channels(settings: Settings) -> dict[str, Channel]:
    """Those that can be sent on. A damaged file of bots holds up no other."""
    bots = {
        kind: Channel(kind, kind, SecretStr(bot.url), SecretStr(bot.secret) if bot.secret else None, bot.keyword)
        for bot in (_bots(settings) or {}).values()
        if (kind := bot.kind)
    }
    return bots | in_settings(settings)


def recipients(connection: Connection, settings: Settings) -> list[str]:
    """The channels that a new alert is queued for. A bot whose address is lost gets it once it is set up again."""
    lost = [] if _bots(settings) is not None else [name for name in tried_channels(connection) if name in BOT_ADDRESSES]
    return list(dict.fromkeys([*channels(settings), *lost]))


def _bots(settings: Settings) -> dict[str, Bot] | None:
    try:
        return BOTS.read(settings.home)
    except StoreFailed:
        return None


def in_settings(settings: Settings) -> dict[str, Channel]:
    own: list[tuple[Kind, SecretStr | None, SecretStr | None]] = [
        ("feishu", settings.feishu_url, settings.feishu_secret),
        ("dingtalk", settings.dingtalk_url, settings.dingtalk_secret),
        ("wecom", settings.wecom_url, None),
        ("webhook", settings.webhook_url, settings.webhook_secret),
    ]
    found = [Channel(kind, kind, url, secret) for kind, url, secret in own if url]
    seen: Counter[str] = Counter()
    for address in settings.apprise_urls:
        name = "apprise-" + address.get_secret_value().partition("://")[0].lower()
        seen[name] += 1
        found.append(Channel(name if seen[name] == 1 else f"{name}-{seen[name]}", "apprise", address))
    return {channel.name: channel for channel in found}
