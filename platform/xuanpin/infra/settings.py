"""Every setting: a key of `xuanpin.toml` in the home folder, or a `XUANPIN_*` variable, which wins."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from xuanpin.infra.alert_settings import AlertSettings
from xuanpin.infra.server_settings import ApiSettings
from xuanpin.infra.worker_settings import JobSettings
from xuanpin_contracts.base import CommaSeparated, Language
from xuanpin_contracts.crisis import CrisisPolicy
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.live import LiveSettings
from xuanpin_contracts.model import ModelSettings
from xuanpin_contracts.report import VerdictPolicy
from xuanpin_contracts.sentiment import SentimentPolicy

FILE_NAME = "xuanpin.toml"


class Settings(
    VerdictPolicy, SentimentPolicy, CrisisPolicy, LiveSettings, ModelSettings, JobSettings, ApiSettings, AlertSettings
):
    home: Path = Field(description="The folder of the database, this file and your rate cards; a variable only")
    database_url: SecretStr | None = Field(None, description="A PostgreSQL address; without it, SQLite in the home")
    offline: bool = Field(False, description="Fetch no source. Models and alert channels are still used")
    lang: Language = Field("zh", description="The language of reports and messages")
    timezone: str = Field("Asia/Shanghai", description="For showing times, and for reading those that name no zone")
    excluded_brands: Annotated[tuple[str, ...], CommaSeparated] = Field(
        (), description="Brands that you cannot source, left out of the ranking"
    )
    run_seconds: float = Field(300, gt=0, description="The deadline for one product")
    threads: int = Field(8, ge=1, le=64, description="Products analysed at once, with a model or a paid source")

    @property
    def products_at_once(self) -> int:
        """With nothing to wait for, more threads would only slow each other, the pages and the crises."""
        paid_source = self.keepa_api_key or self.serpapi_api_key or self.tikhub_api_key
        return self.threads if self.model or (paid_source and not self.offline) else min(self.threads, 2)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, OSError) as error:
            raise ValueError("not a time zone such as Asia/Shanghai") from error
        return name

    @field_validator("markets", mode="before")
    @classmethod
    def _any_case(cls, markets: object) -> object:
        return markets.upper() if isinstance(markets, str) else markets

    @field_validator("database_url")
    @classmethod
    def _known_database(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("postgresql", "postgres:", "sqlite:///")):
            raise ValueError("must start with postgresql:// or sqlite:///")
        return url


class _Environment(BaseSettings, Settings):
    model_config = SettingsConfigDict(env_prefix="XUANPIN_", env_ignore_empty=True, enable_decoding=False)


def load_settings(home: Path | None = None, **overrides: Any) -> Settings:
    home = (
        Path(home or os.environ.get("XUANPIN_HOME") or user_data_path("xuanpin", appauthor=False))
        .expanduser()
        .absolute()
    )
    path = home / FILE_NAME
    try:
        in_file = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
        return Settings(
            **{key.lower(): value for key, value in in_file.items()}
            | EnvSettingsSource(_Environment)()
            | overrides
            | {"home": home}
        )
    except ValidationError as error:
        # The value is left out: it may be a key.
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise BadInput("error.bad_setting", path=path, faults=faults) from None
    except (OSError, ValueError) as error:
        raise BadInput("error.cannot_read", path=path, cause=str(error)) from None
