"""Every setting: a key of `xuanpin.toml` in the home folder, or a `XUANPIN_*` variable, which wins."""

import base64
import os
import re
import tomllib
from datetime import date, datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from platformdirs import user_data_path
from pydantic import ConfigDict, Field, SecretStr, ValidationError, field_validator, model_validator

from xuanpin.locales.words import LANGUAGES
from xuanpin_contracts.base import CommaSeparated, Language, Remark, SomeSettings, remark
from xuanpin_contracts.crisis import CrisisPolicy
from xuanpin_contracts.errors import BadInput, Mistake
from xuanpin_contracts.live import LiveSettings, is_loopback
from xuanpin_contracts.model import ModelSettings
from xuanpin_contracts.report import VerdictPolicy
from xuanpin_contracts.sentiment import SentimentPolicy
from xuanpin_pipelines.profit.data_files import faults_of

FILE_NAME = "xuanpin.toml"
SHORTEST_KEY, FEWEST_DIFFERENT = 16, 6


class ApiSettings(SomeSettings):
    api_key: SecretStr | None = Field(
        None, description="The key to REST and the pages; without it, one is made and kept in the home"
    )

    @field_validator("api_key")
    @classmethod
    def _usable_key(cls, key: SecretStr | None) -> SecretStr | None:
        if key is not None and not is_usable_key(key.get_secret_value()):
            raise Mistake("setting.weak_key", length=SHORTEST_KEY, different=FEWEST_DIFFERENT)
        return key


def is_usable_key(key: str) -> bool:
    """Too long and varied to guess, and fit to be sent in a header."""
    return (
        len(key) >= SHORTEST_KEY
        and len(set(key)) >= FEWEST_DIFFERENT
        and all("!" <= character <= "~" for character in key)
    )


class JobSettings(SomeSettings):
    heartbeat_seconds: float = Field(2, gt=0, description="How often a worker shows it is alive and looks for work")
    takeover_seconds: float = Field(20, gt=0, description="The silence after which others take over a worker's jobs")
    log_level: Literal["debug", "info", "warning", "error"] = Field("info", description="What serve and worker log")
    log_format: Literal["text", "json"] = Field("text", description="Lines for people, or for a log collector")
    traces_url: SecretStr | None = Field(
        None, description="An OTLP/HTTP address, such as http://localhost:4318/v1/traces; without it no span is sent"
    )

    @field_validator("log_level", "log_format", mode="before")
    @classmethod
    def _lower_case(cls, name: object) -> object:
        return name.lower() if isinstance(name, str) else name

    @field_validator("traces_url")
    @classmethod
    def _web_address(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("http://", "https://")):
            raise Mistake("setting.address")
        return url

    @model_validator(mode="after")
    def _room_for_a_late_heartbeat(self) -> Self:
        if self.takeover_seconds < 3 * self.heartbeat_seconds:
            raise Mistake("setting.late_heartbeat")
        return self


class AlertSettings(SomeSettings):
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
            raise Mistake("setting.address")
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
            raise Mistake("setting.service")
        return tuple(dict.fromkeys(urls))

    @model_validator(mode="after")
    def _webhooks_are_signed(self) -> Self:
        if self.webhook_url and not (self.webhook_secret and _is_signing_key(self.webhook_secret.get_secret_value())):
            raise Mistake("setting.unsigned")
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


class Settings(
    VerdictPolicy, SentimentPolicy, CrisisPolicy, LiveSettings, ModelSettings, JobSettings, ApiSettings, AlertSettings
):
    model_config = ConfigDict(defer_build=False)

    home: Path = Field(description="The folder of the database, this file and your rate cards; a variable only")
    database_url: SecretStr | None = Field(None, description="A PostgreSQL address; without it, SQLite in the home")
    lang: Language = Field("zh", description="The language of reports and messages")
    timezone: str = Field("Asia/Shanghai", description="For showing times, and for reading those that name no zone")
    excluded_brands: Annotated[tuple[str, ...], CommaSeparated] = Field(
        (), description="Brands that you cannot source, left out of the ranking"
    )
    run_seconds: float = Field(300, gt=0, description="The deadline for one product")
    threads: int = Field(8, ge=1, le=64, description="Products analysed at once, with a model or a paid source")

    @field_validator("lang")
    @classmethod
    def _has_a_catalogue(cls, language: Language) -> Language:
        if language not in LANGUAGES:
            raise Mistake("setting.language", names=LANGUAGES)
        return language

    @property
    def database_address(self) -> str:
        return self.database_url.get_secret_value() if self.database_url else f"sqlite:///{self.home / 'xuanpin.db'}"

    @property
    def has_database(self) -> bool:
        """Opening the shop would make one, which a command that only looks must not."""
        address = self.database_address
        return not address.startswith("sqlite") or Path(address.removeprefix("sqlite:///")).is_file()

    @property
    def today(self) -> date:
        return datetime.now(ZoneInfo(self.timezone)).date()

    def may_call(self, address: str) -> bool:
        try:
            return not self.offline or is_loopback(urlsplit(address).hostname)
        except ValueError:
            return False

    @property
    def uses_model(self) -> bool:
        return bool(self.model and self.may_call(self.model_base_url or ""))

    @property
    def products_at_once(self) -> int:
        """With nothing to wait for, more threads would only slow each other, the pages and the crises."""
        paid_source = self.keepa_api_key or self.serpapi_api_key or self.tikhub_api_key
        return self.threads if self.uses_model or (paid_source and not self.offline) else min(self.threads, 2)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, OSError) as error:
            raise Mistake("setting.zone") from error
        return name

    @field_validator("markets", mode="before")
    @classmethod
    def _any_case(cls, markets: object) -> object:
        return markets.upper() if isinstance(markets, str) else markets

    @field_validator("database_url")
    @classmethod
    def _known_database(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("postgresql", "postgres:", "sqlite:///")):
            raise Mistake("setting.database")
        return url


def _variables() -> dict[str, str]:
    """Each of ours, with the setting that it names."""
    return {name: name.lower().removeprefix("xuanpin_") for name in os.environ if name.upper().startswith("XUANPIN_")}


def unknown_variables() -> dict[str, Remark]:
    """One that is misspelt would otherwise leave its setting at the default, unnoticed."""
    return {
        variable: remark("setting.unknown", name=variable, nearest=f"XUANPIN_{_nearest(name).upper()}")
        for variable, name in sorted(_variables().items())
        if name not in (*Settings.model_fields, "debug")
    }


def _nearest(name: str) -> str:
    return get_close_matches(name, Settings.model_fields, n=1, cutoff=0)[0]


def load_settings(home: Path | None = None, **overrides: Any) -> Settings:
    home = (
        Path(home or os.environ.get("XUANPIN_HOME") or user_data_path("xuanpin", appauthor=False))
        .expanduser()
        .absolute()
    )
    path, known = home / FILE_NAME, Settings.model_fields
    given = {name: value for key, name in _variables().items() if name in known and (value := os.environ[key])}
    try:
        in_file = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
        return Settings(**{key.lower(): value for key, value in in_file.items()} | given | overrides | {"home": home})
    except ValidationError as error:
        if name := next((str(f["loc"][0]) for f in error.errors() if f["type"] == "extra_forbidden"), None):
            raise BadInput("setting.unknown_in_file", path=path, name=name, nearest=_nearest(name)) from None
        raise BadInput("error.bad_setting", path=path, causes=faults_of(error)) from None
    except (OSError, ValueError) as error:
        raise BadInput("error.cannot_read", path=path, cause=str(error)) from None
