"""Where alerts go."""

import base64
import re
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator, model_validator

from xuanpin_contracts.base import Contract


class AlertSettings(Contract):
    feishu_url: SecretStr | None = Field(None, description="The webhook address of a Feishu or Lark bot")
    feishu_secret: SecretStr | None = Field(None, description="That bot's signing secret, if it checks signatures")
    dingtalk_url: SecretStr | None = Field(None, description="The webhook address of a DingTalk bot")
    dingtalk_secret: SecretStr | None = Field(None, description="That bot's signing secret, which starts with SEC")
    wecom_url: SecretStr | None = Field(None, description="The webhook address of a WeCom bot")
    webhook_url: SecretStr | None = Field(None, description="Your own Standard Webhooks endpoint")
    webhook_secret: SecretStr | None = Field(None, description="Its signing secret: whsec_ and 24-64 bytes in Base64")
    apprise_urls: tuple[SecretStr, ...] = Field(
        (), description="Apprise addresses for e-mail, Slack and others, separated by spaces"
    )
    alert_keyword: str = Field("", max_length=40, description="A word that starts every alert, if a bot requires one")
    public_url: str | None = Field(
        None, max_length=200, description="The address at which readers reach the pages, for links in alerts"
    )

    @field_validator("feishu_url", "dingtalk_url", "wecom_url", "webhook_url", "public_url", mode="before")
    @classmethod
    def _http_address(cls, url: object) -> object:
        if not isinstance(url, str):
            return url
        if url.strip() and not _is_http(url.strip()):
            raise ValueError("must be a whole address that starts with https:// or http://")
        return url.strip() or None

    @field_validator("feishu_secret", "dingtalk_secret", "webhook_secret", mode="before")
    @classmethod
    def _without_pasted_spaces(cls, secret: object) -> object:
        return (secret.strip() or None) if isinstance(secret, str) else secret

    @field_validator("apprise_urls", mode="before")
    @classmethod
    def _split_addresses(cls, urls: object) -> object:
        """A comma separates two addresses only before a scheme, since one address may list its recipients."""
        return (
            re.split(r"(?:[\s,，]+)(?=\w+://)", urls.strip()) if isinstance(urls, str) and urls.strip() else urls or ()
        )

    @field_validator("apprise_urls")
    @classmethod
    def _with_a_scheme(cls, urls: tuple[SecretStr, ...]) -> tuple[SecretStr, ...]:
        if not all(re.match(r"[A-Za-z0-9]{1,30}://", url.get_secret_value()) for url in urls):
            raise ValueError("each must start with a service, such as mailtos:// or slack://")
        return tuple(dict.fromkeys(urls))

    @model_validator(mode="after")
    def _webhooks_are_signed(self) -> Self:
        if self.webhook_url and not (self.webhook_secret and _is_signing_key(self.webhook_secret.get_secret_value())):
            raise ValueError("webhook_url needs a webhook_secret: whsec_ followed by 24 to 64 random bytes in Base64")
        return self


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and len(url.split()) == 1
    except ValueError:  # Its message would quote the address.
        return False


def _is_signing_key(secret: str) -> bool:
    encoded = secret.removeprefix("whsec_")
    try:
        return 24 <= len(base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)) <= 64
    except ValueError:
        return False
