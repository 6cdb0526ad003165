"""The channels that the settings name."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pydantic import SecretStr

from xuanpin.infra.digest import digest
from xuanpin.infra.settings import AlertSettings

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


@dataclass(frozen=True)
class Channel:
    name: str
    """All that is ever stored, logged or shown of it."""
    kind: Kind
    url: SecretStr
    secret: SecretStr | None = None

    @property
    def fingerprint(self) -> str:
        """Tells whether the address has been changed."""
        return digest(self.url.get_secret_value())


def channels(settings: AlertSettings) -> dict[str, Channel]:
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
